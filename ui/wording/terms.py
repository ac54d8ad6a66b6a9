"""What the window and the command line both say about unrecognized terms."""

from collections.abc import Sequence

from app.intake.terms import Changed, Loaded
from engine.terminology import Analyte, lab_names
from engine.terminology.lab_names import Sent
from engine.text import count


def changed(change: Changed) -> str:
    now = f"now means {change.meaning}" if change.meaning else "is no longer mapped"
    return f"“{change.term.what}” {now}. Reviewed {count(change.patients, 'patient')} again"


def loaded(result: Loaded) -> str:
    names, terms = count(result.names, "drug name"), count(result.recognized, "more term")
    return f"Loaded {names} from {result.release}. Praxis now recognizes {terms}"


def fit(analyte: Analyte, sent: Sequence[Sent]) -> str:
    """Whether the values that were sent could be of this measurement."""
    unit = next((unit for _, unit in sent if unit), "")
    if unit and analyte.standardize(1, unit) is None:
        return f"Cannot be read in {unit}"
    values = sorted({value for value, its_unit in sent if value is not None and its_unit == unit})
    if not values:
        return ""
    span = " to ".join(f"{value:g}" for value in dict.fromkeys((values[0], values[-1])))
    verdict = "Plausible" if lab_names.fit(analyte, sent) > 0.5 else "Implausible"
    return f"{verdict} at {span} {unit}".strip()
