"""Cards and verdicts, in words and as JSON fields."""

from collections.abc import Iterable, Mapping, Sequence

from app.cards.queue import Row
from engine.agents.conclusion import Remark
from engine.cards.assess import Assessment
from engine.cards.handoffs import Tray
from engine.cards.outcomes import DecisionCandidate
from engine.findings.verdicts import Finding, Status, Verdict
from ui.wording import cards as wording

Fields = dict[str, object]


def row(row: Row, tray: Tray) -> tuple[str, Fields]:
    card, patient = row.card, row.patient
    text = f"{card.id}  {card.tier!s:<8} {card.score:>3}  {patient.name}: {card.headline}"
    return f"{text}{row.placing.note and f'  [{row.placing.note}]'}", {
        "id": card.id,
        "patient": patient.id,
        "tier": str(card.tier),
        "score": card.score,
        "list": tray,
        "handoff": row.placing.note,
        "name": patient.name,
        "mrn": patient.mrn,
        "headline": card.headline,
        "synthetic": patient.synthetic,
    }


def explanation_fields(
    found: Assessment, said: Sequence[Remark], trays: Mapping[str, Tray]
) -> Fields:
    outcome = found.outcome
    fields: Fields = {
        "patient": outcome.patient,
        "name": found.snapshot.patient.name,
        "mrn": found.snapshot.patient.mrn,
        "outcome": outcome.outcome,
        "id": outcome.id,
        "tier": None,
        "missing": outcome.missing,
        "deferred": outcome.deferrals,
        "set_aside": [{"finding": s.finding.key, "why": s.why} for s in outcome.set_aside],
        "versions": outcome.versions,
        "state_version": outcome.state_version,
        "rules": [_verdict_fields(verdict) for verdict in found.verdicts],
    }
    if not isinstance(outcome, DecisionCandidate):
        return fields | {"reason": outcome.reason}
    return fields | {
        "tier": str(outcome.tier),
        "list": trays.get(outcome.id, str(outcome.worklist)),
        "score": outcome.score.total,
        "score_factors": outcome.score.factors,
        "what_changed": outcome.what_changed,
        "why_now": outcome.why_now,
        "findings": list(map(_finding_fields, outcome.findings)),
        "steps": [str(step) for step in outcome.steps],
        "conflicts": [{"question": str(c.step), "views": c.views} for c in outcome.conflicts],
        "also_due": list(map(_finding_fields, outcome.also_due)),
        "evidence": outcome.evidence,
        "confidence": outcome.confidence,
        "approver": outcome.approver,
        "agents": outcome.agents,
        "models": outcome.models,
        "reasoning": said,
        "created_at": outcome.created_at,
        "expires_at": outcome.expires_at,
    }


def _verdict_fields(verdict: Verdict) -> Fields:
    return {
        "id": verdict.rule,
        "status": verdict.status,
        "reason": verdict.reason,
        "evidence": list(dict.fromkeys(each.source for each in verdict.evidence)),
        **({"tier": str(max(f.tier for f in verdict.findings))} if verdict.findings else {}),
    }


def _finding_fields(finding: Finding) -> Fields:
    return {
        "key": finding.key,
        "tier": str(finding.tier),
        "headline": finding.headline,
        "searched": finding.searched,
        "returned": finding.returned,
        "steps": [str(step) for step in finding.steps],
    }


def explanation(found: Assessment, said: Sequence[Remark], *, every_rule: bool) -> str:
    outcome, patient = found.outcome, found.snapshot.patient
    who = f"{patient.name} ({patient.id}{', synthetic' * patient.synthetic})"
    if isinstance(outcome, DecisionCandidate):
        sections = [
            f"{who}: {outcome.tier}, score {outcome.score.total}, card {outcome.id}",
            listing(
                "Findings",
                (f"{f.headline}. {f.returned or f.why} [{f.key}]" for f in outcome.findings),
            ),
            listing("Next steps", (f"{n}. {step}" for n, step in enumerate(outcome.steps, 1))),
            listing(
                "Conflicts",
                (f"{v.advice} ({v.because})" for c in outcome.conflicts for v in c.views),
            ),
            listing("Evidence", (f"{e.says} ({e.when}) [{e.source}]" for e in outcome.evidence)),
            listing("Specialists", (f"{r.by}: {r.text}" for r in said)),
            listing("Also due", (finding.headline for finding in outcome.also_due)),
        ]
    else:
        sections = [f"{who}: {outcome.reason}"]
    sections += [
        listing("Deferred", (f"{d.advice}. {wording.deferral(d)}" for d in outcome.deferrals)),
        listing("Set aside", (f"{s.finding.headline}. {s.why}" for s in outcome.set_aside)),
        listing("Missing", outcome.missing),
    ]
    if every_rule:
        in_order = sorted(found.verdicts, key=lambda each: list(Status).index(each.status))
        sections.append(listing("Rules", (f"{v.status:<8} {v.rule}  {v.reason}" for v in in_order)))
    return "\n".join(filter(None, sections)) + "\n"


def listing(title: str, lines: Iterable[str]) -> str:
    body = "".join(f"\n    {line.rstrip()}" for line in lines)
    return body and f"  {title}{body}"
