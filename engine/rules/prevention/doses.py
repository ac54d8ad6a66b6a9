"""The doses that a patient has had, and who needs a vaccine sooner."""

import re
from collections.abc import Iterable, Sequence
from datetime import date, timedelta

from engine.dates import Span, spell
from engine.facts import Allergy, Fact, Procedure, Vaccination
from engine.findings.evidence import Citable
from engine.rules import Checked, Deferred, Excluded, Snapshot, Source
from engine.terminology import CODE, DRUG, CodeSet

# What puts a patient at risk: its name, and the record of it.
Risk = tuple[str, Citable]

_SPEAKS_OF_A_VACCINE = re.compile(r"vacc|vax|immuni[sz]|\bshot\b|booster|toxoid|\btdap\b", re.I)
# No series gives doses closer than this, so closer records are one dose written down twice.
_SAME_DOSE = timedelta(21)
_WEAKEN_IMMUNITY = DRUG.immunosuppressant | DRUG.chemotherapy


def schedule(checked: Checked = Checked.SECONDARY) -> Source:
    return Source(
        "US adult immunization schedule (CDC and ACIP) as of late 2025",
        checked,
        "https://www.apex-nursing.com/references/adult-immunization-schedule-reference",
    )


def doses(chart: Snapshot, vaccine: CodeSet) -> list[Fact]:
    """Oldest first, whether recorded as vaccinations or as procedures."""
    given: list[Fact] = [*chart.coded(vaccine, Vaccination)]
    if "Procedure" not in chart.chart.lacks and (billed := chart.coded(vaccine, Procedure)):
        given += filter(_is_a_dose, billed)
        given.sort(key=lambda dose: dose.when)
    chart.seen += given[-1:]
    return given


def _is_a_dose(procedure: Fact) -> bool:
    """A flu swab is in the set by its words, just as a flu shot is."""
    names = procedure.what.names
    return not names or any(map(_SPEAKS_OF_A_VACCINE.search, names))


def distinct(given: Iterable[Fact]) -> list[Fact]:
    counted: list[Fact] = []
    for dose in given:
        exact = dose.when.last_day == dose.when.day
        if not (counted and exact and dose.when.day - counted[-1].when.day < _SAME_DOSE):
            counted.append(dose)
    return counted


def given_since(chart: Snapshot, given: Sequence[Fact], day: date) -> bool:
    """A dose whose date is too vague to tell leaves a doubt."""
    if given and given[-1].when.day >= day:
        return True
    for dose in given:
        if dose.when.last_day >= day:
            chart.doubt(f"The date of a dose of {dose.what} is not exact enough ({dose.when})")
    return False


def exclude_reaction(chart: Snapshot, vaccine: CodeSet) -> None:
    if allergies := chart.coded(vaccine, Allergy):
        chart.seen += allergies
        raise Excluded(f"Allergic to or intolerant of {allergies[-1].what}")


def wait_after(chart: Snapshot, dose: Fact, gap: Span, vaccine: CodeSet) -> None:
    """Defers the next dose until the gap has passed. An undated dose counts as long ago."""
    earliest = gap.after(dose.when.last_day) if dose.when else date.min
    if earliest > chart.today:
        reason = f"Too soon after the dose of {dose.when}"
        raise Deferred(reason, until=spell(earliest), advice=f"Offer {vaccine.name}")


def diagnosed_risk(chart: Snapshot, conditions: Iterable[CodeSet]) -> Risk | None:
    for condition in conditions:
        if problem := chart.has(condition):
            return condition.name, problem
    return None


def weak_immunity(chart: Snapshot) -> Risk | None:
    if problem := chart.has(CODE.immunocompromise):
        return CODE.immunocompromise.name, problem
    drug = chart.taking(_WEAKEN_IMMUNITY)
    return (f"takes {drug}", drug) if drug else None
