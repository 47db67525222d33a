"""Turns priors into the normal equations of least squares over depth."""

from collections.abc import Sequence
from copy import copy
from dataclasses import dataclass, replace
from itertools import accumulate

import numpy as np

from ..arrays import Array, Backend, array_like, namespace, row_numbers, scatter_sum, zeros
from ..batching.batch import Batch
from ..priors.base import Measure, Prior, Terms
from ..priors.components import component_dot

CAMERA_UNKNOWNS = 3  # its perspective, then the x and y of its lean


@dataclass(frozen=True, eq=False)
class GatheredTerms:
    """One prior's terms, with their vertices' origins and rays gathered once."""

    prior: Prior
    vertices: Array  # (K, B, T)
    origins: Array  # (3, K, B, T)
    rays: Array  # (3, K, B, T)
    weights: Array  # (B, T)

    def take(self, rows: Array) -> "GatheredTerms":
        arrays = self.vertices, self.origins, self.rays, self.weights
        return GatheredTerms(self.prior, *(namespace(rows).take(a, rows, axis=a.ndim - 2) for a in arrays))


class Problem:
    """B least-squares problems. A state (B, N + Q) holds N depths, then each prior's parameters."""

    def __init__(self, groups: Sequence[GatheredTerms], size: int) -> None:
        self.groups, self.size = groups, size
        *self.first_columns, self.width = accumulate((g.prior.parameter_count for g in groups), initial=size)
        self._rows = row_numbers(groups[0].weights)
        self._flat_vertices = [group.vertices + self._rows * size for group in groups]
        self._cells: dict[tuple[int, bool], Array] = {}

    @classmethod
    def build(cls, batch: Batch, terms: Sequence[Terms], backend: Backend, dtype: type) -> "Problem":
        count, size = batch.vertex_mask.shape
        lines = np.concatenate([batch.origins, batch.rays], axis=2).reshape(-1, 6).T
        placed, starts = (
            backend.put(lines.astype(dtype, order="C")),
            backend.put(np.arange(count)[:, None] * size),
        )
        groups = []
        for item in terms:
            vertices = backend.put(np.ascontiguousarray(item.vertices.transpose(2, 0, 1)))
            gathered = backend.xp.take(placed, (vertices + starts).reshape(-1), axis=1).reshape(
                6, *vertices.shape
            )
            weights = backend.put(item.weights.astype(dtype))
            groups.append(GatheredTerms(item.prior, vertices, gathered[:3], gathered[3:], weights))
        return cls(groups, size)

    def with_camera(self, perspective: Array, lean: Array) -> "Problem":
        """The same terms on the rays of other cameras: `perspective` is (B,) and `lean` is (B, 2)."""
        xp, other = namespace(lean), copy(self)
        other.groups = [
            replace(
                g,
                rays=xp.concat([lean.T[:, None, :, None] - perspective[:, None] * g.origins[:2], g.rays[2:]]),
            )
            for g in self.groups
        ]
        return other

    def with_image(self, xy: Array) -> "Problem":
        """The same terms with their vertices drawn at `xy` (B, N, 2). Follow it with `with_camera`."""
        xp, other, flat = namespace(xy), copy(self), xy.reshape(-1, 2).T
        other.groups = [
            replace(group, origins=xp.concat([flat[:, vertices], group.origins[2:]]))
            for group, vertices in zip(self.groups, self._flat_vertices, strict=True)
        ]
        return other

    def take(self, rows: Array) -> "Problem":
        return Problem([group.take(rows) for group in self.groups], self.size)

    def state_at(self, z: Array) -> Array:
        """Depths (B, N), with the parameters that suit them."""
        fitted = [
            group.prior.fit_parameters(self._points(index, z), group.weights)
            for index, group in enumerate(self.groups)
            if group.prior.parameter_count
        ]
        return namespace(z).concat([z, *fitted], axis=1)

    def measure(self, state: Array) -> list[Measure]:
        z, columns = state[:, : self.size].reshape(-1), state.T[..., None]
        return [
            group.prior.measure(self._points(index, z), columns[first : first + group.prior.parameter_count])
            for index, (group, first) in enumerate(zip(self.groups, self.first_columns, strict=True))
        ]

    def cost(self, measures: Sequence[Measure]) -> Array:
        """(B,)."""
        parts = zip(self.groups, measures, strict=True)
        return sum((measure.residuals**2 * group.weights).sum((0, 2)) for group, measure in parts)

    def normal_equations(
        self,
        measures: Sequence[Measure],
        weights: Sequence[Array] | None = None,
        with_image: bool = False,
        camera_at: Array | None = None,
    ) -> Array:
        """AᵀWA for A = [Jacobian, residuals]: so JᵀWJ, bordered by the gradient, with the cost last.

        It is summed term by term, so time and memory grow with the terms and not with terms × vertices.
        Two options add columns before the residuals. `camera_at` takes depths (B, N), and adds the camera's
        perspective and lean. `with_image` then adds 2N, for moving each point in x and in y.
        """
        xp = namespace(self._rows)
        weights = weights or [group.weights for group in self.groups]
        products = []
        for index, (group, measure, weight) in enumerate(zip(self.groups, measures, weights, strict=True)):
            depths = None if camera_at is None else camera_at.reshape(-1)[self._flat_vertices[index]]
            jacobian = _jacobian_rows(group, measure, with_image, depths)
            weighted = jacobian * weight
            # Only one triangle is summed, then mirrored, so the diagonal goes in at half.
            products.append((weighted * jacobian).sum(1).reshape(-1) / 2)
            for step in range(1, len(jacobian)):
                product = weighted[:-step] * jacobian[step:]
                products.append((product.sum(1) if product.shape[1] > 1 else product).reshape(-1))
        layout = self.width + CAMERA_UNKNOWNS * (camera_at is not None), with_image
        width = layout[0] + 2 * self.size * with_image + 1
        if layout not in self._cells:
            self._cells[layout] = self._product_cells(width, *layout)
        half = scatter_sum(self._cells[layout], xp.concat(products), len(self._rows) * width**2)
        half = half.reshape(-1, width, width)
        return half + half.swapaxes(1, 2)

    def _product_cells(self, width: int, first_image: int, with_image: bool) -> Array:
        xp, cells = namespace(self._rows), []
        for group, first in zip(self.groups, self.first_columns, strict=True):
            shifts = [0, first_image, first_image + self.size] if with_image else [0]
            shared = [
                *range(first, first + group.prior.parameter_count),
                *range(self.width, first_image),
                width - 1,
            ]
            everywhere = array_like(group.vertices, shared)[:, None, None] + 0 * group.vertices[0]
            columns = xp.concat([*(group.vertices + shift for shift in shifts), everywhere])
            starts = (self._rows * width + columns) * width
            cells += [(starts[: len(columns) - s] + columns[s:]).reshape(-1) for s in range(len(columns))]
        return xp.concat(cells)

    def _points(self, index: int, z: Array) -> Array:
        group = self.groups[index]
        return group.origins + z.reshape(-1)[self._flat_vertices[index]] * group.rays


def _jacobian_rows(group: GatheredTerms, measure: Measure, with_image: bool, depths: Array | None) -> Array:
    """(columns, R, B, T): each term's row of A. `depths` (K, B, T) are given if the camera is unknown."""
    vertices, parameters = len(group.vertices), group.prior.parameter_count
    moving = 3 * vertices if with_image else vertices
    camera = moving + parameters
    jacobian = zeros(
        group.weights, (camera + CAMERA_UNKNOWNS * (depths is not None) + 1, *measure.residuals.shape)
    )
    jacobian[:vertices] = component_dot(measure.by_point, group.rays[:, :, None])
    if with_image:
        jacobian[vertices : 2 * vertices] = measure.by_point[0]
        jacobian[2 * vertices : moving] = measure.by_point[1]
    if parameters:
        jacobian[moving:camera] = measure.by_parameter
    if depths is not None:
        by_ray = measure.by_point[:2] * depths[:, None]
        jacobian[camera] = -(by_ray * group.origins[:2, :, None]).sum((0, 1))
        jacobian[camera + 1 : -1] = by_ray.sum(1)
    jacobian[-1] = measure.residuals
    return jacobian
