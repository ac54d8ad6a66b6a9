"""What patients write. Triage can miss things, so a message is never clear until it is read."""

from collections.abc import Callable, Iterator

from engine.dates import days
from engine.findings.steps import Step, call
from engine.findings.verdicts import Tier
from engine.rules import (
    PRACTICE_POLICY,
    URGENT,
    Answer,
    Concern,
    Snapshot,
    Unknown,
    fired,
)
from engine.rules.overrides.common import override
from engine.text import listed
from engine.triage.inbox import Triaged, unsettled
from engine.triage.reading import Reason, leading


def is_about_suicide(reason: Reason) -> bool:
    return not {"suicide", "suicide_loss", "rejoining", "farewell"}.isdisjoint(reason.concepts)


def require_no_unread_message(chart: Snapshot) -> None:
    if unread := [each.message for each, _ in unsettled(chart) if each.is_waiting]:
        chart.seen += unread
        raise Unknown(f"The patient's message of {unread[0].when} needs a person to read it")


def alarming_messages(
    chart: Snapshot, wanted: Callable[[Reason], bool], *steps: Step
) -> list[Concern]:
    """A correction or a decision closes one. So does a visit, once someone has read it."""
    return [
        fired(
            headline,
            evidence=[each.message, *grounds],
            steps=steps,
            part=each.message.source,
            tier=tier,
            severity=1,
            since=each.message.when.day if each.message.when else chart.today,
            urgent_for=days(14),
        )
        for each, grounds in unsettled(chart)
        for headline, tier in _alarm(each, wanted)
    ]


def _alarm(triaged: Triaged, wanted: Callable[[Reason], bool]) -> Iterator[tuple[str, Tier]]:
    message, corrected = f"message of {triaged.message.when}", triaged.correction
    reasons = triaged.triage.reasons
    found = [each for each in reasons if each.tier is Tier.CRITICAL]
    suspected = [each.name for each in reasons if each.by_model and wanted(each)]
    if triaged.urgency is not Tier.CRITICAL:
        if suspected and not (corrected or (triaged.mark and triaged.mark.read)):
            yield f"A model suspects {listed(suspected)} in their {message}", URGENT
    elif names := [each.name for each in leading(found) if wanted(each)]:
        yield f"Their {message} mentions {listed(names[:3])}", Tier.CRITICAL
    elif corrected and not found and wanted(Reason("an emergency", Tier.CRITICAL, ())):
        yield f"{corrected.by} marked their {message} as an emergency", Tier.CRITICAL


@override("crit-message-red-flag", "Emergency in a message", PRACTICE_POLICY)
def red_flag(chart: Snapshot) -> Answer:
    """A patient may describe an emergency in a portal message, and expect it to be seen.

    Fires when triage, or a person, finds an emergency in a message: chest pain, signs of a stroke,
    major bleeding and the like, or something that the chart makes one, such as a head injury on an
    anticoagulant. A later visit closes it only once the message has been read, or is 30 days old.
    What only a model suspects is urgent until someone reads it. Otherwise it cannot tell while any
    message waits to be read.
    """
    step = call(
        "do not reply in writing; advise 911 if it is happening now, or else care today", when="now"
    )
    if not (concerns := alarming_messages(chart, lambda each: not is_about_suicide(each), step)):
        require_no_unread_message(chart)
    return concerns
