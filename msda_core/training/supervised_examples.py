"""Drawings with their true depth and true mirror pairs, and their augmentation."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from ..array_types import Floats, Indices
from ..batching.batch import Batch, make_batch
from ..batching.limits import check_recoverable
from ..cues.mirrors import FEWEST_PAIRED, UNPAIRED, has_partner
from ..drawing import Drawing
from ..errors import DrawingError
from ..geometry.corners import corner_angles
from ..geometry.graphs import largest_part, subdrawing
from ..geometry.vectors import reflected

MOST_VERTICES = 64  # larger drawings cost much and teach little more
JUDGE_EVERY = 12  # one example in this many is kept from the network, to train the judge
LONGEST_RUN = 60  # examples that are set aside together
ROUNDING = 1e-4  # in spreads or radians: what a regularity of an exported mesh may miss by
TRUE_RESIDUAL = 10 * ROUNDING  # a term with a smaller residual in the true shape truly holds
LEAST_DEPTH = 0.02  # of the drawing's spread: with less, depth error is mostly noise
SQUARE_SHARE = 0.5  # of corners, above which an example is boxy
LARGEST_PART_SHARE = 0.7  # tracings often hold only a drawing's main part
NOISY_SHARE = 0.25  # of drawings whose vertices are moved, as in a tracing
NOISE_RANGE = (5e-4, 2e-2)  # in spreads


@dataclass(frozen=True, eq=False)
class Example:
    drawing: Drawing
    z: Floats
    partners: Indices  # (n, planes)
    boxy: bool  # many of its corners are exactly square


@dataclass(frozen=True, eq=False)
class AugmentedBatch:
    """A batch of examples, flipped and made noisy at random. All is in `batch`'s order and units."""

    batch: Batch
    clean: Batch  # without the noise
    z: Floats
    partners: list[Indices]
    noise: Floats  # (B,)


def make_examples(drawings: Iterable[Drawing], seed: int) -> tuple[list[Example], list[str]]:
    """The examples, and why each drawing that gives none does not."""
    rng, examples, refusals = np.random.default_rng(seed), [], []
    for drawing in drawings:
        try:
            plain, z = _trimmed(drawing, rng.random() < LARGEST_PART_SHARE)
            check_recoverable(plain, MOST_VERTICES)
            if z.std() < LEAST_DEPTH * plain.vertices.std(0).max():
                raise DrawingError("it has almost no depth")
            if drawing.truth is None or (planes := drawing.truth.mirror_planes) is None:
                raise DrawingError("its object's mirror planes are unknown: train on an export folder")
        except DrawingError as error:
            refusals.append(f"{drawing.id}: {error}")
        else:
            points = plain.points(z)
            square = np.abs(corner_angles(points, plain.edges) - np.pi / 2) < ROUNDING
            examples.append(Example(plain, z, _true_partners(points, planes), square.mean() > SQUARE_SHARE))
    return examples, refusals


def set_aside(examples: Sequence[Example]) -> tuple[list[Example], list[Example]]:
    """Those for the network and those for the judge, split in runs to keep an object's views together."""
    run = max(1, min(LONGEST_RUN, len(examples) // 100))
    aside = np.arange(len(examples)) // run % JUDGE_EVERY == JUDGE_EVERY - 1
    return list(compress(examples, ~aside)), list(compress(examples, aside) if aside.any() else examples)


def augment(examples: Sequence[Example], rng: np.random.Generator) -> AugmentedBatch:
    clean = make_batch([example.drawing for example in examples])
    z = _true_depth(clean, [example.z for example in examples])
    rank = np.argsort(clean.order, axis=1)
    partners = np.full((*z.shape, max(2, *(e.partners.shape[1] for e in examples))), UNPAIRED)
    for own, example, names in zip(partners, examples, rank, strict=True):
        own[names[: len(example.z)], : example.partners.shape[1]] = _renamed(example.partners, names)

    flip = np.where(rng.random((len(clean), 1, 1)) < 0.5, [-1, 1, 1], 1)
    clean = replace(clean, origins=clean.origins * flip, rays=clean.rays * flip)
    noise = np.exp(np.interp(rng.random(len(clean)), [0, 1], np.log(NOISE_RANGE))) * (
        rng.random(len(clean)) < NOISY_SHARE
    )
    shifts = (
        rng.normal(size=clean.origins.shape) * [1, 1, 0] * (noise[:, None] * clean.vertex_mask)[..., None]
    )
    rays = clean.rays - shifts * clean.perspective[:, None, None]
    batch = replace(clean, origins=clean.origins + shifts, rays=rays)
    return AugmentedBatch(batch, clean, z, list(partners.transpose(2, 0, 1)), noise)


def _trimmed(drawing: Drawing, largest_part_only: bool) -> tuple[Drawing, Floats]:
    kept = largest_part(drawing) if largest_part_only else np.ones(len(drawing.vertices), dtype=bool)
    return subdrawing(drawing, kept), drawing.true_z()[kept]


def _true_depth(batch: Batch, depths: Sequence[Floats]) -> Floats:
    return batch.centred(batch.sorted_like(depths) / batch.spread[:, None])


def _true_partners(points: Floats, planes: Floats) -> Indices:
    """The planes that pair the most visible vertices come first."""
    gaps = np.abs(reflected(points, planes)[:, :, None] - points).max(3)
    partners = np.where(gaps.min(2) < ROUNDING * points.std(), gaps.argmin(2), UNPAIRED)
    paired = has_partner(partners).sum(1)
    return partners[np.argsort(-paired, kind="stable")[: (paired >= FEWEST_PAIRED).sum()]].T.astype(np.int16)


def _renamed(partners: Indices, names: Indices) -> Indices:
    return np.where(partners == UNPAIRED, UNPAIRED, names[partners])
