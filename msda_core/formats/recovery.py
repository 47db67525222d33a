"""What a model makes of one drawing, and its JSON form."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .drawing import Floats

FORMAT = "msda-recovery/1"


@dataclass(frozen=True)
class Provenance:
    """What it takes to get the same result again."""

    model: str
    seed: int
    supervised: bool
    weights_hash: str | None
    version: str


@dataclass(frozen=True)
class MirrorPlane:
    """`plane` is (nx, ny, nz, offset): n · p = offset. A vertex on the plane is paired with itself."""

    plane: list[float]
    pairs: list[list[int]]


@dataclass(frozen=True)
class Structure:
    """What a model found besides depth, in the frame of `Recovery.points`.

    Indices from n on, in `hidden_edges`, count through `hidden_vertices`.
    """

    priors: list[str] = field(default_factory=list)
    mirror_planes: list[MirrorPlane] = field(default_factory=list)
    faces: list[list[int]] = field(default_factory=list)
    hidden_vertices: list[list[float]] = field(default_factory=list)
    hidden_edges: list[list[int]] = field(default_factory=list)


@dataclass(frozen=True, eq=False)
class Recovery:
    """Depths `z` (n,) with mean 0, and the view-frame `points` (n, 3) that they give.

    `sda` is None where no two edges meet. `ambiguity` says why the drawing cannot fix its depth, if so.
    """

    id: str | None
    provenance: Provenance
    projection: str
    z: Floats
    points: Floats
    sda: float | None
    uncertainty: float | None = None
    ambiguity: str | None = None
    structure: Structure | None = None

    def to_json(self) -> dict[str, Any]:
        record = _header(self.id, self.provenance, "ok") | {
            "projection": self.projection,
            "z": self.z.tolist(),
            "points": self.points.tolist(),
            "sda": self.sda,
        }
        if self.uncertainty is not None:
            record["uncertainty"] = self.uncertainty
        if self.ambiguity is not None:
            record["ambiguity"] = self.ambiguity
        if self.structure is not None:
            record |= vars(self.structure)
            record["mirror_planes"] = [vars(mirror) for mirror in self.structure.mirror_planes]
        return record


@dataclass(frozen=True)
class Failure:
    """A drawing that could not be recovered."""

    id: str | None
    provenance: Provenance
    message: str

    def to_json(self) -> dict[str, Any]:
        return _header(self.id, self.provenance, "error") | {"message": self.message}


def _header(name: str | None, provenance: Provenance, status: str) -> dict[str, Any]:
    fields: Mapping[str, Any] = vars(provenance)
    return {"format": FORMAT, "id": name, "status": status, **fields}
