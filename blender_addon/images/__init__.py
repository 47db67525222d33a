"""Images of a view. They are computed here, so they need no scene, GPU or display."""
