"""Each thing to do, said once: one call, one message, one draw, one change to each drug."""

import re
from collections import defaultdict
from collections.abc import Sequence

from msgspec.structs import replace

from engine.findings.steps import DOWN, DRUG_VERBS, DUE, IF_DONE, Step, Verb, order
from engine.terminology import CODE, LAB
from engine.text import listed

_POSITION = {verb: position for position, verb in enumerate(Verb)}
_DAYS_TO_RECONSIDER_A_HOLD = 3
# Requests for one test that are no more days apart than this are met by one draw.
_SAME_DRAW_DAYS = 5
# A repeat this far off needs an order of its own.
_OWN_ORDER_DAYS = 14
_CANNOT_WAIT = re.compile(r"\b(?:today|stat|now|same day|before)\b")


def merge(steps: Sequence[Step]) -> tuple[Step, ...]:
    """`steps` come most important first, and where two say the same the first wording stands."""
    by_verb: dict[Verb, list[Step]] = defaultdict(list)
    for step in dict.fromkeys(steps):
        by_verb[step.verb].append(step)
    by_verb[Verb.CALL] = _one_call(by_verb[Verb.CALL])
    by_verb[Verb.TELL] = _one_message(by_verb[Verb.TELL])
    changes_a_drug = any(step.verb in DRUG_VERBS for step in steps)
    by_verb[Verb.TEST] = _one_draw(by_verb[Verb.TEST], changes_a_drug)
    merged: list[Step] = []
    for step in (step for verb in Verb for step in by_verb[verb]):
        if not any(_covers(earlier, step) for earlier in merged):
            merged.append(step)
    if held := [step for step in merged if step.verb is Verb.HOLD]:
        merged.append(_restart(held))
    return tuple(sorted(merged, key=_place))


def _place(step: Step) -> tuple[bool, int]:
    return bool(step.after_days), _POSITION[Verb.CALL if step.comes_first else step.verb]


def _covers(earlier: Step, step: Step) -> bool:
    if (
        earlier.verb in DOWN and step.verb in DOWN
    ):  # Stopping covers holding, which covers lowering.
        return set(step.targets) <= set(earlier.targets)
    same_thing = earlier.targets == step.targets if step.targets else earlier.text == step.text
    return earlier.verb is step.verb and same_thing and step.verb is not Verb.TEST


def _one_call(calls: list[Step]) -> list[Step]:
    """The most pressing call is about the most pressing things; the rest is on the card."""
    clauses = (
        part for step in calls if step.text == calls[0].text for part in step.detail.split("; ")
    )
    return [replace(step, detail="; ".join(dict.fromkeys(clauses))) for step in calls[:1]]


def _one_message(messages: list[Step]) -> list[Step]:
    if len(messages) < 2:
        return messages
    sentences = dict.fromkeys(s for step in messages for s in re.split(r"(?<=\.) ", step.detail))
    due = [each.removeprefix(DUE).removesuffix(".") for each in sentences if each.startswith(DUE)]
    others = [each for each in sentences if not each.startswith(DUE) and each != IF_DONE]
    closing = IF_DONE.replace("this", "any of this") if len(due) > 1 else IF_DONE
    parts = [f"{DUE}{listed(due)}.", *others, closing] if due else others
    return [replace(messages[0], detail=" ".join(parts))]


def _one_draw(tests: list[Step], changes_a_drug: bool) -> list[Step]:
    """Two tests of one panel become the panel. A test is ordered once, at its earliest time."""
    requests: dict[tuple[str, ...], list[Step]] = defaultdict(list)
    for step in tests:
        panel = _panel(step)
        together = {
            each.targets
            for each in tests
            if each.after_days == step.after_days and panel in (_panel(each), *each.targets)
        }
        if panel and len(together) > 1:
            step = order(CODE[panel], step.detail, after_days=step.after_days)
        requests[step.targets].append(step)
    return [step for same in requests.values() for step in _orders(same, changes_a_drug)]


def _orders(requests: list[Step], changes_a_drug: bool) -> list[Step]:
    """For one test: the first draw, with the timing that matters most, and any repeat."""
    day = min(step.after_days for step in requests)
    details = [step.detail for step in requests if step.detail and step.after_days <= day + 1]
    detail = next(filter(_CANNOT_WAIT.search, details), details[0] if details else "")
    first = replace(requests[0], detail=detail, after_days=day)
    met_until = day + (_SAME_DRAW_DAYS if detail else 1)
    later = [step for step in requests if step.after_days > met_until]
    if not later:
        return [first]
    repeat = min(later, key=lambda step: step.after_days)
    gap = repeat.after_days - day
    # A check of a drug change is not met by a draw from before it took effect.
    if gap >= _OWN_ORDER_DAYS or (changes_a_drug and gap > _SAME_DRAW_DAYS):
        return [first, repeat]
    return [replace(first, detail=f"{detail or 'now'}; repeat {repeat.detail}".rstrip())]


def _panel(step: Step) -> str:
    return LAB[step.targets[0]].panel if step.targets[0] in LAB else ""


def _restart(held: Sequence[Step]) -> Step:
    """A held drug that nobody restarts is a harm of its own."""
    names = listed(step.text.removeprefix("Hold ") for step in held)
    return Step(
        Verb.ASSESS,
        f"Decide whether to restart {names}",
        targets=tuple(target for step in held for target in step.targets),
        detail=f"in {_DAYS_TO_RECONSIDER_A_HOLD} days, with the new results",
        after_days=_DAYS_TO_RECONSIDER_A_HOLD,
    )
