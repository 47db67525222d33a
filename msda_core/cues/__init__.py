"""What a drawing suggests: its regions, vanishing points and mirror pairs. Searches, so NumPy on the CPU."""
