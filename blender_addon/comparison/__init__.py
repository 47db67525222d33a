"""From a recovery to a mesh that stands on the camera's rays and shows its own error."""
