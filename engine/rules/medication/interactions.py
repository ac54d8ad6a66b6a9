"""Pairs of drugs that must not be taken together."""

import re
from collections.abc import Iterator
from itertools import combinations, product

from engine.dates import days, spell
from engine.findings.steps import Step, call, hold, order, start, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Checked,
    Concern,
    Snapshot,
    Source,
    fired,
    rule,
)
from engine.rules.medication.therapy import (
    GIVEN_IN_COURSES,
    among,
    began,
    by_age,
    doubt_unread_medicines,
    exclude_if_noted,
    for_each,
    likely_dose,
    pair_key,
    withdraw,
)
from engine.terminology import CODE, DRUG, LAB
from engine.text import listed

_SENSITIVE = DRUG.simvastatin | DRUG.lovastatin | DRUG.tizanidine
_RAISE_STATINS = (
    DRUG.strong_cyp3a4_inhibitor | DRUG.erythromycin | DRUG.gemfibrozil | DRUG.cyclosporine
)
_RAISE_TIZANIDINE = DRUG.ciprofloxacin | DRUG.fluvoxamine
_CAP_SIMVASTATIN = DRUG.non_dihydropyridine | DRUG.amiodarone | DRUG.amlodipine

_SEROTONERGIC = (
    DRUG.ssri | DRUG.snri | DRUG.tricyclic | DRUG.meperidine | DRUG.tramadol | DRUG.amphetamine_type
)
_SEROTONIN_HARM = "serotonin syndrome or a hypertensive crisis"
# The drug to keep, the one to stop, and the danger.
_FORBIDDEN = (
    (DRUG.thiopurine, DRUG.xanthine_oxidase_inhibitor, "marrow failure"),
    (DRUG.nitrate, DRUG.pde5_inhibitor, "a severe fall in blood pressure"),
    (DRUG.colchicine, DRUG.clarithromycin, "colchicine poisoning"),
)
_IN_A_PAIR = (
    DRUG.maoi
    | _SEROTONERGIC
    | DRUG.torsades_risk
    | DRUG.thiopurine
    | DRUG.nitrate
    | DRUG.colchicine
)
_MOST_QT_PROLONGING = DRUG.antiarrhythmic | DRUG.methadone
_EASILY_REPLACED = GIVEN_IN_COURSES | DRUG.ondansetron
_ACCEPTED = re.compile(
    r"\baware of (?:the )?interaction|\binteraction (?:reviewed|accepted|is intended)"
)


@rule(
    "med-ddi-cyp",
    "Drug that blocks another's breakdown",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "FDA labels; ONC high-priority interactions, 2012",
        Checked.PARTLY,
        "https://or.pharmacist.com/alerts-and-recalls/dosing-drug-interactions-subjects-fda-action",
    ),
    severity=0.6,
)
def blocked_breakdown(chart: Snapshot) -> Answer:
    """One drug multiplies the other's level: a statin destroys muscle, and tizanidine sedates.

    Fires on simvastatin or lovastatin with a strong CYP3A4 inhibitor or, as their labels add,
    erythromycin, gemfibrozil or cyclosporine; and on tizanidine with ciprofloxacin or fluvoxamine.
    Fires less urgently on simvastatin above 10 mg with diltiazem or verapamil, or above 20 mg with
    amiodarone or amlodipine. Creams and shampoos do not count.
    """
    return for_each(chart, chart.all_taking(_SENSITIVE), lambda each: _blocked(chart, each))


def _blocked(chart: Snapshot, medicine: Medicine) -> Concern | None:
    is_statin = medicine.is_a(DRUG.statin)
    blockers = chart.all_taking(_RAISE_STATINS if is_statin else _RAISE_TIZANIDINE)
    if not blockers:
        return _above_cap(chart, medicine) if medicine.is_a(DRUG.simvastatin) else CLEAR
    is_brief = all(each.last_day or each.is_a(GIVEN_IN_COURSES) for each in blockers)
    if not is_statin:
        steps = [stop(blockers[0], "choose another antibiotic") if is_brief else withdraw(medicine)]
    elif is_brief:
        steps = [hold(medicine, f"until 5 days after the last {blockers[0]}")]
    else:
        steps = _swap_statin(medicine)
    signs = "muscle pain and dark urine" if is_statin else "drowsiness and faintness"
    return fired(
        f"Taking {medicine} with {listed(blockers)}",
        evidence=[medicine, *blockers],
        steps=[call(f"ask about {signs}"), *steps],
        part=pair_key(medicine, *blockers),
        since=began(chart, medicine, *blockers),
    )


def _swap_statin(statin: Medicine) -> list[Step]:
    detail = "at a dose that its label allows with the other drugs"
    return [stop(statin), start(DRUG.rosuvastatin, DRUG.pravastatin, detail=detail)]


def _above_cap(chart: Snapshot, simvastatin: Medicine) -> Concern | None:
    others = chart.all_taking(_CAP_SIMVASTATIN)
    if not others:
        return CLEAR
    strictest = among(others, DRUG.non_dihydropyridine)
    other, cap = (strictest[0], 10) if strictest else (by_age(chart, others)[0], 20)
    dose = likely_dose(chart, simvastatin, DRUG.simvastatin)
    if dose <= cap:
        return CLEAR
    return fired(
        f"Simvastatin {dose:g} mg a day, above the limit of {cap} mg with {other}",
        evidence=[simvastatin, other],
        steps=_swap_statin(simvastatin),
        part=pair_key(simvastatin, other),
        tier=SOON,
        severity=0.4,
        since=began(chart, simvastatin, other),
    )


