"""How far recoveries are from the truth."""
