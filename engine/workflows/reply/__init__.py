"""A plain-language reply to a patient's message, for a clinician to edit and approve.

It promises no watching and gives no dose. A reply to an emergency says only where to get help.
"""

from collections.abc import Iterator

from engine.agents.models import prompts
from engine.facts import Message
from engine.findings.evidence import cite
from engine.findings.verdicts import Tier
from engine.text import excerpt, listed
from engine.triage.inbox import Triaged, inbox
from engine.triage.lexicon import lexicon
from engine.triage.reading import Triage
from engine.workflows import plain
from engine.workflows.paper import Line, Mark, Paper, line, parts
from engine.workflows.workflow import Request, Unsuitable, Workflow

CALL_911 = (
    "What you describe could be an emergency. Call 911 now, or have someone call for you. "
    "Do not drive yourself, and do not wait for another message from us."
)
CALL_988 = (
    "Please call or text 988, the Suicide and Crisis Lifeline, now. Someone is there day and "
    "night. If you have hurt yourself or are in danger, call 911. Please call our office too, so "
    "that we can talk."
)
_DESPAIR = {"suicide", "hopelessness"}
# Whoever did it may read the reply.
_NEVER_NAMED = "assault"
_NEXT = {
    Tier.URGENT: "This should be checked today. Please call the office now. If you cannot reach "
    "us, go to urgent care or the emergency department.",
    Tier.SOON: "Please call the office so that we can talk about this, or book a visit.",
}
_ABOUT = {
    "a refill": "We have your request for a refill. Please call if you are about to run out.",
    "an appointment": "Please call the office to find a time that suits you.",
    "a medication": "Please talk with us before you change how you take any medicine.",
}


def reply(request: Request) -> Paper:
    letter = _chosen(request)
    message, triage = letter.message, letter.triage
    title = f"Reply to {request.chart.patient.name}'s message of {message.when}"
    if emergency := list(_emergency(letter)):
        caution = "Phone them now. A written reply may not be read in time"
        return Paper(title, tuple(emergency), cautions=(caution,), verbatim=True)
    findings = [*request.pressing, *plain.being_handled(request)]
    results = dict.fromkeys(plain.worrying_results(request, findings))
    to_do = list(plain.what_to_do(request))
    if not any(each.mark is Mark.ALERT for each in to_do):
        to_do[:0] = _next(letter, has_plan=bool(to_do))
    is_low = any(m.is_symptom and m.concept in ("low_mood", *_DESPAIR) for m in triage.mentions)
    crisis_line = " If you think of harming yourself, call or text 988 at any hour." * is_low
    return Paper(
        title,
        (_thanks(message, triage), *results),
        parts(("What to do", to_do)),
        closing=plain.IN_AN_EMERGENCY + crisis_line,
        cautions=tuple(_cautions(request, letter)),
        verbatim=bool(triage.unreadable),
    )


def _chosen(request: Request) -> Triaged:
    """The message that was named; or else the most pressing of those that have no answer."""
    letters = inbox(request.chart)
    named = [each for each in letters if request.about in (each.id, each.message.source)]
    waiting = [each for each in letters if each.is_waiting or not each.answered]
    if found := named if request.about else waiting:
        return max(found, key=lambda each: (not each.seen_since, each.urgency, each.message.when))
    raise Unsuitable(
        f"The inbox has no {'such' if request.about else 'unanswered'} message of theirs"
    )


def _emergency(letter: Triaged) -> Iterator[Line]:
    """Any talk of suicide gets the crisis line, unless a person has judged it otherwise."""
    is_critical = letter.urgency is Tier.CRITICAL
    reasons = letter.triage.reasons if is_critical or not letter.correction else ()
    grave = [each for each in reasons if each.tier is Tier.CRITICAL or "suicide" in each.concepts]
    of_the_mind = [each for each in grave if _DESPAIR.intersection(each.concepts)]
    if is_critical and (grave != of_the_mind or not grave):
        yield line(CALL_911, letter.message, mark=Mark.ALERT)
    if of_the_mind:
        yield line(f"Thank you for telling us. {CALL_988}", letter.message, mark=Mark.ALERT)


def _thanks(message: Message, triage: Triage) -> Line:
    # A vague name, such as "a bodily complaint", is for sorting and not for a patient to read.
    exact = (each for each in triage.mentions if not lexicon().concepts[each.concept].vague)
    own = (each.name for each in exact if each.is_symptom and not each.by_model)
    is_private = any(each.concept == _NEVER_NAMED for each in triage.mentions)
    symptoms = [] if is_private else list(dict.fromkeys(own))[:3]
    about = f" about {listed(symptoms)}" if symptoms else ""
    (cited,) = cite([message])
    said = f"Thank you for your message{about}."
    return Line(said, (cited,), f"They wrote: “{excerpt(message.text, 1000)}”", Mark.QUOTE)


def _next(letter: Triaged, has_plan: bool) -> Iterator[Line]:
    message, triage = letter.message, letter.triage
    if triage.unreadable:
        yield line("Please call the office today, so that we can be sure we understand.", message)
    elif letter.urgency in _NEXT:
        yield line(_NEXT[letter.urgency], message)
    if letter.urgency < Tier.URGENT and not has_plan:
        yield from (line(_ABOUT[each], message) for each in triage.intents if each in _ABOUT)


def _cautions(request: Request, letter: Triaged) -> Iterator[str]:
    message, triage = letter.message, letter.triage
    if triage.unreadable:
        yield f"Read the message yourself. {triage.unreadable}"
    if any(each.whose for each in triage.mentions):
        yield "Someone may have written for another person. Check who will read this"
    if any(each.tier >= Tier.URGENT for each in request.pressing):
        yield "The card is undecided, so this changes no drug. Sending it does not close the card"
    if letter.urgency >= Tier.URGENT or any(f.tier is Tier.CRITICAL for f in request.pressing):
        yield "Phone them too. A written reply may not be read in time"
    elif "?" in message.text:
        yield "They asked a question. Check that this answers it"


WORKFLOW = Workflow(
    "Reply",
    "A reply to the patient's message, to edit and approve.",
    position=6,
    make=reply,
    prompt=prompts.REPLY,
    agent="inbox-drafting",
    for_patient=True,
    is_message=True,
)
