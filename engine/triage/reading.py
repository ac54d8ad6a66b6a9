"""Read one message with the lexicon, and weigh what was found."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache

from msgspec import Struct
from msgspec.structs import replace

from engine.findings.verdicts import Tier
from engine.triage import numbers
from engine.triage.legibility import Obstacle, obstacle
from engine.triage.lexicon import lexicon
from engine.triage.notes import Opinion
from engine.triage.phrases import Match
from engine.triage.scope import Sentence, Standing
from engine.triage.words import sentences

# In a combination, this stands for any symptom at all.
ANY_SYMPTOM = "symptom"


class Mention(Struct, frozen=True):
    """`words` are the message's own, from `start` to `end`."""

    concept: str
    name: str
    tier: Tier
    words: str
    start: int
    end: int
    standing: Standing = Standing.PRESENT
    # As the writer put it ("my husband"), when it is not the writer.
    whose: str = ""
    by_model: bool = False

    @property
    def is_symptom(self) -> bool:
        return self.standing.counts and self.tier > Tier.ROUTINE


class Reason(Struct, frozen=True):
    """A symptom, or several things that matter together."""

    name: str
    tier: Tier
    concepts: tuple[str, ...]
    by_model: bool = False


class Triage(Struct, frozen=True):
    mentions: tuple[Mention, ...]
    # The most pressing first.
    reasons: tuple[Reason, ...]
    timing: tuple[str, ...]
    intents: tuple[str, ...]
    unreadable: Obstacle | None
    models: tuple[str, ...] = ()

    @property
    def urgency(self) -> Tier:
        least = self.unreadable.tier if self.unreadable else Tier.ROUTINE
        return max([least, *(each.tier for each in self.reasons)])

    @property
    def symptoms(self) -> list[str]:
        found = sorted(_exact([m for m in self.mentions if m.is_symptom]), key=lambda m: -m.tier)
        return list(dict.fromkeys(each.name for each in found))

    @property
    def specialists(self) -> list[str]:
        """The ids of the agents most likely to help, those for the gravest reason first."""
        concepts = [lexicon().concepts[key] for each in self.reasons for key in each.concepts]
        found = [agent for each in concepts for agent in each.specialists]
        asked = {"a refill": "medication", "a medication": "medication"}
        asked |= {"prevention": "prevention"}
        return list(dict.fromkeys([*found, *(asked[i] for i in self.intents if i in asked)]))

    def given(self, circumstances: Iterable[str]) -> Triage:
        """Weighed again, with what the chart knows and the writer may not have said."""
        return replace(self, reasons=_reasons(self.mentions, circumstances))

    def with_opinion(self, text: str, opinion: Opinion) -> Triage:
        """Whatever the models said, everything that the lexicon found stands."""
        concepts = lexicon().concepts
        added = (
            Mention(key, concepts[key].name, each.tier, text[start:end], start, end, by_model=True)
            for each in opinion.suspicions
            for key, start, end in [(each.concept, each.start, each.end)]
            if key in concepts
        )
        mentions = (*self.mentions, *added)
        return replace(self, mentions=mentions, reasons=_reasons(mentions), models=opinion.models)


@lru_cache(4096)
def read(text: str) -> Triage:
    parsed = [Sentence(words) for words in sentences(text)]
    mentions: list[Mention] = []
    topic = ""
    for sentence in parsed:
        keys = {each.key for each in sentence.matches}
        meant = {key for key in keys if key in lexicon().concepts and f"{key} unless" not in keys}
        named = [each for each in sentence.matches if each.key in meant]
        found = [*named, *numbers.readings(sentence, topic)]
        mentions += _distinct(text, sentence, found)
        topic = numbers.topic_of(sentence)
    keys = {match.key for sentence in parsed for match in sentence.matches}
    intents = [key for key in lexicon().intents if key in keys]
    if any(each.is_symptom for each in mentions):
        intents.insert(0, "symptoms")
    timing = dict.fromkeys(words for each in parsed for words in _timing(text, each))
    return Triage(
        tuple(mentions), _reasons(mentions), tuple(timing), tuple(intents), obstacle(text, parsed)
    )


