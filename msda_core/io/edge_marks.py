"""Which rows of a table of edges are edges. It may list other pairs too, and mark them in a column."""

from collections.abc import Mapping, Sequence

from ..errors import DrawingError

YES, NO = frozenset(("1", "true", "yes", "y")), frozenset(("0", "false", "no", "n"))
# These titles say that 1 is an edge, but they also head columns of strengths or labels.
STRENGTH_TITLES = ("weight", "weights")
EDGE_TITLES = (
    *STRENGTH_TITLES, "connection", "connections", "connectivity", "edge", "link", "linked", "joined",
    "adjacent", "adjacency", "present", "exists",
)  # fmt: skip
MOST_ALL_JOINED = 4  # vertices: a tetrahedron is the largest ordinary solid with an edge for every pair


def marked_edges(pairs: Sequence[frozenset[str]], columns: Mapping[tuple[int, str], list[str]]) -> list[bool]:
    """For each row, whether it is an edge. `columns` has its other cells, by their place and title.

    A 0/1 column under any other title is refused, since 1 could as well mean hidden or convex.
    """
    count = len(frozenset[str]().union(*pairs))
    every_pair = count > MOST_ALL_JOINED and len(set(pairs)) >= count * (count - 1) // 2
    telling, doubtful = [], []
    for (place, title), marks in columns.items():
        kinds = set(marks)
        if len(kinds) == len(marks) and title not in STRENGTH_TITLES and (kinds - YES - NO or not title):
            continue  # it labels or numbers the rows
        if title in EDGE_TITLES and kinds <= YES | NO:
            if kinds & NO:
                telling.append((place, title, [mark in YES for mark in marks]))
        elif (
            (kinds <= YES | NO | {""} and kinds & YES and kinds - YES)
            or (title in EDGE_TITLES and kinds & NO)
            or (every_pair and 1 < len(kinds) < len(marks))
        ):
            doubtful.append((place, title))
    doubtful += [(place, title) for place, title, edges in telling if edges != telling[0][2]]
    if doubtful:
        place, title = doubtful[0]
        raise DrawingError(
            f"column {place + 1} ({title or 'no title'}) may say which pairs are edges. If it does, "
            "give it the title Value and a 1 or 0 in every row. If it does not, delete it"
        )
    return telling[0][2] if telling else [True] * len(pairs)
