"""A patient's words for the chart's. None of them gives a dose, or says that all is well."""

from collections.abc import Iterator, Sequence

from engine.findings.steps import DOWN, Step, Verb
from engine.findings.verdicts import Finding, Tier
from engine.readings import Reading
from engine.snapshot import Snapshot
from engine.terminology import CODE, LAB
from engine.text import listed
from engine.workflows.extracts import level
from engine.workflows.paper import Line, Mark
from engine.workflows.workflow import Request

IN_AN_EMERGENCY = (
    "If you have chest pain, trouble breathing, fainting, heavy bleeding or signs of a stroke, "
    "or you feel much worse, call 911."
)

MEASURES = {
    LAB.a1c: "A1c (average blood sugar)",
    LAB.glucose: "blood sugar",
    LAB.egfr: "kidney function (eGFR)",
    LAB.creatinine: "creatinine (a kidney test)",
    LAB.potassium: "potassium",
    LAB.sodium: "sodium",
    LAB.calcium: "calcium",
    LAB.ldl: "LDL (“bad”) cholesterol",
    LAB.hemoglobin: "hemoglobin (red blood cell level)",
    LAB.platelets: "platelet count",
    LAB.inr: "INR (how slowly your blood clots)",
    LAB.tsh: "TSH (a thyroid test)",
}
# Any other test is named as it was ordered.
_TESTS = {
    CODE.ecg.key: "a heart tracing (ECG)",
    CODE.urinalysis.key: "a urine test",
    LAB.uacr.key: "a urine test",
    CODE.broad_pneumococcal_vaccine.key: "the pneumonia vaccine",
    CODE.recombinant_zoster_vaccine.key: "the shingles vaccine",
    CODE.tdap.key: "a tetanus and whooping cough shot",
    CODE.influenza_vaccine.key: "a flu shot",
    CODE.hepatitis_c_test.key: "a blood test for hepatitis C",
    **{each.key: "a blood test" for each in (*MEASURES, LAB.ferritin, LAB.b12, LAB.lipoprotein_a)},
    **{each.panel: "a blood test" for each in LAB if each.panel},
}
_CHANGES = {
    Verb.STOP: "Please stop taking {}.",
    Verb.HOLD: "Please do not take {} until we tell you to start again.",
    Verb.LOWER: "We may need to lower your {}. Please ask us how much to take.",
    Verb.RAISE: "We may need to raise your {}. Please ask us how much to take.",
}


def reading_in_words(chart: Snapshot, reading: Reading) -> str:
    said = (
        f"Your {MEASURES[reading.analyte]} was {reading.amount.partition(' ')[0]} on {reading.when}"
    )
    # On warfarin, the laboratory's range is not the patient's.
    way = level(reading) if reading.analyte is not LAB.inr else ""
    before = chart.previous(reading)
    if way:
        return f"{said}, which is {way}."
    if before and before.number != reading.number and reading.analyte is LAB.inr:
        return f"{said}, {'up' if reading.value > before.value else 'down'} from {before.number}."
    return f"{said}."


def worrying_results(request: Request, findings: Sequence[Finding]) -> Iterator[Line]:
    """Only those that a few words can explain. Any other is for a conversation."""
    for finding in findings:
        measure = finding.measure
        if measure and finding.tier >= Tier.URGENT and LAB[measure.analyte] in MEASURES:
            series = request.chart.series(LAB[measure.analyte])
            for each in (r for r in series[-1:] if r.result.source == measure.source):
                cited = [e for e in finding.evidence if e.source == measure.source]
                yield Line(reading_in_words(request.chart, each), (*cited[:1],) or finding.evidence)


def being_handled(request: Request) -> list[Finding]:
    """The findings that the approved plan is for."""
    plan = [each for each in request.approved if each.verb not in (Verb.CALL, Verb.TELL)]
    return [each for each in request.in_hand if any(map(each.asks_for, plan))]


def what_to_do(request: Request) -> Iterator[Line]:
    """A change to a drug is passed on only once a clinician has approved it."""
    handled = being_handled(request)
    urgent = [each for each in (*request.pressing, *handled) if each.tier >= Tier.URGENT]
    if urgent:
        worst = max(urgent, key=lambda each: each.tier)
        when = "right away" if worst.tier is Tier.CRITICAL else "today"
        if worst in handled:
            ask = f"If we have not spoken yet, please call the office {when}."
        else:
            ask = f"We need to talk with you. Please call the office {when}."
        if worst.tier is Tier.CRITICAL:
            ask += " If you cannot reach us, go to the emergency department."
        if any(each.rule == "crit-suicide-risk" for each in urgent):
            ask += " You can call or text 988, the Suicide and Crisis Lifeline, at any hour."
        yield Line(ask, worst.evidence, mark=Mark.ALERT)
    undecided = [each for each in request.pressing if each.tier >= Tier.URGENT]
    paused = [s for each in undecided for s in each.steps if s.verb in DOWN - {Verb.LOWER}]
    if paused:
        ask = "Please talk with us before you next take {}."
        yield _about(ask.format(listed(map(_drug, paused), "or")), paused, undecided)
    yield from _plan(request.approved, handled)


def _plan(approved: Sequence[Step], handled: Sequence[Finding]) -> Iterator[Line]:
    known = [step for step in approved if any(each.asks_for(step) for each in handled)]
    for verb, words in _CHANGES.items():
        # A stop with a condition, such as "or halve the dose", is not a plain instruction.
        steps = [s for s in known if s.verb is verb and not (verb is Verb.STOP and s.detail)]
        if steps:
            names = listed(map(_drug, steps), "or" if verb is Verb.HOLD else "and")
            yield _about(words.format(names), steps, handled)
    if steps := [s for s in known if s.verb is Verb.STOP and s.detail]:
        ask = "Please talk with us before you next take {}."
        yield _about(ask.format(listed(map(_drug, steps), "or")), steps, handled)
    if steps := [s for s in known if s.verb is Verb.START]:
        yield _about("We would like to talk with you about a new medicine.", steps, handled)
    if steps := [s for s in known if s.verb is Verb.TEST and not s.after_days]:
        yield _about(f"We have ordered {listed(map(test_in_words, steps))}.", steps, handled)
    if steps := [s for s in known if s.verb is Verb.REFER]:
        yield _about(
            f"We are referring you for {listed(map(test_in_words, steps))}.", steps, handled
        )


def test_in_words(step: Step) -> str:
    name = step.text.removeprefix("Order ").removeprefix("Refer for ").removeprefix("Offer ")
    return _TESTS.get(step.targets[0], name) if step.targets else name


def _drug(step: Step) -> str:
    return step.text.partition(" ")[2]


def _about(text: str, steps: Sequence[Step], findings: Sequence[Finding]) -> Line:
    behind = (each for each in findings if any(map(each.asks_for, steps)))
    return Line(text, tuple(dict.fromkeys(e for each in behind for e in each.evidence)))
