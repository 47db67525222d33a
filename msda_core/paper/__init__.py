"""Mishra & Hélie's published results, and our reproduction of them."""
