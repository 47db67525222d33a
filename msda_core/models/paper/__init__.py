"""Mishra & Hélie's network. `modules` lays it out as the paper does, and `layers` holds the maths."""
