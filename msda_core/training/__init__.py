"""Training. It needs torch."""
