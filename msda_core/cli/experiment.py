"""Build the same/different experiment for people, simulate it, or analyze its responses."""

import json
import sys
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..errors import MsdaError
from ..options import DEFAULT_MODEL, MODELS
from .arguments import MODEL_HELP
from .output import table
from .report import add_destination, add_noise, add_pairing, add_seed

if TYPE_CHECKING:
    from ..behaviour.design import Design

MOST_PARTICIPANTS, MOST_SIMULATED_TRIALS = 2000, 2_000_000


def add_arguments(parser: ArgumentParser) -> None:
    steps = parser.add_subparsers(required=True, metavar="STEP")
    for step, add in (
        (build, _build_arguments),
        (simulate, _simulate_arguments),
        (analyze, _analyze_arguments),
    ):
        own = steps.add_parser(step.__name__, help=step.__doc__, description=step.__doc__)
        own.set_defaults(step=step)
        add(own)


def run(options: Namespace) -> int:
    return options.step(options)


def _design_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("export", type=Path, metavar="EXPORT", help="an export folder")
    add_destination(parser, "the folder to write", required=True, metavar="DIR")
    parser.add_argument("--settings", type=Path, metavar="FILE", help="TOML, like a build's settings.toml")
    add_pairing(parser)
    parser.add_argument("--repeats", type=int, help="same trials for each object, and as many different (8)")
    add_seed(parser, default=None)


def _build_arguments(parser: ArgumentParser) -> None:
    _design_arguments(parser)
    parser.add_argument("--stimulus-ms", type=int, help="how long each object shows (4000)")
    parser.add_argument("--blank-ms", type=int, help="the blank before each object (1000)")
    parser.add_argument("--yes-key", help="for the same object (f)")
    parser.add_argument("--no-key", help="for a different one (j)")
    parser.add_argument("--practice", type=int, help="how many practice trials (4)")


def _simulate_arguments(parser: ArgumentParser) -> None:
    _design_arguments(parser)
    count = _within(int, 1, MOST_PARTICIPANTS)
    parser.add_argument("--participants", type=count, default=20, metavar="N", help="default: 20")
    source = parser.add_mutually_exclusive_group()
    source.add_argument("--model", help=f"the simulated observer's: {MODEL_HELP}")
    source.add_argument("--effects", metavar="table1|FILE", help="stated logits in place of the observer")
    add_noise(parser)
    parser.add_argument(
        "--participant-sd", type=_within(float, 0, 10), default=0.3, help="of their logits (default: 0.3)"
    )
    parser.add_argument(
        "--power", type=count, nargs="+", metavar="N", help="sample sizes to test (default: --participants)"
    )
    parser.add_argument(
        "--runs", type=_within(int, 0, 100_000), default=200, help="experiments for each size; 0 skips (200)"
    )


def _analyze_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("responses", nargs="+", type=Path, metavar="RESPONSES", help="a folder, or files")
    add_destination(parser, "the folder to write", required=True, metavar="DIR")
    parser.add_argument("--export", type=Path, help="the stimuli, to compare people with models and controls")
    parser.add_argument(
        "--model",
        action="append",
        help=f"a model or weights file; can be repeated (default: {', '.join(MODELS)})",
    )
    parser.add_argument(
        "--column",
        nargs="+",
        action="extend",
        default=[],
        metavar="ROLE=NAME",
        help="your name for a column: participant, answer, response, block, rotation, angle or trial_id",
    )
    parser.add_argument(
        "--yes", nargs="+", default=[], metavar="VALUE", help="answers and keys that mean same"
    )
    parser.add_argument("--no", nargs="+", default=[], metavar="VALUE", help="and those that mean different")
    parser.add_argument("--keep-unfinished", action="store_true", help="analyse unfinished sittings too")
    parser.add_argument("--keep-guessers", action="store_true", help="exclude nobody for low accuracy")
    add_noise(parser)
    add_seed(parser)


