"""Thoughts of suicide."""

from engine.dates import days
from engine.findings.steps import assess, call
from engine.readings import is_later
from engine.rules import (
    CLEAR,
    PRACTICE_POLICY,
    Answer,
    Excluded,
    Snapshot,
    fired,
    graded,
)
from engine.rules.overrides.common import override
from engine.rules.overrides.messages import (
    alarming_messages,
    is_about_suicide,
    require_no_unread_message,
)
from engine.terminology import CODE, LAB

_STEPS = (
    call("speak to them in person, and give the 988 crisis line", when="now"),
    assess("Assess suicide risk today"),
)


@override("crit-suicide-risk", "Thoughts of suicide", PRACTICE_POLICY)
def suicide_risk(chart: Snapshot) -> Answer:
    """Any thought of death or self-harm needs a risk assessment on the same day.

    Fires when the latest PHQ-9 item 9 is 1 or more and no risk assessment is recorded on or after
    that day, or when a message with no assessment since speaks of suicide. What only a
    model suspects is urgent until someone reads it. Otherwise it cannot tell while a message from
    the patient waits to be read.
    """
    written = alarming_messages(chart, is_about_suicide, *_STEPS)
    assessed = chart.done(CODE.suicide_risk_assessment) if written else None
    if since := [c for c in written if not assessed or (c.since and c.since >= assessed.when.day)]:
        return since
    answer = chart.latest(LAB.phq9_self_harm)
    if not answer or answer.below(1):
        if assessed:
            raise Excluded(f"Risk was assessed on {assessed.when}")
        require_no_unread_message(chart)
        return CLEAR
    assessment = chart.done(CODE.suicide_risk_assessment)
    if assessment and assessment.when and not is_later(answer.when, assessment.when):
        require_no_unread_message(chart)
        raise Excluded(f"Risk was assessed on {assessment.when}")
    return fired(
        f"Reported thoughts of death or self-harm on {answer.when}, with no risk assessment since",
        evidence=[answer],
        steps=_STEPS,
        trend=answer,
        severity=graded(answer.value, 0, 3),
        urgent_for=days(14),
    )
