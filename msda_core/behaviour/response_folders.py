"""A folder of response files as people's sittings, each with the reason if it cannot be used."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from statistics import multimode

from ..errors import MissingPackageError, MsdaError
from ..io.destination import REPORT_LEDGER
from .building import CONDITIONS
from .response_files import Layout, read_responses
from .sittings import Response, Sitting

ENDINGS = (".csv", ".tsv", ".txt", ".xlsx", ".xls", ".ods")


def read_sittings(
    sources: Sequence[Path], layout: Layout, keep_unfinished: bool = False
) -> tuple[list[Sitting], dict[str, str]]:
    """Also gives each file that could not be read, with the cause."""
    sittings: dict[object, Sitting] = {}
    unreadable = {}
    for path, name in _files(sources):
        try:
            if not (found := list(read_responses(path, layout))):
                raise MsdaError("it holds no trials")
        except MissingPackageError:
            raise
        except (MsdaError, OSError) as error:
            unreadable[name] = str(error)
            continue
        for number, (origin, position, response) in enumerate(found):
            # One sitting may come in several files: saved twice, or in parts around a reload.
            sitting = sittings.setdefault(origin.sitting_id or (path, origin), Sitting(origin))
            if name not in sitting.files:
                sitting.files.append(name)
            place = origin.sitting_id and (position or (response and response.trial_id))
            _add(sitting, place or f"row {number}", response)
    if not sittings:
        causes = "; ".join(f"{name}: {cause}" for name, cause in list(unreadable.items())[:3])
        raise MsdaError(
            f"no response file could be read ({causes})" if causes else "there are no response files"
        )
    ordered = sorted(sittings.values(), key=lambda sitting: (sitting.origin.started, sitting.files))
    _refuse_mixtures(ordered)
    _mark(ordered, keep_unfinished)
    return ordered, unreadable


def _files(sources: Sequence[Path]) -> Iterator[tuple[Path, str]]:
    for source in sources:
        if not source.exists():
            raise MsdaError(f"{source} does not exist")
        if source.is_file():
            yield source, str(source) if len(sources) > 1 else source.name
        for path in sorted(source.rglob("*")) if source.is_dir() else ():
            name = path.relative_to(source)
            hidden = any(part.startswith((".", "~$")) for part in name.parts)
            ours = (
                path.name == CONDITIONS or (path.parent / REPORT_LEDGER).exists()
            )  # such as a report's tables
            if path.is_file() and path.suffix.lower() in ENDINGS and not (hidden or ours):
                yield path, (path if len(sources) > 1 else name).as_posix()


def _add(sitting: Sitting, place: str, response: Response | None) -> None:
    if response is None:
        sitting.practice.add(place)
        return
    earlier = sitting.trials.setdefault(place, response)
    if (earlier.answer, earlier.response) != (response.answer, response.response):
        sitting.left_out = "its copies give different answers"


def _refuse_mixtures(sittings: Sequence[Sitting]) -> None:
    simulated = {bool(sitting.origin.simulated): sitting for sitting in sittings}
    if len(simulated) > 1:
        raise MsdaError(
            f"{simulated[True].name} is simulated and {simulated[False].name} is not: analyse them apart"
        )
    experiments = {
        sitting.origin.experiment_id: sitting for sitting in sittings if sitting.origin.experiment_id
    }
    for kinds in (experiments, {sitting.origin.task: sitting for sitting in sittings}):
        if len(kinds) > 1:
            first, second, *_ = (sitting.name for sitting in kinds.values())
            raise MsdaError(
                f"{first} and {second} did experiments with other stimuli or settings: analyse them apart"
            )


def _mark(sittings: Sequence[Sitting], keep_unfinished: bool) -> None:
    """A participant's first finished sitting counts, or else their longest."""
    usual = max(multimode(len(sitting.trials) for sitting in sittings if sitting.trials), default=0)

    def expected(sitting: Sitting) -> int:
        return sitting.origin.trial_count or usual

    counted: dict[str, Sitting] = {}
    for sitting in sorted(sittings, key=lambda sitting: max(0, expected(sitting) - len(sitting.trials))):
        if len(sitting.files) > 1:
            sitting.remarks.append(f"duplicate: one sitting in {len(sitting.files)} files, counted once")
        if len(sitting.trials) < max(1, expected(sitting)):
            text = f"unfinished, with {len(sitting.trials)} of {expected(sitting)} trials"
            if keep_unfinished and sitting.trials:
                sitting.remarks.append(text)
            else:
                sitting.left_out = sitting.left_out or text
        # Excel turns the ID 007 into 7.
        first = counted.setdefault(sitting.origin.participant.casefold().lstrip("0"), sitting)
        if first is not sitting and not first.left_out:
            sitting.left_out = "; ".join(filter(None, [f"duplicate of {first.name}", sitting.left_out]))
        elif first is not sitting:
            sitting.remarks.append(f"duplicate: {first.name} has the same ID")