def leading(reasons: Iterable[Reason]) -> list[Reason]:
    """The reasons, without those that an earlier, graver one already takes in."""
    kept: list[Reason] = []
    for reason in reasons:
        covered = {concept for each in kept for concept in each.concepts}
        if not covered.issuperset(reason.concepts):
            kept.append(reason)
    return kept


def _mention(text: str, sentence: Sentence, match: Match) -> Mention:
    concept, standing = lexicon().concepts[match.key], sentence.standing(match)
    tier = concept.tier
    if concept.lasting and standing is Standing.PAST:
        standing = Standing.PRESENT
    # An emergency that has eased is still one: a stroke's warning passes in minutes.
    if tier is Tier.URGENT and standing in (Standing.EASING, Standing.LONGSTANDING):
        tier = Tier.SOON
    person = sentence.subject(match)
    whose = text[slice(*_place(sentence, person))] if person else ""
    start, end = _place(sentence, match)
    return Mention(match.key, concept.name, tier, text[start:end], start, end, standing, whose)


def _place(sentence: Sentence, match: Match) -> tuple[int, int]:
    return sentence.words[match.start].start, sentence.words[match.end - 1].end


def _distinct(text: str, sentence: Sentence, matches: Sequence[Match]) -> list[Mention]:
    """One for each concept in a sentence: that which counts most, in the fewest words."""
    best: dict[str, Mention] = {}
    for match in sorted(matches, key=lambda each: each.end - each.start):
        held = best.get(match.key)
        if held is None or held.standing is not Standing.PRESENT:
            found = _mention(text, sentence, match)
            best[match.key] = max(held or found, found, key=lambda m: (m.standing.counts, m.tier))
    return sorted(best.values(), key=lambda each: (each.start, -each.tier))


def _timing(text: str, sentence: Sentence) -> Iterator[str]:
    reached = 0
    times = (each for each in sentence.matches if each.key == "timing")
    for match in sorted(times, key=lambda each: (each.start, -each.end)):
        if match.start >= reached:
            reached = match.end
            yield text[slice(*_place(sentence, match))]


def _exact(symptoms: Sequence[Mention]) -> list[Mention]:
    concepts = lexicon().concepts
    exact = [each for each in symptoms if not (each.by_model or concepts[each.concept].vague)]
    gravest = max((each.tier for each in exact), default=Tier.ROUTINE)
    return [m for m in symptoms if m.tier > gravest or not concepts[m.concept].vague]


def _reasons(mentions: Sequence[Mention], circumstances: Iterable[str] = ()) -> tuple[Reason, ...]:
    symptoms = [each for each in mentions if each.is_symptom]
    reasons = [Reason(m.name, m.tier, (m.concept,), m.by_model) for m in _exact(symptoms)]
    active = (Standing.PRESENT, Standing.LONGSTANDING)
    held = {key: key for key in circumstances} | {
        m.concept: m.concept
        for m in mentions
        if not m.by_model and (m.standing in active or (m.standing.counts and not m.is_symptom))
    }
    if own := [each for each in symptoms if each.concept in held]:
        held[ANY_SYMPTOM] = max(own, key=lambda each: each.tier).concept
    reasons += _combined(held)
    best: dict[str, Reason] = {}
    for each in sorted(reasons, key=lambda r: (-r.tier, r.by_model, -len(r.concepts))):
        best.setdefault(each.name, each)
    return tuple(best.values())


def _combined(held: Mapping[str, str]) -> Iterator[Reason]:
    """A combination's name may call its parts {0}, {1} and so on."""
    for combination in lexicon().combinations:
        parts: list[str] = []
        for choices in combination.needs:
            found = (held[key] for key in choices.split() if key in held)
            if not (part := next((key for key in found if key not in parts), None)):
                break
            parts.append(part)
        else:
            name = combination.name.format(*(lexicon().concepts[key].name for key in parts))
            yield Reason(name, combination.tier, tuple(parts))
