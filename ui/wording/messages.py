"""Messages and their triage, in the same words in the window and on the command line."""

from engine.dates import Precision, spell
from engine.facts import Message
from engine.findings.rule import Specialty
from engine.findings.verdicts import Tier
from engine.text import listed, sentence
from engine.triage.inbox import Triaged
from engine.triage.reading import Mention, Reason, Triage


def headline(triage: Triage) -> str:
    if triage.unreadable and all(each.tier <= triage.unreadable.tier for each in triage.reasons):
        return "Could not be read"
    if triage.reasons:
        return sentence(triage.reasons[0].name)
    return sentence(listed(triage.intents[:2])) if triage.intents else "No symptom recognized"


def quoted(triage: Triage, reason: Reason) -> str:
    """The words behind a reason, and whose symptom it is."""
    own = [m for m in triage.mentions if m.concept in reason.concepts and m.standing.counts]
    if not own:
        return ""
    words = ", ".join(dict.fromkeys(f"“{' '.join(each.words.split())}”" for each in own[:3]))
    whose = next((f", said of “{each.whose}”" for each in own if each.whose), "")
    return f"{'Suspected by a model from ' if reason.by_model else ''}{words}{whose}"


def set_aside(triage: Triage) -> list[Mention]:
    """Symptoms that were named, but not counted."""
    counted = {each.concept for each in triage.mentions if each.standing.counts}
    others = (m for m in triage.mentions if m.tier > Tier.ROUTINE and m.concept not in counted)
    # "No belly pain" denies pain too, which need not be said twice.
    widest = sorted(others, key=lambda each: each.start - each.end)
    ends = {each.end: each for each in reversed(widest)}
    return list({each.concept: each for _, each in sorted(ends.items())}.values())


def sent(message: Message) -> str:
    when = message.when
    if when.precision is not Precision.TIME:
        return str(when)
    return f"{when} at {when.on_the_wall():%H:%M}"


def specialist(id: str) -> str:
    return Specialty[id].value


def state(triaged: Triaged) -> str:
    if (mark := triaged.mark) and mark.read:
        return f"Read by {mark.by} on {spell(mark.at.date())} at {mark.at:%H:%M}"
    if triaged.seen_since:
        return "Seen at a visit since"
    return "Replied to in the EHR" if triaged.answered else "Not read yet"


def correction(triaged: Triaged) -> str:
    if (made := triaged.correction) is None:
        return ""
    said = f"{made.by} changed this from {triaged.triage.urgency} to {made.urgency}"
    return f"{said} on {spell(made.at.date())}{made.why and f': {made.why}'}"


def read_by(triage: Triage) -> str:
    if not triage.models:
        return "Checked against a list of phrases. No model has read it."
    names = (each.partition("@")[0] for each in triage.models)
    return f"Checked against a list of phrases, and read by {listed(names)}."
