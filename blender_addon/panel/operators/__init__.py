"""The buttons. Each reads its properties, calls one action and reports."""
