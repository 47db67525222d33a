"""Drawings from other programs: SVG, tables, the paper's text form and the authors' pickles."""
