"""The section that holds models and controls against the paper's own participants."""

from collections.abc import Sequence

from ..behaviour.predictions import Predictions
from ..document import Section, Table
from ..report.people import agreement_parts
from .published import published


def published_people_section(predictions: Sequence[Predictions]) -> Section:
    paper = published()
    table = [
        {"by": by, "level": level, "logit": value, "se": paper["standard_errors"][by].get(level)}
        for by, levels in paper["people"].items()
        for level, value in levels.items()
    ]
    return Section(
        "Against the paper's participants",
        [
            *agreement_parts(predictions, paper["people"], {}),
            "The blocks are not independent either: Blocks 3 and 7 reuse objects of Blocks 2 and 4. And "
            "Table 1's values have standard errors of about 0.12, so even people's own order is uncertain.",
            Table("table-1", f"People, from Table 1 of {paper['citation']}.", table),
        ],
    )
