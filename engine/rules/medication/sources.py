"""Sources that several rules share."""

from engine.rules import Checked, Source

# OpenSAFELY's implementation of the indicators, not their authors' publication.
_PINCER_CODE = (
    "https://github.com/opensafely/pincer-measures/blob/"
    "27d3556c0a70ee945ccdb9b6dc5525ff3ca3b0c9/analysis/study_definition.py"
)

PINCER = Source("PINCER prescribing safety indicators", Checked.SECONDARY, _PINCER_CODE)
BEERS = Source("AGS Beers Criteria 2023")
BEERS_INTERACTIONS = "https://formweb.com/master/showpage.php?dir=iredell&whichpage=152"
INTERACTIONS = "https://empendium.com/mcmtextbook/table/031_7819"


def pincer_and(other: str) -> Source:
    """For a rule that goes further than the indicator it was checked against."""
    return Source(f"{PINCER.name}; {other}", Checked.PARTLY, _PINCER_CODE)