@rule(
    "med-ddi-contraindicated",
    "Contraindicated combination",
    tier=URGENT,
    aim=Aim.CONTRAINDICATION,
    source=Source(
        "FDA labels; ONC high-priority interactions, 2012",
        Checked.PARTLY,
        "https://www.formulary.health.gov.on.ca/formulary/therapeuticNotes.xhtml?drugId=02385635",
    ),
    severity=0.8,
    version=2,
)
def contraindicated_pair(chart: Snapshot) -> Answer:
    """These two drugs together can cause a sudden, life-threatening reaction.

    Fires on an MAO inhibitor with, or within 14 days of, an SSRI (5 weeks for fluoxetine), SNRI,
    tricyclic, meperidine, tramadol or amphetamine; a thiopurine with allopurinol or febuxostat; a
    nitrate with a PDE5 inhibitor; colchicine with clarithromycin; or two drugs known to cause
    torsades. Not if an order says it was reviewed.
    """
    taken = chart.all_taking(_IN_A_PAIR)
    if not taken:
        return CLEAR
    doubt_unread_medicines(chart)
    found = [
        *_with_maoi(chart, taken),
        *_forbidden(chart, taken),
        *(
            (pair, _torsades(chart, pair))
            for pair in combinations(among(taken, DRUG.torsades_risk), 2)
        ),
    ]
    return for_each(chart, found, lambda each: _unless_accepted(*each))


Found = tuple[tuple[Medicine, ...], Concern]


def _unless_accepted(pair: tuple[Medicine, ...], concern: Concern) -> Concern:
    exclude_if_noted(_ACCEPTED, "The prescriber has recorded the combination as intended", *pair)
    return concern


def _clash(
    chart: Snapshot, spare: Medicine, other: Medicine, harm: str, *steps: Step | None
) -> Concern:
    ended = None if other.is_active(chart.today) else other.last_day
    beside = f"too soon after {other} ended on {spell(ended)}" if ended else f"with {other}"
    return fired(
        f"Taking {spare} {beside}: risk of {harm}",
        evidence=[spare, other],
        steps=[call("ask whether both are taken, and about any new symptom"), *steps],
        part=pair_key(spare, other),
        since=began(chart, spare, other),
    )


def _forbidden(chart: Snapshot, taken: list[Medicine]) -> Iterator[Found]:
    for needed, barred, harm in _FORBIDDEN:
        for kept in among(taken, needed):
            for spare in chart.all_taking(barred):
                count = None if needed is DRUG.nitrate else order(CODE.blood_count, "today")
                step = stop(spare, "review with its prescriber today")
                yield (spare, kept), _clash(chart, spare, kept, harm, step, count)


def _with_maoi(chart: Snapshot, taken: list[Medicine]) -> Iterator[Found]:
    if not (among(taken, DRUG.maoi) or among(taken, _SEROTONERGIC)):
        return
    present = {str(each): each for each in (*_washing_out(chart), *taken)}.values()
    for pair in product(among(present, DRUG.maoi), among(present, _SEROTONERGIC)):
        active = [each for each in by_age(chart, pair) if each.is_active(chart.today)]
        if active:
            spare = active[-1]
            other = pair[0] if spare is pair[1] else pair[1]
            # No taper: the pair is worse than the withdrawal.
            step = stop(spare, "review with its prescriber today, and cover any withdrawal")
            yield pair, _clash(chart, spare, other, _SEROTONIN_HARM, step)


def _washing_out(chart: Snapshot) -> Iterator[Medicine]:
    for medicine in chart.medicines:
        if medicine.last_day and medicine.last_day <= chart.today and medicine.drug.systemic:
            washout = days(35 if medicine.is_a(DRUG.fluoxetine) else 14)
            # Linezolid's effect is reversible, and is gone a day after the last dose.
            if chart.today <= washout.after(medicine.last_day) and not medicine.is_a(
                DRUG.linezolid
            ):
                yield medicine


def _torsades(chart: Snapshot, pair: tuple[Medicine, ...]) -> Concern:
    kept, spare = sorted(
        by_age(chart, pair),
        key=lambda each: (each.is_a(_EASILY_REPLACED), not each.is_a(_MOST_QT_PROLONGING)),
    )
    if spare.is_a(_EASILY_REPLACED):
        change = stop(spare, "choose a drug that does not prolong the QT")
    else:
        change = withdraw(spare, "with its prescriber, if the QT is long or another drug will do")
    return fired(
        f"Taking {spare} with {kept}: both can cause torsades",
        evidence=[spare, kept],
        steps=[
            call("ask about fainting and palpitations"),
            change,
            order(CODE.ecg, "today"),
            order(CODE.basic_metabolic_panel),
            order(LAB.magnesium),
        ],
        part=pair_key(*pair),
        since=began(chart, *pair),
    )
