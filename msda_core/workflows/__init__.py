"""What each command does, as a function. Notes for the user go to the `logging` module."""
