"""Line drawings as Inkscape and Illustrator save them."""

import logging
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

import numpy as np
import svgelements

from ..array_types import Floats
from ..drawing import Drawing, ViewImages
from ..errors import DrawingError, MsdaError
from ..parsing import LARGEST_NUMBER
from ..tracing.strokes import drawn_by, figures, joining_distance

# These bound the time and memory that svgelements takes. Every clone counts.
MAX_ELEMENTS = 50_000
MAX_NESTING = 100
MAX_STROKES = 50_000
MAX_PATH_ITEMS = 6 * MAX_STROKES  # numbers and commands: a line of its own takes "M x y L x y"
PATH_ITEM = re.compile(r"[A-Za-z]|\d*\.\d+|\d+\.?")
BENT = 2e-3  # of its length: a curve that strays less from its chord is a line
MARKER = 8  # in joining distances: a smaller circle is a dot or a label's disc
CURVE_SAMPLES = np.linspace(0, 1, 65)  # enough to find where a curve bends or meets a vertex
NO_LENGTH = 1e-9  # the rounding that transforms leave between a stroke's two equal ends
FRAME_MARGIN = 0.02  # of a rectangle's shorter side: a shape may stick out of its frame by this much
UPRIGHT = 1e-3  # of that margin: a frame's sides lean by no more than rounding
MOST_NAMED = 4  # curves in one message, which has to fit a line


@dataclass(frozen=True, eq=False)
class SvgShape:
    """One SVG shape, in the file's user units, about the picture's centre and with y up."""

    name: str
    strokes: Floats  # (S, 2, 2)
    curve: Floats  # points along its curved parts
    width: float
    is_round: bool
    is_dashed: bool


def read_svg(path: Path, centre: Sequence[float] | None) -> Iterator[Drawing | DrawingError]:
    """`centre` is in the file's user units, and by default is that of the page."""
    outlines, origin = _outlines(path, centre)
    if (count := sum(len(outline.strokes) for outline in outlines)) > MAX_STROKES:
        raise MsdaError(f"it has {count:,} lines, and the limit is {MAX_STROKES:,}")
    outlines = _without_background(outlines)
    curved = [outline for outline in outlines if len(outline.curve)]
    strokes = np.concatenate([np.zeros((0, 2, 2)), *(outline.strokes for outline in outlines)])
    if not len(strokes):
        raise MsdaError("it has no straight lines" + (f", only {_curves(curved)}" if curved else ""))
    near = joining_distance(strokes, float(np.median([o.width for o in outlines if len(o.strokes)])))
    unmarked = [o for o in curved if not (o.is_round and np.ptp(o.curve, axis=0).max() < MARKER * near)]
    is_dashed = np.repeat([o.is_dashed for o in outlines], [len(o.strokes) for o in outlines])
    ignored = dict.fromkeys(curved)
    for vertices, edges in figures(strokes, near):
        # Without a curve that joins it, a figure would be another shape, so it is not recovered at all.
        joining = [o for o in unmarked if _touches(o.curve, vertices, near)]
        for outline in joining:
            ignored.pop(outline, None)
        if joining:
            yield DrawingError(f"only straight edges can be recovered, and it has {_curves(joining)}")
        else:
            dashed = edges[drawn_by(vertices[edges], strokes, is_dashed)] if is_dashed.any() else None
            images = ViewImages(file=str(path), pixels=origin + vertices * [1, -1])
            yield Drawing(vertices, edges, dashed_edges=dashed, images=images)
    if ignored:
        logging.getLogger(__name__).warning("%s: ignored %s", path, _curves(list(ignored)))


def _curves(outlines: list[SvgShape]) -> str:
    names = list(dict.fromkeys(outline.name for outline in outlines))
    count = "a curve" if len(outlines) == 1 else f"{len(outlines)} curves"
    return f"{count} ({', '.join(names[:MOST_NAMED])}{', ...' if len(names) > MOST_NAMED else ''})"


def _touches(curve: Floats, vertices: Floats, near: float) -> bool:
    reach = near + np.median(np.linalg.norm(np.diff(curve, axis=0), axis=1))
    if (curve.min(0) > vertices.max(0) + reach).any() or (curve.max(0) < vertices.min(0) - reach).any():
        return False
    return any(np.linalg.norm(curve - vertex, axis=1).min() < reach for vertex in vertices)


def _outlines(path: Path, centre: Sequence[float] | None) -> tuple[list[SvgShape], Floats]:
    """With their origin, in the file's own coordinates."""
    try:
        _check_size(path.read_bytes())
        page = svgelements.SVG.parse(str(path), on_error="raise")
        to_pixels = svgelements.Matrix(page.viewbox_transform)  # the library gives CSS pixels
        middle = (
            (page.width / 2, page.height / 2) if centre is None else svgelements.Point(*centre) * to_pixels
        )
        origin = np.array([*middle], dtype=float)
        shapes = [item for item in page.elements() if isinstance(item, svgelements.Shape) and _shows(item)]
        outlines = [_outline(shape, origin, to_pixels.a) for shape in shapes]
        return outlines, np.array([*(svgelements.Point(*middle) * ~to_pixels)], dtype=float)
    except ElementTree.ParseError as error:
        raise MsdaError(f"it is not valid XML ({error})") from None
    except (ValueError, TypeError, LookupError, AttributeError, ArithmeticError) as error:
        raise MsdaError(f"it has a path, transform or size that cannot be read ({error!r})") from None


