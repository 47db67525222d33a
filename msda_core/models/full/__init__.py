"""`--model full`: a graph network guesses, hypotheses of regularity are fitted, and a judge picks one."""
