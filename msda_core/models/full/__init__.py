"""`--model full`: a graph network guesses, regularities are tried, and a judge keeps what holds."""