def _check_size(content: bytes) -> None:
    """Clones of clones multiply, so they are counted before the library expands them."""
    too_many = MsdaError(f"it is over the limit of {MAX_ELEMENTS:,} elements, nested {MAX_NESTING} deep")
    if content.count(b"<") > 2 * MAX_ELEMENTS:  # an element has two tags at most
        raise too_many
    root = ElementTree.fromstring(content)
    if root.tag.rpartition("}")[2] != "svg":
        raise MsdaError("it is XML, but no SVG")
    named = {f"#{element.get('id')}": element for element in root.iter()}
    waiting, count, path_items = [(root, 1)], 0, 0
    while waiting:
        element, depth = waiting.pop()
        if (count := count + 1) > MAX_ELEMENTS or depth > MAX_NESTING:
            raise too_many
        items = PATH_ITEM.finditer(element.get("d") or element.get("points") or "")
        if (path_items := path_items + sum(1 for _ in islice(items, MAX_PATH_ITEMS + 1))) > MAX_PATH_ITEMS:
            raise MsdaError(f"its paths are over the limit of {MAX_PATH_ITEMS:,} numbers and commands")
        links = [value for key, value in element.items() if key.endswith("href") and value in named]
        waiting += [(child, depth + 1) for child in (*element, *(named[link] for link in links))]


def _shows(shape: Any) -> bool:
    values = shape.values
    if values.get("visibility") in ("hidden", "collapse") or str(values.get("opacity")) in ("0", "0.0"):
        return False
    paints = (shape.stroke, shape.fill)
    return any(paint is not None and paint.value is not None and paint.alpha for paint in paints)


def _outline(shape: Any, centre: Floats, pixels_per_unit: float) -> SvgShape:
    strokes, curve = [], []
    for segment in abs(svgelements.Path(shape)).segments():
        if isinstance(segment, svgelements.Move) or segment.start is None:
            continue
        ends = np.array([[*segment.start], [*segment.end]], dtype=float)
        if not isinstance(segment, svgelements.Linear):
            points = np.array(segment.npoint(CURVE_SAMPLES), dtype=float)
            chord, offsets = ends[1] - ends[0], points - ends[0]
            if np.abs(offsets @ [-chord[1], chord[0]]).max() >= BENT * (chord @ chord) and offsets.any():
                curve += list(points)
                continue
        if not np.allclose(ends[0], ends[1], rtol=NO_LENGTH, atol=NO_LENGTH):
            strokes.append(ends)
    placed = [
        (np.reshape(points, (-1, 2)) - centre) * [1, -1] / pixels_per_unit for points in (strokes, curve)
    ]
    if not all((np.abs(points) < LARGEST_NUMBER).all() for points in placed):
        raise ValueError("a coordinate is no usable number")
    kind = shape.values.get("tag", "shape")
    stroked = shape.stroke is not None and shape.stroke.value is not None
    return SvgShape(
        f"{kind} {shape.id!r}" if shape.id else kind,
        placed[0].reshape(-1, 2, 2),
        placed[1],
        float(shape.implicit_stroke_width) / pixels_per_unit if stroked else 0.0,
        isinstance(shape, svgelements.Circle | svgelements.Ellipse),
        _has_gaps(shape.values.get("stroke-dasharray", "none")),
    )


def _has_gaps(dashes: str) -> bool:
    """In a dash pattern every second length is a gap, and an odd list of lengths is repeated."""
    return any(float(length) for length in (re.findall(r"\d*\.?\d+", dashes) * 2)[1::2])


def _without_background(outlines: list[SvgShape]) -> list[SvgShape]:
    """A background or a frame is an upright rectangle that holds other shapes and shares no corner."""
    drawn = [outline for outline in outlines if len(outline.strokes) or len(outline.curve)]
    points = [np.concatenate([outline.strokes.reshape(-1, 2), outline.curve]) for outline in drawn]
    low, high = (np.reshape([end(own, axis=0) for own in points], (-1, 2)) for end in (np.min, np.max))
    kept = []
    for index, outline in enumerate(drawn):
        margin = FRAME_MARGIN * (high[index] - low[index]).min()
        steps = np.diff(outline.strokes, axis=1)[:, 0]
        if len(steps) == 4 and (np.abs(steps).min(1) < UPRIGHT * margin).all():
            within = ((low >= low[index] - margin) & (high <= high[index] + margin)).all(1)
            twin = ((low <= low[index] + margin) & (high >= high[index] - margin)).all(1)
            if (within & ~twin).any():
                others = np.concatenate([points[other] for other in np.flatnonzero(~twin)])
                if np.abs(others[:, None] - points[index]).max(2).min() > margin:
                    continue
        kept.append(outline)
    return kept
