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
from ..cues.vanishing import vanishing_cues
from ..models.full.belief import LEAST_VARIANCE, Belief, Hint, make_hint, vertex_roles
from ..models.full.graph import LOCAL_PRIORS, local_terms, make_graph
from ..models.full.model import FULL_FEATURES
from ..models.full.modules import GraphNetwork
from ..models.full.network import FullSizes
from ..models.full.readout import HOLDS, ROLES
from ..solving.problem import Problem
from .distortions import distorted
from .examples import training_set_hash
from .loop import Learner, Schedule, adam
from .supervised_examples import TRUE_RESIDUAL, AugmentedBatch, Example, augment

FULL_SCHEDULE = Schedule(epochs=9, batch_size=64, learning_rate=3e-3)
BENT_SHARE = 0.02  # enough to show that irregular solids exist
# Told of their first mirror plane; of those, told of a second too.
HINTED_SHARE, SECOND_PLANE_SHARE = 0.6, 0.8
# Of boxy examples that an epoch shows: they are soon learnt, and the solver makes them exact.
BOXY_SHARE = 0.4
TAIL_DEGREES = 4  # of the Student t likelihood: a reversed guess must not swamp the rest
ROUND_WEIGHTS = (0.3, 0.4, 1.0)  # the earlier rounds only prepare the last
LABEL_WEIGHT = 2  # of telling where priors hold and vertices pair, against depth
LOG_ERROR_WEIGHT, LOG_ERROR_FLOOR = 0.5, 0.05  # the logarithm stops rewarding errors below the floor
LARGEST_ERROR = 2.5  # past a reversed answer's error of 2, a worse one teaches no more
MUON_WEIGHT_DECAY = 0.04
SIZE_JITTER = 1.2  # varies which drawings of about one size share a batch


class FullLearner(Learner):
    network: GraphNetwork

    def __init__(self, examples: Sequence[Example], sizes: FullSizes, seed: int, backend: Backend) -> None:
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
            "features": FULL_FEATURES,
            "supervised": True,
            "drawings": training_set_hash([example.drawing for example in examples]),
        }

    def __len__(self) -> int:
        return len(self.examples)

    def learning_paths(self) -> Mapping[str, list[torch.optim.Optimizer]]:
        weights = dict(self.network.named_parameters())
        inner = [weights.pop(name) for name in list(weights) if re.fullmatch(r"r\dl\d+_\w+_weight", name)]
        muon = torch.optim.Muon(inner, weight_decay=MUON_WEIGHT_DECAY, adjust_lr_fn="match_rms_adamw")
        return {"loss": [muon, adam(weights.values())]}

    def order(self, rng: np.random.Generator) -> Indices:
        """Drawings of about one size go together, so that little is padding."""
        order = np.argsort(self.edge_counts * rng.uniform(1, SIZE_JITTER, len(self)))
        return order[rng.random(len(self)) < np.where(self.boxy[order], BOXY_SHARE, 1)]

    def losses(self, examples: Indices, rng: np.random.Generator) -> Iterator[tuple[str, Tensor]]:
        augmented = augment([distorted(self.examples[i], rng, BENT_SHARE) for i in examples], rng)
        put = self.backend.put
        half = half_edges(augmented.batch)
        graph = make_graph(augmented.batch, half, vanishing_cues(augmented.batch, half), self.backend)
        first = rng.random((len(examples), 1)) < HINTED_SHARE
        both = first & (rng.random((len(examples), 1)) < SECOND_PLANE_SHARE)
        told = [np.where(on, p, UNPAIRED) for on, p in zip((first, both), augmented.partners, strict=False)]
        hint = make_hint(augmented.batch, told, augmented.z, augmented.noise, self.backend)

        def hint_from(belief: Belief) -> Hint:
            # Taken at the network's own answer: the true plane's slant would give the depth away.
            z = augmented.batch.centred(to_numpy(belief.given(hint).mean))
            return make_hint(augmented.batch, told, z, augmented.noise, self.backend)

        rounds = self.network(graph, hint_from, self.dtype)

        beliefs = [rounds[0].belief, rounds[1].belief, rounds[2].belief.given(hint)]
        depth_losses = [_depth_loss(belief, put(augmented.z), graph.vertex_mask) for belief in beliefs]
        labels = torch.cat(
            [self._holds(augmented, half), graph.at_ends(put(vertex_roles(augmented.partners)))[0]], dim=2
        )
        logits = torch.cat([rounds[2].outputs[..., HOLDS], rounds[1].outputs[..., ROLES]], dim=2)
        mistakes = binary_cross_entropy_with_logits(logits, labels, reduction="none").mean(2)
        loss = sum(weight * value for weight, value in zip(ROUND_WEIGHTS, depth_losses, strict=True))
        yield "loss", loss + LABEL_WEIGHT * (mistakes * graph.mask).sum() / graph.mask.sum()

    def _holds(self, augmented: AugmentedBatch, half: HalfEdges) -> Tensor:
        """(B, H, priors): 1 where the true shape obeys a local prior exactly."""
        terms = local_terms(half, [half.mask * 1.0] * len(LOCAL_PRIORS))
        problem = Problem.build(augmented.clean, terms, self.backend, np.float64)
        measures = problem.measure(problem.state_at(self.backend.put(augmented.z)))
        return torch.stack([m.residuals.abs().amax(0) < TRUE_RESIDUAL for m in measures], dim=2).double()


def _depth_loss(belief: Belief, z: Tensor, mask: Tensor) -> Tensor:
    """The logarithm of depth error, as sets are judged by their median, plus the belief's likelihood."""
    error, counts = (belief.mean - z) * mask, mask.sum(1)
    root, _ = torch.linalg.cholesky_ex(belief.widened(LEAST_VARIANCE).covariance)
    distance = torch.linalg.solve_triangular(root, error[..., None], upper=False).square().sum((1, 2))
    volume = (root.diagonal(dim1=1, dim2=2).log() * mask).sum(1)
    negative_log_likelihood = (
        volume + (TAIL_DEGREES + counts) / 2 * torch.log1p(distance / TAIL_DEGREES)
    ) / counts
    relative = ((error.square().sum(1) + 1e-9) / z.square().sum(1)).sqrt()
    return (
        negative_log_likelihood
        + LOG_ERROR_WEIGHT * torch.log(relative + LOG_ERROR_FLOOR)
        + relative.clamp(max=LARGEST_ERROR)
    ).mean()
