"""The trials in one response file, whether our page, the simulation or PsychoPy wrote it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from ..errors import MsdaError
from ..io.sheets import Sheet, plain_cell, read_sheet
from ..options import DEFAULT_TASK
from ..settings import by_known_names, known_name
from ..versions import RESPONSES_FORMAT, check_format
from .sittings import Origin, Response
from .stimuli import ONE_BLOCK
from .task import Task

COLUMN_ROLES = ["participant", "session", "answer", "response", "block", "rotation", "angle", "trial_id"]
# How PsychoPy, jsPsych, R, pandas, Excel and people write that there is no value, in `_plain_value` form.
NO_VALUE = {"", "none", "null", "undefined", "na", "n/a", "#n/a", "nan"}
NO_RESPONSE = NO_VALUE | {"timeout", "time_out", "timed_out", "missed", "no_response", "noresponse"}
FULL_TURN = 360


@dataclass(frozen=True)
class Layout:
    """How to read response files.

    Ours name their task, which is one of `tasks`, and other files are of `task`. `columns` names the column
    for any of `COLUMN_ROLES`. `yes` and `no` list the values that mean the task's first and second answer.
    """

    tasks: Mapping[str, Task]
    task: str = DEFAULT_TASK
    columns: Mapping[str, str] = field(default_factory=dict)
    yes: Sequence[str] = ()
    no: Sequence[str] = ()

    def __post_init__(self) -> None:
        object.__setattr__(
            self, "columns", by_known_names(self.columns, COLUMN_ROLES, "the role of a column")
        )
        if bool(self.yes) != bool(self.no) or {*map(_plain_value, self.yes)} & {*map(_plain_value, self.no)}:
            raise MsdaError("--yes and --no go together, and must list different values")

    def column(self, role: str) -> str:
        return plain_cell(self.columns.get(role, role))

    def is_empty(self, cell: str) -> bool:
        """A word such as "none" is a value if the user lists it as an answer."""
        value = _plain_value(cell)
        return value in NO_VALUE and not (value and value in map(_plain_value, (*self.yes, *self.no)))


def read_responses(path: Path, layout: Layout) -> Iterator[tuple[Origin, str, Response | None]]:
    """Each trial with its place in its sitting, if known. A practice trial has no `Response`."""
    sheet = read_sheet(path, layout.column("answer"))
    for role, name in layout.columns.items():
        if plain_cell(name) not in sheet.columns:
            raise MsdaError(f"it has no column {name!r} for the {role}")
    names = {role: layout.column(role) for role in COLUMN_ROLES if layout.column(role) in sheet.columns}
    names["response"] = names.get("response") or _key_column(sheet, names["answer"])
    loops = [name for name in sheet.columns if re.search(r"practice.*[._]this_?n$", name)]
    for number, row in sheet.rows:
        cells = {role: row.get(name, "") for role, name in names.items()}
        if layout.is_empty(cells["answer"]) or names["response"] not in row:
            continue  # PsychoPy's instruction screens, or a last line that was cut short
        practice = plain_cell(row.get("phase", "")) == "practice"
        practice |= any(_plain_value(row.get(name, "")) not in NO_VALUE for name in loops)
        practice |= "trial_id" in layout.columns and _plain_value(cells["trial_id"]) in NO_VALUE
        try:
            origin = _origin(row, cells.get("participant") or path.stem, cells.get("session", ""), layout)
            task = layout.tasks[origin.task]
            yield origin, row.get("position", ""), None if practice else _response(row, cells, task, layout)
        except MsdaError as error:
            raise MsdaError(f"line {number}: {error}") from None


def _key_column(sheet: Sheet, answer: str) -> str:
    """PsychoPy names it after a keyboard component. The task's is the one that is filled in most trials."""
    keyboards = [name for name in sheet.columns if name.endswith(".keys")]
    filled = {
        name: sum(bool(row.get(answer) and row.get(name)) for _, row in sheet.rows) for name in keyboards
    }
    likely = [name for name, count in filled.items() if 2 * count > max(filled.values())]
    # It also repeats the column under the name of the loop, as in trials.key_resp.keys.
    likely = [name for name in likely if not any(name.endswith(f".{other}") for other in likely)]
    if len(likely) != 1:
        among = f", one of {', '.join(likely)}," if likely else ""
        raise MsdaError(f"name the column with the responses{among} by --column response=NAME")
    return likely[0]


