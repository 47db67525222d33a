"""Trains the graph network on true depth."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import binary_cross_entropy_with_logits

from ..array_types import Indices
from ..arrays import Backend, to_numpy
from ..cues.half_edges import HalfEdges, half_edges
from ..cues.mirrors import UNPAIRED
from ..cues.vanishing import vanishing
from ..models.full import network
from ..models.full.belief import LEAST_VARIANCE, Belief, Hint, make_hint, vertex_roles
from ..models.full.graph import LOCAL_PRIORS, local_terms, make_graph
from ..models.full.modules import GraphNetwork
from ..models.full.network import Sizes
from ..solving.problem import Problem
from .distortions import distorted
from .examples import fingerprint
from .loop import Course, Schedule, adam
from .supervised_examples import EXACT, Example, Shown, show

SCHEDULE = Schedule(epochs=9, batch_size=64, learning_rate=3e-3)
BENT_SHARE = 0.02
HINTED_SHARE = 0.6
BOXY_SHARE = 0.4  # of these an epoch shows only some: they are soon learnt, and the solver finishes them
TAIL_DEGREES = 4  # of the Student t likelihood: a reversed guess must not swamp the rest
ROUND_WEIGHTS = (0.3, 0.4, 1.0)


class FullCourse(Course):
    network: GraphNetwork

    def __init__(self, examples: Sequence[Example], sizes: Sizes, seed: int, backend: Backend) -> None:
        self.examples, self.backend = examples, backend
        self.edge_counts = np.array([len(example.drawing.edges) for example in examples])
        self.boxy = np.array([example.boxy for example in examples])
        self.network = GraphNetwork(sizes, torch.Generator().manual_seed(seed)).to(backend.device)
        # Where the processor has bfloat16, training takes half as long in it.
        has_bfloat16 = backend.device.type == "cpu" and torch.cpu.get_capabilities().get("avx512_bf16")
        self.dtype = torch.bfloat16 if has_bfloat16 else torch.float32
        self.about = {
            "architecture": "full",
            "sizes": asdict(sizes),
            "supervised": True,
            "drawings": fingerprint([example.drawing for example in examples]),
        }

    def __len__(self) -> int:
        return len(self.examples)

    def learning_paths(self) -> Mapping[str, list[torch.optim.Optimizer]]:
        weights = dict(self.network.named_parameters())
        inner = [weights.pop(name) for name in list(weights) if re.fullmatch(r"r\dl\d+_\w+_weight", name)]
        muon = torch.optim.Muon(inner, weight_decay=0.04, adjust_lr_fn="match_rms_adamw")
        return {"loss": [muon, adam(weights.values())]}

    def order(self, rng: np.random.Generator) -> Indices:
        """Drawings of about one size go together, so that little is padding."""
        order = np.argsort(self.edge_counts * rng.uniform(1, 1.2, len(self)))
        return order[rng.random(len(self)) < np.where(self.boxy[order], BOXY_SHARE, 1)]

    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, Tensor]]:
        shown, put = (
            show([distorted(self.examples[i], rng, BENT_SHARE) for i in examples], rng),
            self.backend.put,
        )
        half = half_edges(shown.batch)
        graph = make_graph(shown.batch, half, vanishing(shown.batch, half), self.backend)
        first = rng.random((len(examples), 1)) < HINTED_SHARE
        both = first & (rng.random((len(examples), 1)) < 0.8)
        told = [np.where(on, p, UNPAIRED) for on, p in zip((first, both), shown.partners, strict=False)]
        hint = make_hint(shown.batch, told, shown.z, shown.noise, self.backend)

        def hint_from(belief: Belief) -> Hint:
            # Taken at the network's own answer: the true plane's slant would give the depth away.
            z = shown.batch.centred(to_numpy(belief.given(hint).mean))
            return make_hint(shown.batch, told, z, shown.noise, self.backend)

        rounds = self.network(graph, hint_from, self.dtype)

        beliefs = [rounds[0].belief, rounds[1].belief, rounds[2].belief.given(hint)]
        depth_losses = [_depth_loss(belief, put(shown.z), graph.vertex_mask) for belief in beliefs]
        labels = torch.cat(
            [self._holds(shown, half), graph.at_ends(put(vertex_roles(shown.partners)))[0]], dim=2
        )
        logits = torch.cat(
            [rounds[2].outputs[..., network.HOLDS], rounds[1].outputs[..., network.ROLES]], dim=2
        )
        mistakes = binary_cross_entropy_with_logits(logits, labels, reduction="none").mean(2)
        loss = sum(weight * value for weight, value in zip(ROUND_WEIGHTS, depth_losses, strict=True))
        yield "loss", loss + 2 * (mistakes * graph.mask).sum() / graph.mask.sum()

    def _holds(self, shown: Shown, half: HalfEdges) -> Tensor:
        """(B, H, priors): 1 where the true shape obeys a local prior exactly."""
        terms = local_terms(half, [half.mask * 1.0] * len(LOCAL_PRIORS))
        problem = Problem.build(shown.clean, terms, self.backend, np.float64)
        measures = problem.measure(problem.state_at(self.backend.put(shown.z)))
        return torch.stack([m.residuals.abs().amax(0) < 10 * EXACT for m in measures], dim=2).double()


def _depth_loss(belief: Belief, z: Tensor, mask: Tensor) -> Tensor:
    """The logarithm of depth error, as sets are judged by their median, plus the belief's likelihood."""
    error, counts = (belief.mean - z) * mask, mask.sum(1)
    root, _ = torch.linalg.cholesky_ex(belief.widened(LEAST_VARIANCE).covariance)
    distance = torch.linalg.solve_triangular(root, error[..., None], upper=False).square().sum((1, 2))
    volume = (root.diagonal(dim1=1, dim2=2).log() * mask).sum(1)
    surprise = (volume + (TAIL_DEGREES + counts) / 2 * torch.log1p(distance / TAIL_DEGREES)) / counts
    relative = ((error.square().sum(1) + 1e-9) / z.square().sum(1)).sqrt()
    return (surprise + 0.5 * torch.log(relative + 0.05) + relative.clamp(max=2.5)).mean()
