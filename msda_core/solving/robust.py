"""Solves proposed regularities together with a Gaussian prior on depth, and drops those that do not fit.

This is iteratively reweighted Gauss–Newton on the Geman–McClure loss, under graduated non-convexity (Blake &
Zisserman 1987; Yang, Antonante, Tzoumas & Carlone 2020): each step lowers the tolerance past which a term
stops counting. There are two results: one at a tolerance that suits traced drawings, and one at a tolerance
that only exact drawings meet. A tolerance is how far a term's vertices may be from obeying it, in spreads.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from ..arrays import Array, diagonal_matrices, namespace, solve, zeros
from ..priors.base import Measure
from .problem import Problem

LOOSE_TOLERANCE, EXACT_TOLERANCE = 0.025, 3e-4
NOISE_SHARE = 1 / 3  # a tolerance is three standard deviations of the noise that it allows
DAMPING = 1e-2  # holds parameters that nothing fixes, such as the length of a plane's normal
LONGEST_STEP = 1  # in spreads, for any one unknown: the linearisation holds no further
FLOOR = 1e-3  # keeps ratios finite for a term that nothing moves, or a fit that nothing checks


class Iteration(NamedTuple):
    tolerance: Array
    noise: float  # the standard deviation that weighs the terms against the prior
    # 1 is Geman–McClure. 0.5 is Cauchy, whose heavier tail wins back a true term that a long step threw off.
    power: float = 1
    # False lets the terms alone set the step. A regularity holds along a curved surface in the space of
    # depths, and a linear step toward the prior's mean leaves that surface, so true terms would look false.
    toward_prior: bool = True


EXACT_ITERATIONS = (
    Iteration(3e-3, NOISE_SHARE * 3e-3, power=0.5),
    Iteration(6e-4, NOISE_SHARE * 6e-4, power=0.5),
    Iteration(EXACT_TOLERANCE, NOISE_SHARE * EXACT_TOLERANCE, power=0.5, toward_prior=False),
    Iteration(EXACT_TOLERANCE, NOISE_SHARE * EXACT_TOLERANCE),
)


@dataclass(frozen=True, eq=False)
class RobustSolution:
    """Arrays are (B,) unless shown."""

    z: Array  # (B, N)
    inlier_weights: list[Array]  # (B, T) for each group of terms: 1 where a term holds, falling to 0
    variance: Array  # (B, N), of each depth
    redundancy: Array  # the effective number of independent coincidences in the image that the terms explain
    sensitivity: Array  # how much noise in the image would raise the terms' cost, whatever the depths
    noise: Array  # how far, in spreads, the image is from showing those coincidences exactly
    constrained: Array  # the effective number of directions in depth that the terms fix
    mahalanobis: Array  # the squared Mahalanobis distance from the prior's mean
    information_gain: Array  # the logarithm of the prior's volume over the posterior's


def solve_robustly(
    problem: Problem, start: Array, mean: Array, precision: Array, first_tolerance: Array, loose_steps: int
) -> tuple[RobustSolution, RobustSolution]:
    """The loose solution, and the exact one.

    `start` (B, N) are the depths to begin at, and `mean` (B, N) and `precision` (B, N, N) are the prior's.
    The tolerance falls geometrically from `first_tolerance` (B, 1) to the loose one in `loose_steps`.
    """
    solver = _Solver(problem, start, mean, precision)
    shares = (1 - step / (loose_steps - 1) for step in range(loose_steps))
    tolerances = (LOOSE_TOLERANCE * (first_tolerance / LOOSE_TOLERANCE) ** share for share in shares)
    loose = solver.run([Iteration(tolerance, NOISE_SHARE * LOOSE_TOLERANCE) for tolerance in tolerances])
    return loose, solver.run(EXACT_ITERATIONS)


def geman_mcclure_weight(squared_residuals: Array, squared_scale: Array) -> Array:
    return 1 / (1 + squared_residuals / squared_scale) ** 2


class _Solver:
    def __init__(self, problem: Problem, start: Array, mean: Array, precision: Array) -> None:
        self.problem, self.mean, self.precision = problem, mean, precision
        self.state = problem.state_at(start)
        self.measures: list[Measure] | None = problem.measure(self.state)
        # Dividing by its squared slope turns a squared residual into how far the vertices must move, so that
        # one tolerance suits every prior and every length of edge.
        self.slopes = [(m.by_point**2).sum((0, 1, 2)) / len(m.residuals) + FLOOR for m in self.measures]

    def run(self, iterations: Sequence[Iteration]) -> RobustSolution:
        for iteration in iterations[:-1]:
            normal, _ = self._reweighted(iteration, with_image=False)
            matrix, gradient = self._with_prior(normal, iteration.toward_prior)
            self._take(solve(matrix, gradient[..., None])[..., 0])
        return self._finish(iterations[-1])

    def _reweighted(self, iteration: Iteration, with_image: bool) -> tuple[Array, list[Array]]:
        """The normal equations at the current state, and each term's inlier weight."""
        measures = self.measures or self.problem.measure(self.state)
        inliers = [
            geman_mcclure_weight((measure.residuals**2).sum(0), slope * iteration.tolerance**2)
            for measure, slope in zip(measures, self.slopes, strict=True)
        ]
        weights = [
            group.weights * inlier**iteration.power / (slope * iteration.noise**2)
            for group, inlier, slope in zip(self.problem.groups, inliers, self.slopes, strict=True)
        ]
        return self.problem.normal_equations(measures, weights, with_image), inliers

    def _with_prior(self, normal: Array, toward_prior: bool) -> tuple[Array, Array]:
        """The Gauss–Newton matrix and gradient."""
        size, width, state = self.problem.size, self.problem.width, self.state
        matrix = normal[:, :width, :width] + diagonal_matrices(zeros(state, state.shape) + DAMPING)
        matrix[:, :size, :size] += self.precision
        gradient = normal[:, :width, -1] + 0
        if toward_prior:
            gradient[:, :size] += (self.precision @ (state[:, :size] - self.mean)[..., None])[..., 0]
        return matrix, gradient

    def _take(self, step: Array) -> None:
        excess = namespace(step).max(abs(step), axis=1) / LONGEST_STEP
        self.state, self.measures = self.state - step / excess.clip(1, None)[:, None], None

    def _finish(self, iteration: Iteration) -> RobustSolution:
        """Takes a last step, and measures how far the drawing supports the result.

        Any few terms can be met by bending depth. They are evidence only so far as a change in the image
        would break them whatever the depths. That is the Schur complement of the unknowns in the normal
        equations, with the image's coordinates as further columns.
        """
        xp, size, width = namespace(self.state), self.problem.size, self.problem.width
        normal, inliers = self._reweighted(iteration, with_image=True)
        matrix, gradient = self._with_prior(normal, iteration.toward_prior)
        covariance = xp.linalg.inv(matrix)
        step = (covariance @ gradient[..., None])[..., 0]
        coupling = normal[:, :width, width:-1]
        schur = normal[:, width:-1, width:-1] - coupling.swapaxes(1, 2) @ covariance @ coupling
        schur = schur * iteration.noise**2
        sensitivity = xp.linalg.diagonal(schur).sum(1).clip(0, None)
        slope = 2 * normal[:, :width, -1] - (normal[:, :width, :width] @ step[..., None])[..., 0]
        cost = (normal[:, -1, -1] - (step * slope).sum(1)).clip(0, None)  # as it will be after the step
        self._take(step)
        z, covariance = self.state[:, :size], covariance[:, :size, :size]
        remaining = covariance @ self.precision  # the share of the prior's variance that the terms leave
        return RobustSolution(
            z=z,
            inlier_weights=[
                w * (group.weights > 0) for w, group in zip(inliers, self.problem.groups, strict=True)
            ],
            variance=xp.linalg.diagonal(covariance).clip(0, None),
            redundancy=sensitivity**2 / ((schur**2).sum((1, 2)) + FLOOR),  # after Satterthwaite (1946)
            sensitivity=sensitivity,
            noise=iteration.noise * xp.sqrt((cost + 1e-7) / (sensitivity + FLOOR)),
            constrained=size - xp.linalg.diagonal(remaining).sum(1),
            mahalanobis=((z - self.mean) * (self.precision @ (z - self.mean)[..., None])[..., 0]).sum(1),
            information_gain=-xp.linalg.slogdet(remaining)[1] / 2,
        )
