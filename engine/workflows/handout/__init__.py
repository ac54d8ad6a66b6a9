"""The chart in plain language, for the patient to take home."""

from collections.abc import Iterator

from engine.dates import months, spell
from engine.facts import Problem
from engine.findings.steps import DRUG_VERBS, Verb
from engine.findings.verdicts import Tier
from engine.medicines import Medicine
from engine.snapshot import Snapshot
from engine.terminology import CODE, DRUG, LAB
from engine.terminology.codes import sets_of
from engine.text import excerpt, listed
from engine.workflows import extracts, plain
from engine.workflows.extracts import untagged
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.workflow import Request, Workflow

# The first that fits is used, so the narrower comes first.
_CONDITIONS = {
    CODE.heart_failure: "Your heart does not pump or fill as well as it should",
    CODE.atrial_fibrillation: "An uneven heartbeat, which raises the risk of a stroke",
    CODE.ckd: "Lasting damage to the kidneys",
    CODE.hypertension: "High blood pressure",
    CODE.peripheral_neuropathy: "Nerve damage, which can cause numbness or pain",
    CODE.diabetic_retinopathy: "Damage to the back of the eye from diabetes",
    CODE.prediabetes: "Blood sugar that is a little high, but not diabetes",
    CODE.diabetes: "Your body has trouble keeping blood sugar down",
    CODE.ascvd: "Narrowed or blocked arteries",
    CODE.osteoporosis: "Thin bones, which break more easily",
    CODE.cirrhosis: "Scarring of the liver",
}
_JARGON = {
    "lipidemia": "High cholesterol",
    "cholesterolemia": "High cholesterol",
    "triglyceridemia": "High levels of fat in the blood",
    "hypothyroid": "An underactive thyroid",
    "osteoarthritis": "Worn joints",
    "reflux": "Heartburn",
    "anemia": "Too few red blood cells",
    "albuminuria": "Protein in the urine",
    "proteinuria": "Protein in the urine",
    "myocardial infarction": "A heart attack",
    "renal transplant": "A kidney transplant",
    "osteopenia": "Bones that are a little thin",
    "obstructive pulmonary": "Lung disease that makes it harder to breathe out",
}
# What a drug does, not why it was prescribed, which the record seldom says.
_DRUGS = {
    DRUG.anticoagulant: "A blood thinner",
    DRUG.antiplatelet: "Helps prevent blood clots",
    DRUG.diuretic | DRUG.mra: "A water pill",
    DRUG.sglt2_inhibitor: "Lowers blood sugar, and protects the heart and kidneys",
    DRUG.glucose_lowering: "Lowers blood sugar",
    DRUG.beta_blocker: "Slows the heart and lowers blood pressure",
    DRUG.antihypertensive: "Lowers blood pressure",
    DRUG.lipid_lowering: "Lowers cholesterol or other fats in the blood",
    DRUG.nsaid: "Eases pain and swelling",
    DRUG.ppi: "Lowers stomach acid",
    DRUG.thyroid_hormone: "Replaces thyroid hormone",
}


def explain(request: Request) -> Paper:
    chart = request.chart
    opening = (
        f"This is what your chart showed on {spell(chart.today)}. Tell us if any of it is wrong."
    )
    undecided = any(each.tier >= Tier.URGENT for each in request.pressing)
    return Paper(
        f"Health summary for {chart.patient.name}",
        (request.absent(opening),),
        parts(
            ("What to do now", plain.what_to_do(request)),
            ("Your conditions", map(_condition, _confirmed(chart))),
            (
                "Your medicines",
                [_medicine(request, each) for each in chart.active_medicines]
                or extracts.medicines(request),
            ),
            ("Your allergies", extracts.allergies(request)),
            ("Your latest results", _results(chart)),
            ("Coming up", _coming_up(request)),
        ),
        closing=plain.IN_AN_EMERGENCY,
        cautions=("The card is undecided. Talk with them before they read this",) * undecided,
    )


def _confirmed(chart: Snapshot) -> list[Problem]:
    return [each for each in reversed(extracts.active_problems(chart)[0]) if each.confirmed]


def _condition(problem: Problem) -> Line:
    meanings = (words for codes, words in _CONDITIONS.items() if codes in sets_of(problem.what))
    name = untagged(problem.what).removesuffix(", unspecified")
    by_name = (words for jargon, words in _JARGON.items() if jargon in name.casefold())
    return line(name, problem, detail=next(by_name, "") or next(meanings, ""))


def _medicine(request: Request, taken: Medicine) -> Line:
    """The directions are left off a drug that a plan would change, or an urgent finding cites."""
    steps = (*request.approved, *(step for each in request.pressing for step in each.steps))
    changing = {
        key for step in steps if step.verb in DRUG_VERBS - {Verb.START} for key in step.targets
    }
    urgent = (each for each in request.pressing if each.tier >= Tier.URGENT)
    blamed = {cited.source for each in urgent for cited in each.evidence}
    in_question = taken.prescription.source in blamed or any(
        name.replace(" ", "_") in changing for name in taken.drug.ingredients
    )
    does = (words for drugs, words in _DRUGS.items() if taken.drug.systemic and taken.is_a(drugs))
    how = (
        "This may be changing; ask us about it" if in_question else excerpt(taken.prescription.sig)
    )
    detail = ". ".join(filter(None, [next(does, ""), how]))
    mark = Mark.ALERT if in_question else Mark.NONE
    return line(str(taken.prescription.what), taken, detail=detail, mark=mark)


def _results(chart: Snapshot) -> Iterator[Line]:
    if pressure := chart.latest(LAB.systolic, months(15)):
        said = extracts.result(chart, pressure)
        name, _, value = said.text.partition("pressure ")
        yield Line(f"Your {name.lower()}pressure was {value}.", said.evidence)
    for analyte in plain.MEASURES:
        reading = chart.latest(analyte, months(15))
        if reading and (
            analyte in (LAB.a1c, LAB.ldl, LAB.egfr, LAB.inr) or extracts.level(reading)
        ):
            yield line(plain.reading_in_words(chart, reading), reading)


def _coming_up(request: Request) -> Iterator[Line]:
    for visit in extracts.booked(request.chart):
        yield line(f"You have a visit on {visit.when}.", visit)
    routine = [each for each in request.open if each.tier is Tier.ROUTINE]
    for verbs in ((Verb.VACCINATE,), (Verb.TEST, Verb.REFER)):
        # Not the tests that only come before a drug, which nobody has decided on.
        gaps = [f for f in routine if not any(s.verb in DRUG_VERBS for s in f.steps)]
        due = [(f, plain.test_in_words(s)) for f in gaps for s in f.steps if s.verb in verbs]
        if due:
            cited = dict.fromkeys(e for finding, _ in due for e in finding.evidence)
            yield Line(f"Ask us about: {listed(name for _, name in due)}.", tuple(cited))


WORKFLOW = Workflow(
    "For the patient",
    "The chart in plain language, for the patient to take home.",
    position=2,
    make=explain,
    for_patient=True,
)
