"""From a preset to a set of objects: drawing, selecting, spacing, foils and blocks."""
