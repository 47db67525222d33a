import csv
import io

import openpyxl
import pytest

from msda_core.behaviour.participants import exclude_guessers
from msda_core.behaviour.response_files import Layout
from msda_core.behaviour.response_folders import read_sittings
from msda_core.behaviour.tasks import TASKS
from msda_core.errors import MsdaError

HEADER = [
    "participant",
    "sitting_id",
    "started",
    "trial_count",
    "position",
    "block",
    "rotation",
    "angle",
    "answer",
    "response",
]


def rows_of(name, sitting, count=20, wrong=2, started="2027-01-01"):
    shared, answers = (name, sitting, started, 20), ["same", "different"]
    return [
        [*shared, n + 1, 1 + n // 10, f"Y{n % 4 // 2}", 18.25, answers[n % 2], answers[(n + (n < wrong)) % 2]]
        for n in range(count)
    ]


def text_of(rows, header=HEADER, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([header, *rows])
    return text.getvalue()


@pytest.fixture
def read(tmp_path):
    def write_and_read(files, layout=None, **options):
        for name, text in files.items():
            (tmp_path / name).write_text(text, encoding="utf-8", newline="")
        return read_sittings([tmp_path], layout or Layout(TASKS), **options)

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffsep=;\r\n" + text_of(rows_of("Zoë", "r1"), delimiter=";").replace("18.25", "18,25"),
        "My study\n\n"
        + text_of(rows_of("Zoë", "r1"), [name.upper() for name in HEADER], delimiter="\t")
        + "\t\t\n\n",
        text_of(rows_of("Zoë", "r1"), quoting=csv.QUOTE_ALL).replace("same", " Same"),
    ],
)
def test_files_that_went_through_excel_read_the_same(read, text):
    ((clean,), _), ((saved,), unreadable) = (
        read({"a.csv": text_of(rows_of("Zoë", "r1"))}),
        read({"a.csv": text}),
    )
    assert (saved.origin, saved.trials, unreadable) == (clean.origin, clean.trials, {})


def test_a_workbook_reads_the_same(read, tmp_path):
    book = openpyxl.Workbook()
    for row in [["Title"], HEADER, *rows_of("b", "r2")]:
        book.active.append(row)
    book.save(tmp_path / "b.xlsx")
    (first, second), _ = read({"a.csv": text_of(rows_of("a", "r1")), "~$b.xlsx": "a lock file"})
    assert first.trials == second.trials and len(first.trials) == 20


def test_unfinished_duplicate_and_guessing_participants_are_named(read, cli, tmp_path):
    files = {
        "fine.csv": text_of(rows_of("007", "r1", wrong=5)),
        "fine (1).csv": text_of(rows_of("007", "r1", count=9, wrong=5)),
        "again.csv": text_of(rows_of("7", "r2", started="2027-02-02")),
        "quit.csv": text_of(rows_of("quit", "r3"))[:-30],
        "guess.csv": text_of(rows_of("guess", "r4", wrong=6)),
        "edited.csv": text_of(rows_of("edited", "r5") + rows_of("edited", "r5", wrong=0)),
        "typo.csv": text_of(rows_of("typo", "r6")).replace("different", "maybe"),
    }
    sittings, unreadable = read(files)
    exclude_guessers(sittings, 0.5)
    assert {sitting.origin.participant: sitting.left_out for sitting in sittings} == {
        "007": "",
        "7": "duplicate of 007 (fine (1).csv)",
        "quit": "unfinished, with 19 of 20 trials",
        "guess": "not above chance",
        "edited": "its copies give different answers",
    }
    assert "line 2: the response is 'maybe'" in unreadable["typo.csv"]
    assert not next(s for s in read({}, keep_unfinished=True)[0] if s.origin.participant == "quit").left_out
    for _ in range(2):  # the first report's tables are no responses
        messages = cli("experiment", "analyze", tmp_path, "-o", tmp_path / "results", status=1).err
        assert len(messages.splitlines()) == 7 and "counted once" in messages
    assert "unfinished, with 19" in (tmp_path / "results/report.html").read_text()


@pytest.mark.parametrize(
    ("column", "first", "cause"),
    [("simulated", "", "is simulated"), ("experiment_id", "e1", "other stimuli")],
)
def test_mixtures_are_refused(read, column, first, cause):
    files = {
        f"{name}.csv": text_of([[*row, value] for row in rows_of(name, name)], [*HEADER, column])
        for name, value in (("a", first), ("b", "other"))
    }
    with pytest.raises(MsdaError, match=cause):
        read(files)


def test_psychopy_output_of_our_conditions_needs_no_options(read):
    header = [
        "answer",
        "block",
        "yes_key",
        "no_key",
        "ready.keys",
        "key_resp.keys",
        "participant",
        "sitting",
        "",
    ]
    trials = [("same", "y"), ("different", "['y']"), ("different", "n"), ("same", "None")]
    rows = [["", "", "", "", "space", "", "p", "001", ""]]
    rows += [[answer, "1", "y", "n", "", key, "p", "001", ""] for answer, key in trials]
    (sitting,), _ = read({"p.csv": text_of(rows, header)})
    assert [trial[:2] for trial in sitting.trials.values()] == [
        ("same", "same"),
        ("different", "same"),
        ("different", "different"),
        ("same", ""),
    ]


def test_a_real_psychopy_file_is_read_by_named_columns(shared, cli, tmp_path, read_csv):
    source = shared / "data/psychopy"
    assert "--column answer=" in cli("experiment", "analyze", source, "-o", tmp_path, status=2).err
    columns = ("--column", "participant=Pseudonym", "answer=direction", "block=cue")
    cli("experiment", "analyze", source, "-o", tmp_path, *columns, "--yes", "left", "f", "--no", "right", "j")
    trials = [row for row in read_csv(source / "dot_motion.csv") if row["main_blocks_loop.thisN"]]
    right = [
        row["dots_keyboard_response.keys"] == {"left": "f", "right": "j"}[row["direction"]] for row in trials
    ]
    (person,) = read_csv(tmp_path / "report-files/participants.csv")
    assert (person["participant"], int(person["trials"])) == ("VP1", len(trials))
    assert float(person["accuracy"]) == pytest.approx(sum(right) / len(right))
