"""From a solid to a drawing: the camera, the poses, and what is visible."""
