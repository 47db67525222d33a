"""Writes an export folder, in steps that can be shown, stopped and resumed."""