def _origin(row: Mapping[str, str], participant: str, session: str, layout: Layout) -> Origin:
    task = layout.task
    if row.get("format", "").casefold().startswith("msda-"):  # another program's columns may mean anything
        check_format(row["format"], RESPONSES_FORMAT)
        task = row.get("task") or DEFAULT_TASK
    count = _label(row.get("trial_count") or "0")
    if not count.isdecimal():
        raise MsdaError(f"trial_count is {count!r}, which is no whole number")
    sitting, experiment, stimuli = (
        row.get(f"{key}_id", "").casefold() for key in ("sitting", "experiment", "stimuli")
    )
    started = row.get("started") or row.get("date", "")
    return Origin(
        known_name(task, layout.tasks, "task"),
        _label(participant),
        sitting,
        started,
        row.get("simulated", ""),
        experiment,
        stimuli,
        int(count),
        re.sub(r"^0+(?=\d)", "", _label(session).casefold()),  # Excel turns 001 into 1
    )


def _response(row: Mapping[str, str], cells: Mapping[str, str], task: Task, layout: Layout) -> Response:
    meanings = _meanings(row, task, layout)

    def meaning(role: str) -> str:
        if (value := _plain_value(cells[role])) in meanings:
            return meanings[value]
        if role == "response" and value in NO_RESPONSE:
            return ""
        advice = "list the values that mean each by --yes and --no"
        advice += ", and leave the cell empty where no key was pressed" * (role == "response")
        raise MsdaError(f"the {role} is {cells[role]!r}: {advice}")

    if empty := [role for role in ("block", "rotation") if cells.get(role) == ""]:
        raise MsdaError(f"the trial has no {empty[0]}")
    return Response(
        meaning("answer"),
        meaning("response"),
        _label(cells.get("block", ONE_BLOCK)),
        _label(cells.get("rotation", ONE_BLOCK)),
        _angle(cells.get("angle", "")),
        _label(cells.get("trial_id", "")),
        tuple(row.get(f"{name}_view", "") for name in task.view_names),
        _plain_value(row.get("interrupted", "")) in ("1", "true"),
        _plain_value(row.get("image_fits", "")) in ("0", "false"),
    )


def _meanings(row: Mapping[str, str], task: Task, layout: Layout) -> dict[str, str]:
    """The answer that each value stands for: its own name, a synonym, and its key or the user's values."""
    keys = [[row.get(name) or getattr(task.settings_class, name)] for name in task.answer_keys.values()]
    listed = zip(task.answer_keys, (layout.yes, layout.no) if layout.yes else keys, strict=False)
    given = {_plain_value(value): answer for answer, values in listed for value in values}
    return {answer: answer for answer in task.answer_keys} | dict(task.synonyms) | given


def _plain_value(cell: str) -> str:
    """PsychoPy may write a key as a list of one. A key such as [ or - stands for itself."""
    listed = re.fullmatch(r"\[(['\"]?)(.*)\1\]", cell)
    value = _label(listed[2] if listed else cell)
    return value.casefold() if len(value) == 1 or value.startswith("-") else plain_cell(value)


def _label(text: str) -> str:
    """Spreadsheets may write 3 as 3.0."""
    return re.sub(r"^(-?\d+)[.,]0{1,2}$", r"\1", " ".join(text.split()))


def _angle(text: str) -> float | None:
    if _plain_value(text) in NO_VALUE:
        return None
    with suppress(ValueError):
        if abs(angle := float(text.replace(",", "."))) <= FULL_TURN:
            return angle
    raise MsdaError(f"the angle is {text!r}, which is no number of degrees")
