"""The paper's same/different experiment for people: build it, simulate it and analyse its responses."""
