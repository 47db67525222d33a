"""Turns priors into residuals and a Jacobian by depth."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Array, Backend, beside, namespace, zeros
from ..figures.batch import Batch
from ..priors.base import Measure, Prior, Terms, dot


@dataclass(frozen=True, eq=False)
class Group:
    """One prior's terms, with their vertices' origins and rays gathered once."""

    prior: Prior
    vertices: Array  # (K, B, T)
    origins: Array  # (3, K, B, T)
    rays: Array  # (3, K, B, T)
    weights: Array  # (B, T)

    def take(self, rows: Array) -> "Group":
        xp = namespace(self.weights)
        gathered = (xp.take(array, rows, axis=array.ndim - 2) for array in self._arrays)
        return Group(self.prior, *gathered)

    @property
    def _arrays(self) -> tuple[Array, ...]:
        return self.vertices, self.origins, self.rays, self.weights


class Problem:
    """B least-squares problems. A state (B, N + Q) holds N depths, then each prior's parameters."""

    def __init__(self, groups: Sequence[Group], size: int, parameter_counts: Sequence[int]) -> None:
        self.groups, self.size, self.parameter_counts = groups, size, parameter_counts
        self._rows = beside(groups[0].weights, np.arange(len(groups[0].weights))[:, None])
        self._flat_vertices = [group.vertices + self._rows * size for group in groups]
        self._cells: list[Array] = []

    @classmethod
    def build(
        cls, batch: Batch, terms: Sequence[Terms], z: Array, backend: Backend
    ) -> tuple["Problem", Array]:
        """The problem, and its state at depths `z`, whose dtype it takes."""
        xp, z = backend.xp, backend.put(z)
        rows = np.arange(len(batch))[:, None]
        groups = []
        for item in terms:
            vertices = np.ascontiguousarray(np.moveaxis(item.vertices, 2, 0))
            origins, rays = (
                beside(z, np.ascontiguousarray(np.moveaxis(array[rows, vertices], 3, 0)), z.dtype)
                for array in (batch.origins, batch.rays)
            )
            weights = beside(z, item.weights, z.dtype)
            groups.append(Group(item.prior, backend.put(vertices), origins, rays, weights))
        parameters = cls(groups, z.shape[1], []).fit_parameters(z)
        problem = cls(groups, z.shape[1], [values.shape[1] for values in parameters])
        return problem, xp.concat([z, *parameters], axis=1)

    def take(self, rows: Array) -> "Problem":
        return Problem([group.take(rows) for group in self.groups], self.size, self.parameter_counts)

    def fit_parameters(self, z: Array) -> list[Array]:
        return [
            group.prior.fit_parameters(points, group.weights)
            for group, points in zip(self.groups, self._points(z), strict=True)
        ]

    def measure(self, state: Array) -> list[Measure]:
        measures, column = [], self.size
        points = self._points(state[:, : self.size])
        for group, own_points, count in zip(self.groups, points, self.parameter_counts, strict=True):
            measures.append(group.prior.measure(own_points, state[:, column : column + count].T[..., None]))
            column += count
        return measures

    def system(self, measures: Sequence[Measure], weights: Sequence[Array]) -> Array:
        """(B, rows, N + Q + 1): the Jacobian with the residuals as its last column, times √weight."""
        xp = namespace(self._rows)
        heights = [m.residuals.shape[0] * m.residuals.shape[2] for m in measures]
        width = self.size + sum(self.parameter_counts) + 1
        system = zeros(weights[0], (len(self._rows), sum(heights), width))
        flat = system.reshape(-1)
        top, column = 0, self.size
        for index, (group, measure) in enumerate(zip(self.groups, measures, strict=True)):
            if index == len(self._cells):
                rows = top + np.arange(heights[index]).reshape(len(measure.residuals), 1, -1)
                row_starts = (beside(flat, rows) + self._rows * sum(heights)) * width
                self._cells.append(row_starts + group.vertices[:, None])
            root = xp.sqrt(weights[index])
            slopes = dot(measure.by_point, group.rays[:, :, None]) * root
            flat[self._cells[index][0]] = slopes[0]
            for slot in range(1, len(slopes)):  # one at a time, since a term may name a vertex twice
                flat[self._cells[index][slot]] += slopes[slot]
            block = system[:, top : top + heights[index]]
            block[..., -1] = (measure.residuals * root).swapaxes(0, 1).reshape(len(block), -1)
            if measure.by_parameter is not None:
                count = self.parameter_counts[index]
                by_parameter = (measure.by_parameter * root).swapaxes(0, 2)
                block[..., column : column + count] = by_parameter.swapaxes(2, 3).reshape(
                    len(block), -1, count
                )
                column += count
            top += heights[index]
        return system

    def normal_equations(self, state: Array) -> Array:
        """(B, N + Q + 1, N + Q + 1): JᵀJ, bordered by Jᵀr, with the cost in the last corner."""
        system = self.system(self.measure(state), [group.weights for group in self.groups])
        return system.swapaxes(1, 2) @ system

    def _points(self, z: Array) -> list[Array]:
        flat = z.reshape(-1)
        return [
            group.origins + flat[vertices] * group.rays
            for group, vertices in zip(self.groups, self._flat_vertices, strict=True)
        ]
