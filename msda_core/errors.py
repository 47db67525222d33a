"""Faults that a user can mend. Every interface shows them as one line, with no traceback."""


class MsdaError(Exception):
    """Unusable input or options. The message names the cause."""


class DrawingError(MsdaError):
    """One drawing is unusable. The rest of its batch goes on."""
