"""Predictions that need no learnt recovery of shape. A model explains people only where it beats these."""

from collections.abc import Sequence
from dataclasses import asdict

import numpy as np

from ..array_types import Floats
from ..drawing import Drawing
from ..geometry.connections import vertex_pairs
from ..io.weights import Weights
from ..models.paper import layers
from ..models.paper.model import PaperModel
from ..recovering import recover_stream
from .constancy import Changes, SharedCorners
from .levels import ratio
from .matching import Wireframe, image_distance, outline, wireframe_distance
from .sources import Pairs, Percept, Shapes, Source, compared
from .stimuli import StimulusSet

UNTRAINED, RANDOM, FLAT = "untrained network", "random depth", "flat answer"
IMAGES, COUNTS, TRUTH, FOILS = "2D similarity", "visible vertices", "true 3D shape", "foil likeness"
MEANINGS = {
    UNTRAINED: "the paper's network with random weights in every depth layer, new for each simulation",
    RANDOM: "depths drawn at random, with the spread of the drawing's x and y",
    FLAT: "every vertex at one depth",
    IMAGES: "the mean gap between two drawings' lines as they stand on the screen, apart from place and size",
    COUNTS: "the difference in the number of visible vertices",
    TRUTH: "the true depth of the visible vertices",
    FOILS: "the two whole objects, whatever the view, so that only how alike they are matters",
}
MOST_UNTRAINED_VERTICES = 128
RANDOM_DRAWINGS, MOST_RUNS = 500, 3


def controls(stimuli: StimulusSet, seed: int, runs: int | None = None) -> list[Source]:
    """The random ones have `runs` simulations. A large set needs fewer, since its drawings average out."""
    drawings = stimuli.drawings
    runs = runs or min(max(RANDOM_DRAWINGS // len(drawings), 1), MOST_RUNS)
    truths = [item.true_z() if index in stimuli.vertex_ids else None for index, item in enumerate(drawings)]
    flat = [np.zeros(len(drawing.vertices)) for drawing in drawings]

    def untrained(run: int) -> Percept:
        most = max(len(drawing.vertices) for drawing in drawings)
        network = untrained_network(min(max(most, 3), MOST_UNTRAINED_VERTICES), seed + run)
        return Shapes.of(recover_stream(drawings, network, seed=seed + run))

    return [
        Source(UNTRAINED, untrained, runs, control=True),
        Source(RANDOM, lambda run: _random_depths(drawings, seed + run), runs, control=True),
        Source(FLAT, lambda _: Shapes(flat), control=True),
        Source(IMAGES, lambda _: Images(), control=True),
        Source(COUNTS, lambda _: VertexCounts(), control=True),
        Source(TRUTH, lambda _: Shapes(truths), control=True),
        Source(FOILS, lambda _: WholeObjects(), control=True),
    ]


def untrained_network(max_vertices: int, seed: int) -> PaperModel:
    """The reverse mapping is exact: a random one would shrink every depth and repeat the flat answer."""
    sizes, rng = layers.Sizes(max_vertices), np.random.default_rng(seed)
    shapes = layers.depth_shapes(sizes) | layers.hidden_shapes(sizes)
    arrays = {name: rng.normal(0, shape[0] ** -0.5, shape) for name, shape in shapes.items()}
    slots, (first, second) = np.eye(max_vertices), vertex_pairs(max_vertices)
    arrays |= {"reverse1_out_weight": slots[first] - slots[second], "reverse2_weight": slots}
    single = {name: array.astype(np.float32) for name, array in arrays.items()}
    return PaperModel(UNTRAINED, Weights(single, {"sizes": asdict(sizes), "supervised": False}, ""))


def _random_depths(drawings: Sequence[Drawing], seed: int) -> Shapes:
    rng = np.random.default_rng(seed)

    def depths(drawing: Drawing) -> Floats | None:
        if not len(drawing.vertices):
            return None
        z = rng.normal(0, np.sqrt(drawing.vertices.var(0).mean()), len(drawing.vertices))
        return np.minimum(z, (drawing.distance or np.inf) / 2)

    return Shapes([depths(drawing) for drawing in drawings])


def _without_angles(distances: Floats) -> Changes:
    return Changes(distances, np.full(len(distances), np.nan))


class Images(Percept):
    def changes(self, stimuli: StimulusSet, shared: SharedCorners) -> Changes:
        return _without_angles(self.distances(stimuli, stimuli.turned))

    def distances(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        return compared(pairs, lambda view: outline(stimuli.drawings[view]), image_distance)


class VertexCounts(Percept):
    def changes(self, stimuli: StimulusSet, shared: SharedCorners) -> Changes:
        """Signed, so that their spread is that of the counts themselves."""
        base, turned = self._counts(stimuli, stimuli.turned)
        return _without_angles(turned - base)

    def distances(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        first, second = self._counts(stimuli, pairs)
        return ratio(np.abs(first - second), (first + second) / 2)

    def _counts(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        counts = np.array([len(drawing.vertices) for drawing in stimuli.drawings], dtype=np.float64)
        return counts[np.array(pairs, dtype=np.int64).reshape(-1, 2).T]


class WholeObjects(Percept):
    """An object is all that any of its views shows, since what none shows cannot matter to an observer."""

    def changes(self, stimuli: StimulusSet, shared: SharedCorners) -> Changes:
        return _without_angles(np.full(len(stimuli.turned), np.nan))

    def distances(self, stimuli: StimulusSet, pairs: Pairs) -> Floats:
        def whole(base: int) -> Wireframe | None:
            views = stimuli.views[stimuli.object(base)]
            names = np.concatenate([stimuli.vertex_ids[view] for view in views])
            seen, first_sight = np.unique(names, return_index=True)
            points = np.concatenate([_in_own_frame(stimuli, view) for view in views])[first_sight]
            edges = np.concatenate([stimuli.vertex_ids[view][stimuli.drawings[view].edges] for view in views])
            return Wireframe.of(points, np.searchsorted(seen, edges), points)

        def base(view: int) -> int:
            return stimuli.views[stimuli.object(view)][0]

        return compared([(base(first), base(second)) for first, second in pairs], whole, wireframe_distance)


def _in_own_frame(stimuli: StimulusSet, view: int) -> Floats:
    drawing, matrix = stimuli.drawings[view], stimuli.placements[view]
    return np.linalg.solve(matrix[:3, :3], (drawing.points(drawing.true_z()) - matrix[:3, 3]).T).T
