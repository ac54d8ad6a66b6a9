"""Whether a referral is ready to send: the reason, what goes with it, and one disposition."""

from collections.abc import Iterator, Sequence
from enum import StrEnum

from msgspec.structs import replace

from engine.dates import months
from engine.findings.evidence import describe
from engine.findings.verdicts import Finding, Tier
from engine.rules.circumstances import hospice
from engine.rules.history import documented, seen_for
from engine.terminology import LAB
from engine.text import listed, sentence
from engine.workflows import extracts
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.referral.services import SERVICES, Need, Service
from engine.workflows.workflow import Request, Workflow


class Disposition(StrEnum):
    """The first that fits is the one."""

    SEND_NOW = "Send now"
    ACUTE_FIRST = "Treat the acute problem first"
    REFERRED = "Already referred"
    UNDER_CARE = "Already under their care"
    CANNOT_TELL = "Cannot tell"
    NO_REASON = "No reason found"
    NOT_READY = "Not ready"
    READY = "Ready to send"


def assess(request: Request) -> Paper:
    chart = request.chart
    service = SERVICES[request.about] if request.about else _likeliest(request)
    reasons = list(_reasons(request, service))
    checked = {need: _check(request, need) for need in service.needs}
    return Paper(
        f"Referral of {chart.patient.name} to {service.codes.key}",
        (_disposition(request, service, reasons, checked),),
        parts(
            ("Reason", reasons),
            ("Needed", (said for need, said in checked.items() if need.essential)),
            ("Helpful", (said for need, said in checked.items() if not need.essential)),
            ("Medications", extracts.medicines(request)),
            ("Allergies", extracts.allergies(request)),
        ),
        about=service.codes.key,
        cautions=("In hospice care. Check that this fits their goals",) * bool(hospice(chart)),
    )


def _calls_for(finding: Finding, service: Service) -> bool:
    """Whether it asks for the referral, or for one already made to be followed up."""
    return any(service.codes.key in step.targets for step in finding.steps)


def _likeliest(request: Request) -> Service:
    def weight(service: Service) -> tuple[bool, int]:
        is_called_for = any(_calls_for(each, service) for each in (*request.open, *request.in_hand))
        return is_called_for, len(list(_reasons(request, service)))

    return max(SERVICES.values(), key=weight)


def _reasons(request: Request, service: Service) -> Iterator[Line]:
    for each in (*request.open, *request.in_hand):
        is_related = each.measure and LAB[each.measure.analyte] in service.analytes
        if _calls_for(each, service) or (is_related and each.tier > Tier.ROUTINE and not each.echo):
            yield extracts.found(each)
    for problem in dict.fromkeys(filter(None, map(request.chart.has, service.diagnoses))):
        yield line(f"{extracts.untagged(problem.what)}, since {problem.when}", problem)


def _name(need: Need) -> str:
    return "blood pressure" if need.test is LAB.systolic else need.test.name


def _check(request: Request, need: Need) -> Line:
    chart, span = request.chart, months(need.months)
    doubts = len(chart.doubts)
    last = extracts.last_done(chart, need.test)
    name, lacking = sentence(_name(need)), Mark.NO if need.essential else Mark.OPEN
    if last and last[0].when.day >= span.before(chart.today):
        return replace(last[1], mark=Mark.YES)
    if order := extracts.open_order(chart, need.test.key):
        return line(f"{name}: ordered on {order.when}, with no result yet", order, mark=Mark.WAIT)
    if len(chart.doubts) > doubts:
        return request.absent(f"{name}: cannot tell", chart.doubts[-1], Mark.UNSURE)
    if last:
        return Line(
            f"{name}: none in the last {span}",
            last[1].evidence,
            f"The last was on {last[0].when}",
            lacking,
        )
    return request.absent(f"{name}: none on record", mark=lacking)


def _disposition(
    request: Request, service: Service, reasons: Sequence[Line], checked: dict[Need, Line]
) -> Line:
    chart, year = request.chart, months(12)

    def so(disposition: Disposition, mark: Mark, why: str, *basis: Line | Finding) -> Line:
        evidence = tuple(dict.fromkeys(e for each in basis for e in each.evidence))
        return Line(disposition, evidence or request.absent("").evidence, sentence(why), mark)

    for each in request.pressing:
        if each.tier >= Tier.URGENT and _calls_for(each, service):
            why = f"{each.headline}. Do not wait for anything that is missing"
            return so(Disposition.SEND_NOW, Mark.ALERT, why, each)
    for each in request.pressing:
        if each.tier is Tier.CRITICAL or (each.tier is Tier.URGENT and each.episode):
            why = f"{each.headline}. That cannot wait for a referral"
            return so(Disposition.ACUTE_FIRST, Mark.ALERT, why, each)
    if order := extracts.open_order(chart, service.codes.key):
        return so(Disposition.REFERRED, Mark.WAIT, f"Open since {order.when}", line("", order))
    for seen in [*seen_for(chart, service.codes, year), documented(chart, service.codes, year)]:
        if seen:
            why = f"{extracts.untagged(describe(seen))}, {seen.when}"
            return so(Disposition.UNDER_CARE, Mark.YES, why, line("", seen))
    lacking = {n: said for n, said in checked.items() if n.essential and said.mark is not Mark.YES}
    if any(each.mark is Mark.UNSURE for each in lacking.values()) or (chart.doubts and not reasons):
        return so(Disposition.CANNOT_TELL, Mark.UNSURE, "Part of the chart could not be read")
    if not reasons:
        why = "No diagnosis or finding points to this service. Symptoms in notes were not read"
        return so(Disposition.NO_REASON, Mark.UNSURE, why)
    if lacking:
        why = f"Still needed: {listed(map(_name, lacking))}"
        return so(Disposition.NOT_READY, Mark.NO, why, *lacking.values())
    return so(
        Disposition.READY,
        Mark.YES,
        "The reason is on the chart, and nothing essential is missing",
        *reasons,
    )


WORKFLOW = Workflow(
    "Referral",
    "Whether a referral is ready to send, and what it still needs.",
    position=3,
    make=assess,
    asks="Refer to",
    choices={key: key.capitalize() for key in SERVICES},
)
