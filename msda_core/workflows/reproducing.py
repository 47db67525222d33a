"""The reproduction of the paper's model results."""

from collections.abc import Sequence
from pathlib import Path

from ..arrays import choose_backend
from ..behaviour.stimuli import StimulusSet
from ..document import Document
from ..errors import MsdaError
from ..io.files import PathName
from ..io.reading import read_drawings
from ..models.loading import ModelChoice
from ..options import MODELS, PAPER_EXPORTS, as_list
from ..paper.published import is_paper_set
from ..paper.report import reproduction_report
from ..paper.reproduction import QUICK, TrainingProtocol, run_protocol, split_cuboids
from ..report.html import ReportFile
from ..scoring.runs import run_models
from ..settings import check_seed


def reproduce(
    cuboids: PathName = "out/cuboids",
    paper: PathName = "out/paper",
    *,
    out: PathName | None = None,
    models: Sequence[ModelChoice] = (),
    quick: bool = False,
    seed: int = 0,
    overwrite: bool = False,
) -> Document:
    """Train the paper's network by its protocol and test it, as `msda_core reproduce` does. It needs torch.

    Parameters
    ----------
    cuboids : str or path
        An export of 1,100 objects of the preset "cuboids".
    paper : str or path
        An export of the preset "paper".
    out : str or path, optional
        The folder for the report, its figures and tables, and the trained weights.
    models : sequence of str, path or Model, optional
        Models to show beside the one that is trained. By default these are all the built-in ones.
    quick : bool, default False
        A small run for tests, with no other models by default. Each of its files says not to quote it.
    seed : int, default 0
        For the training, the simulations and the controls.
    overwrite : bool, default False
        As for `make_report`.

    Returns
    -------
    Document
        Its table "published-and-ours" has the main results.

    Examples
    --------
    >>> document = msda_core.reproduce("boxes", "paper", quick=True)
    >>> document.table("published-and-ours")[0]["result"]
    'SDA of the first batch'
    """
    check_seed(seed)
    choose_backend("torch")  # says so now if torch is missing
    for name, path in {"cuboids": cuboids, "paper": paper}.items():
        if not Path(path).exists():
            raise MsdaError(
                f"{path} does not exist. To make it: msda_export {PAPER_EXPORTS[name]} --out {path}"
            )
    file = (
        None if out is None else ReportFile.inside(Path(out), overwrite, [cuboids, paper, *as_list(models)])
    )
    protocol, stimuli = QUICK if quick else TrainingProtocol(), StimulusSet.read(Path(paper))
    training, unseen = split_cuboids(read_drawings(cuboids), protocol)
    if not is_paper_set(stimuli):
        raise MsdaError(f"{paper} is not an export of the `paper` preset, with its own views and camera")
    others = run_models(stimuli.drawings, as_list(models) or ([] if quick else list(MODELS)), seed)
    result = run_protocol(training, unseen, stimuli, others, protocol, seed)
    document = reproduction_report(result, others)
    if file:
        file.write(document, {"paper.npz": result.weights})
    return document
