"""Screening for liver fibrosis."""

from itertools import takewhile

from msgspec import Struct

from engine.calculators.liver import fib4
from engine.dates import age_on, months
from engine.findings.evidence import Citable
from engine.findings.steps import assess, order, refer
from engine.readings import Reading
from engine.rules import CLEAR, ROUTINE, SOON, Answer, Excluded, Snapshot, Unknown, fired, rule
from engine.rules.circumstances import exclude, exclude_pregnancy
from engine.rules.diabetes import sources
from engine.rules.diabetes.kinds import type_2
from engine.terminology import CODE, LAB

_YEAR = months(12)
# About ten times the upper limit, which fatty liver does not reach.
_ACUTE_INJURY = 400


class Draw(Struct, frozen=True):
    """Liver enzymes from one day, with the platelet count nearest to them."""

    ast: Reading
    alt: Reading
    platelets: Reading
    age: int

    @property
    def is_acute(self) -> bool:
        return self.ast.acute or max(self.ast.value, self.alt.value) >= _ACUTE_INJURY

    @property
    def score(self) -> float:
        return round(fib4(self.age, self.ast.exact, self.alt.exact, self.platelets.exact), 2)


def _draws(chart: Snapshot) -> list[Draw]:
    counts = [each for each in chart.series(LAB.platelets) if not each.acute]
    counts = counts or chart.series(LAB.platelets)
    alts = {each.day: each for each in chart.series(LAB.alt)}
    return [
        Draw(
            ast,
            alts[ast.day],
            min(reversed(counts), key=lambda count: abs(count.day - ast.day)),
            age_on(ast.day, chart.patient.when.day),
        )
        for ast in chart.recent(LAB.ast, months(36))
        if ast.day in alts and counts
    ]


def _at_risk(chart: Snapshot) -> list[Citable]:
    if diabetes := type_2(chart):
        return [diabetes]
    prediabetes = chart.has(CODE.prediabetes)
    if not prediabetes:
        return []
    bmi = chart.latest(LAB.bmi, months(24))
    obese = (bmi if bmi.at_least(30) else None) if bmi else chart.has(CODE.obesity)
    return [prediabetes, obese] if obese else []


@rule("dm-liver-fibrosis", "Raised liver fibrosis score", tier=ROUTINE, source=sources.LIVER)
def liver_fibrosis(
    chart: Snapshot, *, raised: float = 1.3, raised_from_65: float = 2, high: float = 2.67
) -> Answer:
    """Fatty liver can scar its way to cirrhosis with no symptoms and normal enzymes.

    Fires in type 2 diabetes, or prediabetes with obesity, when FIB-4 from the last 12 months'
    results is {raised} or more ({raised_from_65} from age 65), with no elastography or ELF test in
    24 months. Above {high} it is "soon". Not under 35, in pregnancy or known cirrhosis, nor on
    results from a hospital stay or with an enzyme of 400 U/L or more.
    """
    reasons = _at_risk(chart)
    if not reasons:
        return CLEAR
    if chart.age < 35:
        raise Excluded("FIB-4 is unreliable under age 35")
    exclude(chart, CODE.cirrhosis)
    if chart.done(CODE.liver_fibrosis_test, within=months(24)):
        return CLEAR
    cutoff = _YEAR.before(chart.today)
    draws = _draws(chart)
    current = [each for each in draws if min(each.ast.day, each.platelets.day) >= cutoff]
    if not current:
        raise Unknown(f"No AST, ALT and platelet count in the last {_YEAR}")
    draw = next((each for each in reversed(current) if not each.is_acute), None)
    if not draw or draw.platelets.acute:
        raise Excluded("The results are from an acute illness")
    chart.seen += [draw.ast, draw.alt, draw.platelets]
    if draw.score < (raised_from_65 if draw.age >= 65 else raised):
        return CLEAR
    exclude_pregnancy(chart)
    settled = (each for each in reversed(draws) if not each.is_acute)
    high_run = [*takewhile(lambda each: each.score > high, settled)]
    return fired(
        f"FIB-4 {draw.score:.2f} on {draw.ast.when}, with no test for liver fibrosis",
        evidence=[draw.ast, draw.alt, draw.platelets, *reasons],
        searched="Looked for elastography or an ELF test in the last 2 years",
        steps=[
            assess("Ask about alcohol, and look for other causes of liver disease"),
            order(CODE.liver_fibrosis_test),
            refer(CODE.hepatology) if high_run else None,
        ],
        tier=SOON if high_run else ROUTINE,
        since=(high_run[-1] if high_run else draw).ast.day,
    )
