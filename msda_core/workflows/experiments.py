"""Experiments with people: built for the browser, or simulated."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from ..behaviour.building import INDEX, SETTINGS, experiment_files
from ..behaviour.design import STIMULI, Design
from ..behaviour.observers import Observer, ShapeObserver
from ..behaviour.settings_files import load_settings, settings_toml, updated_own_settings
from ..behaviour.simulating import estimate_power, observer_population, simulated_files, stated_population
from ..errors import MsdaError, errors_at
from ..io.destination import Destination
from ..io.files import PathName, replacing
from ..io.toml import read_toml
from ..models.loading import ModelChoice
from ..options import DEFAULT_MODEL, DEFAULT_NOISE, as_list
from ..paper.published import published
from ..scoring.runs import run_models
from ..settings import check_within
from ..versions import POWER_FORMAT

MOST_PARTICIPANTS, MOST_SIMULATED_TRIALS, MOST_POWER_RUNS = 2000, 2_000_000, 100_000
TABLE_1 = "table1"


def build_experiment(
    export: PathName,
    out: PathName,
    *,
    settings: PathName | None = None,
    overwrite: bool = False,
    **changes: Any,
) -> Design:
    """Build a jsPsych page, a JATOS archive and PsychoPy conditions, as `msda_core experiment build` does.

    Parameters
    ----------
    export : str or path
        An export folder with images.
    out : str or path
        The folder to write.
    settings : str or path, optional
        A TOML file, such as the settings.toml of an earlier build.
    overwrite : bool, default False
        As for `make_report`.
    **changes
        The `task`, and any of its settings, such as ``repeats=4``. These override the file. If that
        is the settings.toml in `out`, they are written into it.

    Returns
    -------
    Design
        Its `settings`, its `id`, and its `rows()`, with one for each test trial.

    Examples
    --------
    >>> design = msda_core.build_experiment("shapes", "experiment", repeats=3, stimulus_ms=500)
    >>> len(design.rows()), design.rows()[0]["answer"]
    (36, 'same')
    """
    folder = Path(out)
    destination = Destination(folder, ".experiment.json", INDEX, overwrite)
    design = _design(export, settings, changes)
    path = folder / SETTINGS
    is_source = settings is not None and path.is_file() and path.samefile(settings)
    own = updated_own_settings(path, design, changes, is_source=is_source, overwrite=overwrite)
    files = experiment_files(Path(export), design, folder)
    # The user's own file changes only once the page has, so that a refused build leaves the two in agreement.
    files[SETTINGS] = (
        settings_toml(design.task, design.settings).encode() if own is None else path.read_bytes()
    )
    destination.write(files)
    if own is not None and own != files[SETTINGS]:
        with replacing(path) as scratch:
            scratch.write_bytes(own)
    (folder / "responses").mkdir(exist_ok=True)
    return design


def simulate_experiment(
    export: PathName,
    out: PathName,
    *,
    participants: int = 20,
    model: ModelChoice | Observer | None = None,
    effects: PathName | None = None,
    noise: float = DEFAULT_NOISE,
    participant_sd: float = 0.3,
    power: Sequence[int] = (),
    runs: int = 200,
    settings: PathName | None = None,
    overwrite: bool = False,
    **changes: Any,
) -> list[dict[str, Any]]:
    """Write simulated participants' responses and estimate power, as `msda_core experiment simulate` does.

    Parameters
    ----------
    export, out, settings, overwrite, **changes
        As for `build_experiment`. The export needs no images, and the setting `seed` seeds the simulation.
    participants : int, default 20
        How many response files to write.
    model : str, path, Model or Observer, optional
        Whose dissimilarities the participants respond by. With no `effects` either, it is the default model.
    effects : str or path, optional
        In place of a model: "table1" for the paper's Table 1, or a TOML file of logits.
    noise : float, default 0.05
        The standard deviation of the noise on each dissimilarity.
    participant_sd : float, default 0.3
        The standard deviation of participants' logits of accuracy.
    power : sequence of int, optional
        The sample sizes to estimate power for. By default it is `participants`.
    runs : int, default 200
        The experiments to simulate for each sample size. 0 skips the estimate.

    Returns
    -------
    list of dict
        The `power` and its standard error `se`, for each sample size and `test`.

    Examples
    --------
    >>> rows = msda_core.simulate_experiment("shapes", "simulated", participants=4, runs=2)
    >>> [(row["participants"], row["test"]) for row in rows]
    [(4, 'rotation')]
    """
    sizes = as_list(power) or [participants]
    for count in (participants, *sizes):
        check_within(count, 1, MOST_PARTICIPANTS, "participants")
    check_within(runs, 0, MOST_POWER_RUNS, "runs")
    check_within(participant_sd, 0, 10, "participant_sd")
    if model is not None and effects is not None:
        raise MsdaError("give either a model or stated effects, not both")
    destination = Destination(Path(out), ".simulation.json", STIMULI, overwrite)
    design = _design(export, settings, changes)
    if max(participants, *sizes) * len(design.trials) > MOST_SIMULATED_TRIALS:
        raise MsdaError(f"participants times trials may be at most {MOST_SIMULATED_TRIALS:,}")

    seed = design.settings.seed
    if effects is not None:
        population = stated_population(design, Path(effects).name, _effects(effects), participant_sd)
    else:
        population = observer_population(design, _observer(design, model), noise, participant_sd)
    files = simulated_files(population, participants, seed) | design.stimuli_file()
    rows = [row for size in sizes if runs for row in estimate_power(population, size, runs, seed)]
    if rows:
        record = {"format": POWER_FORMAT, "simulated": population.name, "participant_sd": participant_sd}
        files["power.json"] = json.dumps(record | {"runs": runs, "rows": rows}, indent=1).encode()
    destination.write(files)
    return rows


def _design(export: PathName, settings: PathName | None, changes: Mapping[str, Any]) -> Design:
    return Design.of(Path(export), *load_settings(None if settings is None else Path(settings), changes))


def _effects(source: PathName) -> Mapping[str, Any]:
    if str(source).lower() == TABLE_1:
        return published()["people"]
    with errors_at(source):
        return read_toml(Path(source))


def _observer(design: Design, model: ModelChoice | Observer | None) -> Observer:
    if isinstance(model, Observer):
        return model
    (run,) = run_models(design.stimuli.drawings, [model or DEFAULT_MODEL], design.settings.seed)
    return ShapeObserver.of(run)