def _within(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def number(text: str) -> float:
        if not low <= kind(text) <= high:
            raise ArgumentTypeError(f"must be {low:,} to {high:,}, not {text}")
        return kind(text)

    return number


def _design(options: Namespace) -> "Design":
    from ..behaviour.design import Design
    from ..behaviour.settings import Settings, load_settings

    changes = {name: value for name, value in vars(options).items() if name in Settings.__annotations__}
    design = Design.of(options.export, load_settings(options.settings, changes))
    if design.settings.pair == "block" and design.stimuli.foil_of:
        _say(f"Its {len(design.stimuli.foil_of)} foils are left out. --pair foil uses them.")
    return design


def build(options: Namespace) -> int:
    """Turn an export with images into a jsPsych experiment, a JATOS archive and PsychoPy conditions."""
    from ..behaviour.building import INDEX, SETTINGS, experiment_files
    from ..io.destination import Destination

    destination = Destination(options.out, ".experiment.json", INDEX, options.overwrite)
    design = _design(options)
    files = experiment_files(options.export, design)
    if options.settings and options.settings.resolve() == (options.out / SETTINGS).resolve():
        files[SETTINGS] = options.settings.read_bytes()
    destination.write(files)
    (options.out / "responses").mkdir(exist_ok=True)
    trials, blocks = len(design.trials), len({row["block"] for row in design.rows()})
    minutes = trials * (2 * (design.settings.blank_ms + design.settings.stimulus_ms) + 1000) / 60_000
    size = f"{trials:,} trials in {blocks} block{'s' * (blocks > 1)}, about {minutes:.0f} minutes"
    _say(f"Wrote {options.out / INDEX}: {size}")
    return 0


def simulate(options: Namespace) -> int:
    """Write simulated participants' response files, and estimate power."""
    from ..behaviour import simulating
    from ..behaviour.design import STIMULI
    from ..behaviour.observer import NOISE
    from ..io.destination import Destination

    destination = Destination(options.out, ".simulation.json", STIMULI, options.overwrite)
    design, sizes = _design(options), options.power or [options.participants]
    if max(options.participants, *sizes) * len(design.trials) > MOST_SIMULATED_TRIALS:
        raise MsdaError(f"participants times trials may be at most {MOST_SIMULATED_TRIALS:,}")
    seed, spread = design.settings.seed, options.participant_sd
    if options.effects:
        population = simulating.stated_population(design, options.effects, spread)
    else:
        model, noise = options.model or DEFAULT_MODEL, options.noise or NOISE
        population = simulating.observer_population(design, model, noise, spread, seed)
    files = simulating.response_files(population, options.participants, seed) | design.stimuli_file()
    rows = [
        row
        for size in sizes
        if options.runs
        for row in simulating.power(population, size, options.runs, seed)
    ]
    if rows:
        record = {
            "format": "msda-power/1",
            "simulated": population.name,
            "participant_sd": spread,
            "runs": options.runs,
        }
        files["power.json"] = json.dumps(record | {"rows": rows}, indent=1).encode()
    destination.write(files)
    _print(rows)
    _say(f"Wrote {options.participants} simulated participants to {options.out}")
    return 0


def analyze(options: Namespace) -> int:
    """Give the paper's analysis of a folder of response files, as a report."""
    from ..behaviour import analysis, comparison
    from ..behaviour.observer import NOISE
    from ..behaviour.responses import Layout
    from ..behaviour.sittings import read_sittings
    from ..behaviour.statistics import Pooled, exclude_guessers
    from ..report.document import REPORT, Document, ReportFile

    if malformed := [text for text in options.column if "=" not in text]:
        raise MsdaError(f"--column takes ROLE=NAME, such as response=key_resp.keys, not {malformed[0]!r}")
    file = ReportFile(options.out / REPORT, options.overwrite)
    layout = Layout(dict(text.split("=", 1) for text in options.column), options.yes, options.no)
    sittings, unreadable = read_sittings(options.responses, layout, options.keep_unfinished)
    stimuli = comparison.find_stimuli(options.export, options.responses, sittings)
    if not options.keep_guessers:
        exclude_guessers(sittings)
    for note in analysis.notes(sittings, unreadable):
        _say(f"msda_core: {note}")
    sections = [analysis.participants_section(sittings, unreadable, not options.keep_guessers)]
    if used := [sitting for sitting in sittings if not sitting.left_out]:
        pooled, models = Pooled.of(used), options.model or list(MODELS)
        sections += [analysis.performance_section(pooled), analysis.model_section(pooled)]
        sections += comparison.comparison_sections(
            pooled, stimuli, models, options.noise or NOISE, options.seed
        )
    else:
        _say("msda_core: nobody is left to analyse. --keep-guessers and --keep-unfinished keep more")
    stamp = "Simulated participants" if sittings[0].origin.simulated else ""
    who = "simulated participant" if stamp else "participant"
    document = Document(f"Same or different: {len(used)} {who}{'s' * (len(used) != 1)}", sections, stamp)
    file.write(document)
    print(document.title)
    _print(document.table("by-block"))
    _say(f"Wrote {file.path}")
    return int(bool(unreadable))


def _print(rows: Sequence[Any]) -> None:
    if rows:
        print(table(list(rows[0]), ([None if v != v else v for v in row.values()] for row in rows)), end="")


def _say(text: str) -> None:
    print(text, file=sys.stderr)
