"""The trials in one response file, whether our page, the simulation or PsychoPy wrote it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from ..errors import MsdaError
from ..io.sheets import Sheet, plain, read_sheet
from .design import DIFFERENT, RESPONSES_FORMAT, SAME
from .settings import Settings, refuse_unknown
from .stimuli import ONE_BLOCK

ROLES = ["participant", "answer", "response", "block", "rotation", "angle", "trial_id"]
NO_RESPONSE = ("", "none", "[]")


class Response(NamedTuple):
    same: bool
    yes: bool | None  # None if no key was pressed
    block: str
    rotation: str
    angle: float | None
    trial_id: str
    views: tuple[str, str]
    interrupted: bool


class Origin(NamedTuple):
    """What all trials of one sitting share. Fields are empty where a file does not tell."""

    participant: str
    sitting_id: str
    started: str
    simulated: str
    experiment_id: str
    stimuli_id: str
    trial_count: int


@dataclass(frozen=True)
class Layout:
    """`columns` names the column for any of `ROLES`. `yes` and `no` list the values that mean each."""

    columns: Mapping[str, str] = field(default_factory=dict)
    yes: Sequence[str] = ()
    no: Sequence[str] = ()

    def __post_init__(self) -> None:
        refuse_unknown(self.columns, ROLES, "role for --column")
        if bool(self.yes) != bool(self.no) or set(map(plain, self.yes)) & set(map(plain, self.no)):
            raise MsdaError("--yes and --no go together, and must list different values")

    def column(self, role: str) -> str:
        return plain(self.columns.get(role, role))


def read_responses(path: Path, layout: Layout) -> Iterator[tuple[Origin, str, Response | None]]:
    """Each trial with its place in its sitting, if known. A practice trial has no `Response`."""
    sheet = read_sheet(path, layout.column("answer"))
    for role, name in layout.columns.items():
        if plain(name) not in sheet.columns:
            raise MsdaError(f"it has no column {name!r} for the {role}")
    names = {role: layout.column(role) for role in ROLES if layout.column(role) in sheet.columns}
    names["response"] = names.get("response") or _key_column(sheet, names["answer"])
    loops = [name for name in sheet.columns if re.search(r"practice.*[._]this_?n$", name)]
    for number, row in sheet.rows:
        cells = {role: row.get(name, "") for role, name in names.items()}
        if not cells["answer"] or names["response"] not in row:
            continue  # PsychoPy's instruction screens, or a last line that was cut short
        practice = plain(row.get("phase", "")) == "practice" or any(row.get(name) for name in loops)
        practice |= "trial_id" in layout.columns and not cells["trial_id"]
        try:
            origin = _origin(row, cells.get("participant") or path.stem)
            yield origin, row.get("position", ""), None if practice else _response(row, cells, layout)
        except MsdaError as error:
            raise MsdaError(f"line {number}: {error}") from None


def _key_column(sheet: Sheet, answer: str) -> str:
    """PsychoPy names it after a keyboard component. The task's is the one that is filled in most trials."""
    keyboards = [name for name in sheet.columns if name.endswith(".keys")]
    filled = {
        name: sum(bool(row.get(answer) and row.get(name)) for _, row in sheet.rows) for name in keyboards
    }
    likely = [name for name, count in filled.items() if 2 * count > max(filled.values())]
    if len(likely) != 1:
        among = f", one of {', '.join(likely)}," if likely else ""
        raise MsdaError(f"name the column with the responses{among} by --column response=NAME")
    return likely[0]


def _origin(row: Mapping[str, str], participant: str) -> Origin:
    version = row.get("format", "").casefold()
    if version.startswith("msda-") and version != RESPONSES_FORMAT:
        raise MsdaError(f"its format is {version!r}, and this version reads {RESPONSES_FORMAT!r}")
    count = _label(row.get("trial_count") or "0")
    if not count.isdecimal():
        raise MsdaError(f"trial_count is {count!r}, which is no whole number")
    sitting, experiment, stimuli = (
        row.get(f"{key}_id", "").casefold() for key in ("sitting", "experiment", "stimuli")
    )
    started = row.get("started") or row.get("date", "")
    return Origin(
        _label(participant), sitting, started, row.get("simulated", ""), experiment, stimuli, int(count)
    )


def _response(row: Mapping[str, str], cells: Mapping[str, str], layout: Layout) -> Response:
    yes = layout.yes or [row.get("yes_key") or Settings.yes_key]
    no = layout.no or [row.get("no_key") or Settings.no_key]

    def means_same(role: str) -> bool:
        value = plain(_label(cells[role].strip("[]'")))  # PsychoPy may write a list of one key
        if value in map(plain, yes) or value in map(plain, no):
            return value in map(plain, yes)
        if value not in (SAME, DIFFERENT, "yes", "no"):
            raise MsdaError(
                f"the {role} is {cells[role]!r}: list the values that mean each by --yes and --no"
            )
        return value in (SAME, "yes")

    if empty := [role for role in ("block", "rotation") if cells.get(role) == ""]:
        raise MsdaError(f"the trial has no {empty[0]}")
    return Response(
        means_same("answer"),
        None if cells["response"].casefold() in NO_RESPONSE else means_same("response"),
        _label(cells.get("block", ONE_BLOCK)),
        _label(cells.get("rotation", ONE_BLOCK)),
        _angle(cells["angle"]) if cells.get("angle") else None,
        _label(cells.get("trial_id", "")),
        (row.get("first_view", ""), row.get("second_view", "")),
        _label(row.get("interrupted", "")) == "1",
    )


def _label(text: str) -> str:
    """Spreadsheets may write 3 as 3.0."""
    return re.sub(r"^(\d+)[.,]0{1,2}$", r"\1", " ".join(text.split()))


def _angle(text: str) -> float:
    with suppress(ValueError):
        if abs(angle := float(text.replace(",", "."))) <= 360:
            return angle
    raise MsdaError(f"the angle is {text!r}, which is no number of degrees")
