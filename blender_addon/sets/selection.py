"""Whether an object is fit for its set."""

from msda_core.geometry.validity import faintest_crease, has_planar_faces, shortest_edge

from ..presets.schema import MEASURES, Select
from .stimulus import Stimulus


def rejection(stimulus: Stimulus, select: Select, measures: tuple[str, ...] = MEASURES) -> str | None:
    """The first check that it fails, with the quick ones first."""
    solid = stimulus.solid
    if "vertices" in measures and (fault := _out_of_range(stimulus, select, "vertices")):
        return fault
    if stimulus.fault:
        return stimulus.fault
    if shortest_edge(solid) < select.min_edge:
        return f"an edge shorter than select.min_edge, {select.min_edge:g}"
    if select.planar and not has_planar_faces(solid):
        return "a face that is not planar"
    if faintest_crease(solid) < select.min_crease:
        return f"a crease fainter than select.min_crease, {select.min_crease:g}°"
    faults = (_out_of_range(stimulus, select, name) for name in ("mirror_planes", *measures))
    return next(filter(None, faults), None)


def _out_of_range(stimulus: Stimulus, select: Select, name: str) -> str | None:
    if (wanted := getattr(select, name)) is None:
        return None
    value, (low, high) = stimulus.measure(name), wanted
    if value < low:
        return f"{name} below {low:g}"
    return f"{name} above {high:g}" if value > high else None
