"""Solves proposed regularities together with a belief, dropping those that do not fit.

Each step lowers the misfit that a term may have before it stops counting (graduated non-convexity). The
solution is taken twice: at a tolerance that suits traced drawings, and at one that only exact ones meet.
"""

from collections.abc import Iterator
from dataclasses import dataclass

from ..arrays import Array, diagonal_matrices, namespace, solve, zeros
from ..priors.base import Measure
from .problem import Problem

LOOSE, EXACT = 0.025, 3e-4  # tolerances, in spreads
EXACT_STEPS = (3e-3, 6e-4, EXACT, EXACT)
NOISE_SHARE = 1 / 3  # of the tolerance


@dataclass(frozen=True, eq=False)
class Solution:
    """All (B,) unless shown."""

    z: Array  # (B, N)
    fits: list[Array]  # for each group, (B, T): 1 for a term that holds, falling to 0 for one that does not
    variance: Array  # (B, N), of each depth
    checks: Array  # how many independent coincidences in the image these terms explain
    strain: Array  # how strongly the image is checked: the terms' summed response to noise in it
    misfit: Array  # how far, in spreads, the image is from showing those coincidences exactly
    fixed: Array  # how many directions in depth the terms fix
    surprise: Array  # squared Mahalanobis distance from the belief
    narrowing: Array  # the logarithm of the belief's volume over the solution's


def anneal(
    problem: Problem, start: Array, mean: Array, precision: Array, first: Array, loose_steps: int
) -> Iterator[Solution]:
    """The loose solution, then the exact one. `first` (B, 1) is the tolerance to begin with."""
    state = problem.state_at(start)
    measures = problem.measure(state)
    # In units of how far the vertices must move, one tolerance suits every prior and every length of edge.
    gains = [(m.by_point**2).sum((0, 1, 2)) / len(m.residuals) + 1e-3 for m in measures]
    loose = [LOOSE * (first / LOOSE) ** (1 - step / (loose_steps - 1)) for step in range(loose_steps)]
    for level, tolerances in ((LOOSE, loose), (EXACT, EXACT_STEPS)):
        for step, tolerance in enumerate(tolerances, 1):
            fits = [_fit(measure, gain, tolerance) for measure, gain in zip(measures, gains, strict=True)]
            noise = NOISE_SHARE * (LOOSE if level == LOOSE else tolerance)
            last = step == len(tolerances)
            # The heavier tail draws back a sound term that a long step has thrown off for the moment.
            power = 0.5 if level == EXACT and not last else 1
            weights = [
                group.weights * fit**power / (gain * noise**2)
                for group, fit, gain in zip(problem.groups, fits, gains, strict=True)
            ]
            normal = problem.normal_equations(measures, weights, with_image=last)
            # The belief pulls along a curved valley and so off its floor. Before terms are judged, it rests.
            resting = level == EXACT and step == len(tolerances) - 1
            aim = state[:, : problem.size] if resting else mean
            matrix, gradient = _with_belief(problem, normal, state, aim, precision)
            if last:
                state, solution = _examine(
                    problem, normal, matrix, gradient, state, mean, precision, noise, fits
                )
                yield solution
            else:
                state = _moved(state, solve(matrix, gradient[..., None])[..., 0])
            if not (last and level == EXACT):
                measures = problem.measure(state)


def _fit(measure: Measure, gain: Array, tolerance: Array) -> Array:
    return 1 / (1 + (measure.residuals**2).sum(0) / (gain * tolerance**2)) ** 2


def _with_belief(
    problem: Problem, normal: Array, state: Array, mean: Array, precision: Array
) -> tuple[Array, Array]:
    size, width = problem.size, problem.width
    # A little damping holds parameters that nothing fixes, such as the length of a plane's normal.
    matrix = normal[:, :width, :width] + diagonal_matrices(zeros(state, state.shape) + 1e-2)
    matrix[:, :size, :size] += precision
    gradient = normal[:, :width, -1] + 0
    gradient[:, :size] += (precision @ (state[:, :size] - mean)[..., None])[..., 0]
    return matrix, gradient


def _moved(state: Array, step: Array) -> Array:
    return state - step / namespace(step).max(abs(step), axis=1).clip(1, None)[:, None]


def _examine(
    problem: Problem,
    normal: Array,
    matrix: Array,
    gradient: Array,
    state: Array,
    mean: Array,
    precision: Array,
    noise: float,
    fits: list[Array],
) -> tuple[Array, Solution]:
    """Takes a last step, and measures how far the drawing bears the result out.

    Any few terms can be met by bending depth. They are evidence only so far as a change in the image would
    break them whatever the depths, which is what remains of the image's columns once depth is solved for.
    """
    xp, size, width = namespace(state), problem.size, problem.width
    covariance = xp.linalg.inv(matrix)
    step = (covariance @ gradient[..., None])[..., 0]
    coupling = normal[:, :width, width:-1]
    unabsorbed = (normal[:, width:-1, width:-1] - coupling.swapaxes(1, 2) @ covariance @ coupling) * noise**2
    strain = xp.linalg.diagonal(unabsorbed).sum(1).clip(0, None)
    slope = 2 * normal[:, :width, -1] - (normal[:, :width, :width] @ step[..., None])[..., 0]
    cost = (normal[:, -1, -1] - (step * slope).sum(1)).clip(0, None)
    state = _moved(state, step)
    moved, covariance = state[:, :size] - mean, covariance[:, :size, :size]
    left = covariance @ precision
    return state, Solution(
        z=state[:, :size],
        fits=[fit * (group.weights > 0) for fit, group in zip(fits, problem.groups, strict=True)],
        variance=xp.linalg.diagonal(covariance).clip(0, None),
        checks=strain**2 / ((unabsorbed**2).sum((1, 2)) + 1e-3),
        strain=strain,
        misfit=noise * xp.sqrt((cost + 1e-7) / (strain + 1e-3)),
        fixed=size - xp.linalg.diagonal(left).sum(1),
        surprise=(moved * (precision @ moved[..., None])[..., 0]).sum(1),
        narrowing=-xp.linalg.slogdet(left)[1] / 2,
    )
