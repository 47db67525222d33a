"""The paper's Figures 7, 12, 13 and 14 from our own run, with the published values beside them."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from matplotlib.figure import Figure

from ..array_types import Floats
from ..behaviour.agreement import rank_test
from ..behaviour.predictions import Predictions
from ..document import Document, Notice, Part, Plot, Row, Section, Table
from ..drawing import Drawing
from ..recovering import recover, recover_stream
from ..report.accuracy import accuracy_section, score_columns
from ..report.colours import BLACK, GREY, PUBLISHED, RECOVERED, TRUE
from ..report.gallery import gallery_section
from ..report.plots import bars, legend_beside, panels
from ..report.predictions import constancy_section, observer_section
from ..scoring.depth import aligned
from ..scoring.runs import ModelRun
from ..scoring.scores import Score, score
from .people import published_people_section
from .published import published
from .reproduction import TRAINED, Reproduction, TrainingProtocol, symmetrical_cuboid


def reproduction_report(result: Reproduction, others: Sequence[ModelRun]) -> Document:
    study, predictions, network = result.study, result.predictions, result.network
    drawings = study.stimuli.drawings
    unseen, objects = (
        ModelRun.of(TRAINED, chosen, recover_stream(chosen, network, seed=result.seed))
        for chosen in (result.unseen, drawings)
    )
    scores = [item for item in unseen.scores if item]
    return Document(
        "Mishra & Hélie's model results, with controls" + f". {result.stamp}" * bool(result.stamp),
        [
            _summary(result, scores, [item for item in objects.scores if item]),
            Section("Cuboids", _cuboid_figures(result, scores)),
            Section("Figure 14", _figure_14(predictions)),
            published_people_section(predictions),
            constancy_section(study, predictions),
            observer_section(study, predictions, len(study.trials)),
            accuracy_section(drawings, [objects, *others]),
            gallery_section(drawings, [objects, *others]),
        ],
        result.stamp,
    )


def _summary(result: Reproduction, unseen: Sequence[Score], objects: Sequence[Score]) -> Section:
    paper, protocol = published(), result.protocol
    sda, blocks = paper["sda"], list(paper["figure_14"])
    people, theirs = (np.array(list(row.values())) for row in (paper["people"]["block"], paper["figure_14"]))
    ours = result.predictions[0].measures["block", "paper_measure"].at(blocks)
    agreement = [rank_test(-values, people) for values in (theirs, ours)]

    def median(scores: Sequence[Score], field: str) -> float:
        return float(np.median([getattr(item, field) for item in scores]))

    rows = [
        ("SDA of the first batch", sda["at_start"], result.losses[0, 0]),
        ("Mean SDA in the last epoch", f"{sda['at_end']} to {sda['trained']}", result.losses[-1].mean()),
        ("True SDA of unseen cuboids, median", sda["true"], median(unseen, "true_sda")),
        ("Recovered SDA of unseen cuboids, median", "{} to {}".format(*sda["unseen"]), median(unseen, "sda")),
        ("Depth error on unseen cuboids, median", None, median(unseen, "depth_error")),
        ("Depth error on the 17 objects, median (flat is 1)", None, median(objects, "depth_error")),
        ("Figure 14 against people, ρ", agreement[0].rho, agreement[1].rho),
        ("Its exact p", agreement[0].p, agreement[1].p),
    ]
    parts: list[Part] = [
        f"The network of {paper['citation']}, trained here on {len(result.training):,} cuboids for "
        f"{protocol.epochs} epochs in batches of {protocol.batch_size}, with seed {result.seed}. It never "
        f"sees true depth. Each of its {protocol.simulations} simulations starts from other random depths.",
        Table(
            "published-and-ours",
            "Published values and ours. SDA is in radians. Their ρ is worked out from Figure 14 and Table 1.",
            [dict(zip(("result", "published", "ours"), row, strict=True)) for row in rows],
        ),
    ]
    if result.stamp:
        full = TrainingProtocol()
        text = (
            f"This run is smaller than the paper's protocol, which takes {full.cuboids + full.unseen:,} "
            "cuboids and no --quick. Do not quote its figures."
        )
        parts.insert(0, Notice(text))
    return Section("Summary", parts)


def _cuboid_figures(result: Reproduction, scores: Sequence[Score]) -> list[Part]:
    box = symmetrical_cuboid(result.unseen[0].distance)
    recovery = recover(box, result.network, seed=result.seed)
    scored, z = score(box, recovery), aligned(recovery.z, box.true_z(), box.distance)
    losses = [
        {"epoch": epoch + 1, "batch": batch + 1, "sda": value}
        for (epoch, batch), value in np.ndenumerate(result.losses)
    ]
    return [
        Plot(
            "figure-7",
            f"Figure 7. An exact cuboid, recovered with SDA {scored.sda:.3f} "
            f"and depth error {scored.depth_error:.3f}.",
            partial(_draw_cuboid, box=box, z=z),
        ),
        Plot(
            "figure-12",
            "Figure 12. Training: each batch of the first epoch, and each epoch's mean. This SDA includes "
            "the edges to hidden vertices.",
            partial(_draw_training, losses=result.losses, batch_size=result.protocol.batch_size),
        ),
        Table("training", "Each batch's SDA.", losses, shown=False),
        Plot(
            "figure-13",
            f"Figure 13. {len(scores)} unseen cuboids, in order of recovered SDA, and their depth errors.",
            partial(_draw_unseen, scores=sorted(scores, key=lambda item: item.sda)),
        ),
        Table(
            "unseen-cuboids",
            "Each unseen cuboid.",
            [{"id": item.id, **score_columns(item)} for item in scores],
            shown=False,
        ),
    ]


def _draw_cuboid(figure: Figure, box: Drawing, z: Floats) -> None:
    flat = figure.add_subplot(1, 3, 1, aspect="equal", title="Input", xlabel="x", ylabel="y")
    flat.plot(*box.vertices[box.edges].T, "o-", color=BLACK, ms=3, lw=1)
    for place, (elevation, azimuth) in enumerate(((20, -40), (40, -70)), 2):
        axes: Any = figure.add_subplot(1, 3, place, projection="3d", elev=elevation, azim=azimuth)
        for depths, colour, name in ((box.true_z(), TRUE, "true"), (z, RECOVERED, "recovered")):
            for number, (x, y, depth) in enumerate(box.points(depths)[box.edges].swapaxes(1, 2)):
                axes.plot(x, -depth, y, "o-", color=colour, ms=3, lw=1.2, label=None if number else name)
        axes.set(xlabel="x", ylabel="−z", zlabel="y", xticks=[-1, 0, 1], yticks=[-1, 0, 1], zticks=[-1, 0, 1])
        axes.set_aspect("equal")
        axes.set_box_aspect(axes.get_box_aspect(), zoom=0.8)
    legend_beside(figure, [axes])


def _draw_training(figure: Figure, losses: Floats, batch_size: int) -> None:
    sda, (first, every) = published()["sda"], panels(figure, 2)
    first.plot(np.arange(losses.shape[1]) * batch_size, losses[0], color=RECOVERED, lw=1)
    first.plot(0, sda["at_start"], "D", color=PUBLISHED)
    first.set(xlabel="Cuboids seen in the first epoch", ylabel="SDA (rad)", ylim=(0, None))
    every.plot(np.arange(len(losses)) + 1, losses.mean(1), "o-", color=RECOVERED, label="ours")
    every.plot([len(losses)] * 2, [sda["at_end"], sda["trained"]], "D", color=PUBLISHED, label="published")
    every.set(xlabel="Epoch", ylabel="Mean SDA (rad)", ylim=(0, None), xticks=np.arange(len(losses)) + 1)
    every.legend()


def _draw_unseen(figure: Figure, scores: Sequence[Score]) -> None:
    sdas, errors = panels(figure, 2, sharex=True)
    sdas.locator_params("x", integer=True)
    sdas.axhspan(*published()["sda"]["unseen"], color=PUBLISHED, alpha=0.12, lw=0, label="published range")
    sdas.plot([item.true_sda for item in scores], ".", color=TRUE, label="true")
    sdas.plot([item.sda for item in scores], ".", color=RECOVERED, label="recovered")
    sdas.set(xlabel="Cuboid", ylabel="SDA (rad)", ylim=(0, None))
    errors.plot([item.depth_error for item in scores], ".", color=RECOVERED)
    errors.axhline(1, color=GREY, ls=":", label="a flat answer")
    errors.set(xlabel="Cuboid", ylabel="Depth error", ylim=(0, None))
    legend_beside(figure, [sdas, errors])


def _figure_14(predictions: Sequence[Predictions]) -> list[Part]:
    paper = published()
    blocks, theirs = list(paper["figure_14"]), np.array(list(paper["figure_14"].values()))

    def row(name: str, values: Floats) -> Row:
        test = rank_test(values, theirs)
        return {
            "source": name,
            **{f"block_{b}": v for b, v in zip(blocks, values, strict=True)},
            "rho": test.rho,
            "p": test.p,
        }

    measured = {found.name: found.measures["block", "paper_measure"].at(blocks) for found in predictions}
    rows = [row(name, values) for name, values in measured.items() if not np.isnan(values).all()]
    return [
        Plot(
            "figure-14",
            "Figure 14. Lower is more constant. Our error bars give the standard deviation of "
            f"{predictions[0].simulations} simulations, and people's their standard error. The authors' "
            "units differ from ours, so compare the orders.",
            partial(_draw_blocks, found=predictions[0]),
            (10.5, 3),
        ),
        Table(
            "figure-14-values",
            "The paper's measure by block, and each row's rank correlation with the published one.",
            [{**row("published", theirs), "rho": None, "p": None}, *rows],
        ),
    ]


def _draw_blocks(figure: Figure, found: Predictions) -> None:
    paper = published()
    blocks, (ours, per_corner, theirs, people) = list(paper["figure_14"]), panels(figure, 4)
    for axes, name, title in (
        (ours, "paper_measure", "section 3.2"),
        (per_corner, "rms_angle", "RMS per corner"),
    ):
        measured = found.measures["block", name]
        bars(axes, measured.levels, measured.mean, measured.deviation, RECOVERED)
        axes.set(title=f"Ours, {title}", ylabel="Radians")
    bars(theirs, blocks, np.array(list(paper["figure_14"].values())), np.zeros(len(blocks)), PUBLISHED)
    theirs.set(title="Published model")
    logits, errors = (np.array(list(paper[key]["block"].values())) for key in ("people", "standard_errors"))
    bars(people, blocks, logits, errors, GREY)
    people.set(title="People (higher is better)", ylabel="Logit of accuracy")
