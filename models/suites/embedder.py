"""Can it find the passage of a chart that a search means?"""

from collections.abc import Iterator, Sequence
from operator import mul

from engine.inference import Embedder, Vector
from models.suites import Aspect, Measure, Suite, cases, share

# Search and triage take likeness at face value, so a model's scale must put this between
# what is related and what is not.
_RELATED = 0.4


def _run(model: Embedder) -> Iterator[Measure]:
    data = cases("embedder")
    texts = [passage for passage, *_ in data["passages"]]
    passages = model.embed(texts)
    wanted = [at for at, (_, *searches) in enumerate(data["passages"]) for _ in searches]
    searches = model.embed([search for _, *both in data["passages"] for search in both])
    buried = model.embed([f"{data['before']} {text} {data['after']}" for text in texts])
    unanswered = model.embed(data["unanswered"])

    def first(among: Sequence[Vector]) -> Iterator[bool]:
        for search, right in zip(searches, wanted, strict=True):
            scores = _likeness(search, among)
            yield scores.index(max(scores)) == right

    yield share(Aspect.CORRECTNESS, "Finds the right passage first", first(passages), at_least=0.6)
    yield share(
        Aspect.ABSTENTION,
        "Finds nothing when nothing is there",
        (max(_likeness(search, passages)) < _RELATED for search in unanswered),
        at_least=0.8,
    )
    yield share(Aspect.GROUNDING, "Finds it inside a longer note", first(buried), at_least=0.6)
    strays = [max(_likeness(search, passages)) for search in unanswered]
    matches = [_likeness(each, passages)[at] for each, at in zip(searches, wanted, strict=True)]
    yield share(
        Aspect.CALIBRATION,
        "Scores a true match above a false one",
        (match > stray for match in matches for stray in strays),
        at_least=0.75,
    )


def _likeness(search: Vector, passages: Sequence[Vector]) -> list[float]:
    return [sum(map(mul, search, passage, strict=False)) for passage in passages]


SUITE = Suite("1", _run, calls=108, most_seconds=0.2)
