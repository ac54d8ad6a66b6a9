"""Two drugs that do the same job."""

import re
from functools import partial, reduce
from itertools import combinations
from operator import or_

from engine.dates import months
from engine.findings.steps import call, hold, stop
from engine.medicines import Medicine
from engine.rules import (
    CLEAR,
    SOON,
    URGENT,
    Aim,
    Answer,
    Concern,
    Excluded,
    Snapshot,
    Source,
    each,
    fired,
    rule,
)
from engine.rules.medication.therapy import (
    among,
    began,
    by_age,
    doubt_unread_medicines,
    exclude_if_noted,
    is_new,
    overlap_days,
    pair_key,
    withdraw,
)
from engine.terminology import CODE, DRUG, DrugClass

_CLASSES = (
    DRUG.anticoagulant,
    DRUG.p2y12_inhibitor,
    DRUG.ras_inhibitor,
    DRUG.nsaid,
    DRUG.statin,
    DRUG.ssri,
)
_ANY = reduce(or_, _CLASSES)
_BRIDGES = DRUG.enoxaparin | DRUG.dalteparin | DRUG.fondaparinux | DRUG.heparin
_BRIDGE = re.compile(r"\bbridg|\buntil (?:the )?inr\b")


@rule(
    "med-duplicate-therapy",
    "Duplicate therapy",
    tier=SOON,
    aim=Aim.CONTRAINDICATION,
    source=Source("FDA labels; KDIGO 2024 CKD guideline"),
    severity=0.6,
    version=2,
)
def duplicate_therapy(chart: Snapshot, *, longer_than_days: float = 7) -> Answer:
    """Two drugs of one class add harm but no benefit. Often the older was never canceled.

    Fires on two different RAS inhibitors, NSAIDs, statins, SSRIs or P2Y12 inhibitors whose orders
    run together for more than {longer_than_days} days. Urgent, with any overlap, for two
    anticoagulants or an ACE inhibitor with sacubitril. Not for a heparin bridge to warfarin. Also
    fires, despite a PPI, on aspirin with an anticoagulant in atrial fibrillation and vascular
    disease that has been stable for 12 months.
    """
    taken = chart.all_taking(_ANY)
    pairs = [
        (drugs, pair)
        for drugs in (_CLASSES if len(taken) > 1 else ())
        for pair in combinations(among(taken, drugs), 2)
        if (pair[0].drug.ingredients ^ pair[1].drug.ingredients) & drugs.ingredients
    ]
    if taken and not pairs:
        doubt_unread_medicines(chart)
    parts = [partial(_duplicate, chart, *found, longer_than_days) for found in pairs]
    anticoagulants = among(taken, DRUG.anticoagulant)
    if anticoagulants and (aspirin := chart.taking(DRUG.aspirin)):
        parts.append(partial(_needless_aspirin, chart, aspirin, anticoagulants[0]))
    return each(chart, *parts) if parts else CLEAR


def _duplicate(
    chart: Snapshot, drugs: DrugClass, pair: tuple[Medicine, ...], longer_than_days: float
) -> Concern | None:
    arnis = among(pair, DRUG.arni)
    risks_angioedema = bool(arnis and among(pair, DRUG.acei))
    urgent = drugs is DRUG.anticoagulant or risks_angioedema
    if not urgent and not _outlasts_a_switch(chart, pair, longer_than_days):
        return CLEAR
    if drugs is DRUG.anticoagulant:
        _exclude_bridge(chart, pair)
    older, newer = by_age(chart, pair)
    spare, kept = (newer, older) if _is_essential(chart, older) else (older, newer)
    signs = "swelling of the lips or tongue" if risks_angioedema else "bleeding"
    return fired(
        f"Two {drugs.name}s are active: {older} and {newer}",
        evidence=[newer, older],
        steps=[
            call(f"ask which of {older} and {newer} they take, and about {signs}")
            if urgent
            else call(f"ask which of {older} and {newer} they take", when="this week"),
            withdraw(spare, f"once it is confirmed that they take {kept}"),
            hold(arnis[0], f"for 36 hours after the last {spare}") if risks_angioedema else None,
        ],
        part=pair_key(*pair),
        tier=URGENT if urgent else SOON,
        since=began(chart, *pair),
    )


def _outlasts_a_switch(chart: Snapshot, pair: tuple[Medicine, ...], grace_days: float) -> bool:
    """Days to come count only if they are meant: a course with an end, or a drug being weighed."""
    if any(medicine.last_day or medicine.is_proposed for medicine in pair):
        return overlap_days(chart, *pair) > grace_days
    return not is_new(chart, *pair, within_days=grace_days)


def _needless_aspirin(
    chart: Snapshot, aspirin: Medicine, anticoagulant: Medicine
) -> Concern | None:
    """With no ulcer-healing drug, the rule on stomach protection already says this."""
    if not chart.taking(DRUG.ulcer_healing) or chart.had(CODE.mechanical_valve):
        return CLEAR
    fibrillation, disease = chart.has(CODE.atrial_fibrillation), chart.had(CODE.ascvd)
    events = filter(None, map(chart.had, (CODE.coronary_stent, CODE.acute_coronary_syndrome)))
    year_ago = months(12).before(chart.today)
    if not (fibrillation and disease) or any(event.when.last_day >= year_ago for event in events):
        return CLEAR
    return fired(
        f"On {aspirin} as well as {anticoagulant}, with no stent or coronary syndrome in a year",
        evidence=[aspirin, anticoagulant, fibrillation, disease],
        steps=[stop(aspirin, "the anticoagulant alone is enough; confirm with cardiology")],
        part="aspirin",
        since=began(chart, aspirin, anticoagulant),
    )


def _is_essential(chart: Snapshot, medicine: Medicine) -> bool:
    if medicine.is_a(DRUG.warfarin):
        return bool(chart.had(CODE.mechanical_valve) or chart.had(CODE.mitral_stenosis))
    return medicine.is_a(DRUG.arni)


def _exclude_bridge(chart: Snapshot, pair: tuple[Medicine, ...]) -> None:
    heparins = among(pair, _BRIDGES)
    if heparins and among(pair, DRUG.warfarin):
        reason = "A bridge to warfarin"
        if heparins[0].last_day or is_new(chart, *pair, within_days=14):
            raise Excluded(reason)
        if is_new(chart, *pair, within_days=30):
            exclude_if_noted(_BRIDGE, reason, *pair)
