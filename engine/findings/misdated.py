"""A result, diagnosis or drug that is dated in the future can raise an alarm, but never end one."""

from collections.abc import Iterable, Iterator

from msgspec.structs import replace

from engine.findings.steps import DOWN
from engine.findings.verdicts import Finding, Status, Tier, Verdict
from engine.snapshot import Snapshot
from engine.snapshot.inquiry import why_misdated


def with_alarms(
    chart: Snapshot, verdicts: Iterable[Verdict], on_trust: Iterable[Verdict]
) -> Iterator[Verdict]:
    """Adds what cannot wait in `on_trust`: the same rules' verdicts with those facts counted.

    That raises a card, but fires no rule: nobody knows whether they hold today.
    """
    reasons = {fact.source: why_misdated(fact) for fact in chart.misdated}
    for verdict, other in zip(verdicts, on_trust, strict=True):
        alarms = [
            _alarm(finding, verdict, caveats)
            for finding in other.findings
            if _cannot_wait(finding)
            and (caveats := [reasons[e.source] for e in finding.evidence if e.source in reasons])
        ]
        if not alarms:
            yield verdict
            continue
        findings = (*verdict.findings, *alarms)
        evidence = tuple(dict.fromkeys(e for each in findings for e in each.evidence))
        alarmed = replace(verdict, evidence=evidence, findings=findings)
        if verdict.status is Status.FIRED:
            yield alarmed
        else:
            yield replace(alarmed, status=Status.UNKNOWN, reason=alarms[0].caveats[0])


def _cannot_wait(finding: Finding) -> bool:
    """The time to say that a drug is unsafe is before it starts."""
    cuts_a_drug = any(step.verb in DOWN for step in finding.steps)
    return finding.tier >= (Tier.SOON if cuts_a_drug else Tier.URGENT)


def _alarm(finding: Finding, beside: Verdict, caveats: list[str]) -> Finding:
    is_taken = any(each.key == finding.key for each in beside.findings)
    return replace(
        finding,
        part=f"{finding.part}+misdated".lstrip("+") if is_taken else finding.part,
        caveats=tuple(dict.fromkeys([*caveats, *finding.caveats])),
        echo=any(each.headline == finding.headline for each in beside.findings),
        measure=None,  # It has no place on a plot.
    )
