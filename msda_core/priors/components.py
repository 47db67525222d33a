"""Vector maths for priors, on NumPy or torch. Unlike in `geometry`, x, y and z are on the first axis.

That keeps each component contiguous over the thousands of terms in a batch, which is much faster.
"""

from ..arrays import Array, namespace, zeros

TINY = 1e-18  # keeps a division by zero, and its gradient, finite


def component_dot(a: Array, b: Array) -> Array:
    return (a * b).sum(0)


def component_cross(a: Array, b: Array) -> Array:
    product = zeros(a, a.shape)
    for axis in range(3):
        product[axis] = a[axis - 2] * b[axis - 1] - a[axis - 1] * b[axis - 2]
    return product


def weighted_mean(values: Array, weights: Array) -> Array:
    """Over the last axis."""
    return (values * weights).sum(-1) / (weights.sum(-1) + TINY)


def inverse_lengths(vectors: Array) -> Array:
    return 1 / namespace(vectors).sqrt(component_dot(vectors, vectors) + TINY)
