"""From the strokes of a figure to the vertices and edges of a drawing."""
