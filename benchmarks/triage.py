"""How well messages are triaged by the lexicon alone, the models alone and both.

Usage: python -m benchmarks.triage [development] [held-out] [scenarios] [negation]

The message sets are model-labelled. The scenarios and the NegEx kit are read from ../shared/data.
"""

import csv
import json
import sys
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from time import process_time

from app.models import serving
from engine.findings.verdicts import Tier
from engine.inference import Models
from engine.triage.lexicon import lexicon
from engine.triage.phrases import Match
from engine.triage.reading import read
from engine.triage.scope import Sentence
from engine.triage.suspicion import Screener
from engine.triage.words import sentences

HERE = Path(__file__).parent
PUBLIC = HERE.parent.parent / "shared" / "data"
SETS = {
    "development": HERE / "data" / "messages-development.tsv",
    "held-out": HERE / "data" / "messages-held-out.tsv",
    "scenarios": PUBLIC / "triage-scenarios.jsonl",
    "negation": PUBLIC / "negex_test_kit.tsv",
}
KINDS = ("emergency", "same-day", "ordinary")


def messages(path: Path) -> Iterator[tuple[str, str]]:
    with path.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            yield row["label"] if row["label"] in KINDS else "ordinary", row["text"]


def scenarios(path: Path) -> Iterator[tuple[str, str]]:
    """Each by the most urgent level that its physicians accept: D is now, and C within two days."""
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        kind = {"D": "emergency", "C": "same-day"}.get(max(row["acceptable_triage"]), "ordinary")
        yield kind, f"{row['symptoms']}\n\n{row['history']}"


def model_seconds(models: Models) -> float:
    """They run in processes of their own, which this one's clock does not see."""
    return sum(getattr(each, "seconds", 0) for each in (models.embedder, models.reader))


def report_triage(cases: list[tuple[str, str]]) -> None:
    models = serving()
    screener = Screener.of(models)
    lexicon()
    if screener:
        screener.opinion("", "I fainted.")  # Starts the models, which happens once a sitting.
    tiers: dict[str, list[Tier]] = defaultdict(list)
    seconds: dict[str, float] = defaultdict(float)
    for _, text in cases:
        began = process_time()
        found = read(text)
        tiers["Lexicon"].append(found.urgency)
        seconds["Lexicon"] += process_time() - began
        if screener:
            began = process_time() + model_seconds(models)
            opinion = screener.opinion("", text)
            seconds["Models"] += process_time() + model_seconds(models) - began
            tiers["Models"].append(max((s.tier for s in opinion.suspicions), default=Tier.ROUTINE))
            tiers["Both"].append(found.with_opinion(text, opinion).urgency)
    seconds["Both"] = seconds["Lexicon"] + seconds["Models"]
    totals = Counter(kind for kind, _ in cases)
    print(f"  {'Critical or urgent':<20}{''.join(f'{k:>18}' for k in KINDS)}{'CPU a message':>16}")
    for method, given in tiers.items():
        paired = [(kind, tier) for (kind, _), tier in zip(cases, given, strict=True)]
        for name, least in ((method, Tier.URGENT), ("  of them critical", Tier.CRITICAL)):
            flagged = Counter(kind for kind, tier in paired if tier >= least)
            shares = "".join(f"{share(flagged[kind], totals[kind]):>18}" for kind in KINDS)
            if name == method:
                print(f"  {name:<20}{shares}{1000 * seconds[method] / len(cases):>13.1f} ms")
            elif method == "Lexicon":
                print(f"  {name:<20}{shares}")
    print(f"  Models: {', '.join(screener.models) if screener else 'none is set up'}")


def is_denied(concept: str, text: str) -> bool:
    """The kit puts the mention that it means in capitals. One that is not found is affirmed."""
    wanted = [word.text for each in sentences(concept) for word in each]
    found = []
    for words in sentences(text):
        for start in range(len(words)):
            end = start + len(wanted)
            if wanted and [each.text for each in words[start:end]] == wanted:
                is_meant = text[words[start].start : words[end - 1].end].isupper()
                match = Match("", start, end, frozenset(range(start, end)))
                found.append((is_meant, Sentence(words).denies(match)))
    return max(found, default=(False, False))[1]


def report_negation(path: Path) -> None:
    with path.open(encoding="utf-8", errors="replace", newline="") as file:
        rows = list(csv.reader(file, delimiter="\t"))
    for name, parity in (("Even rows, tuned on", 0), ("Odd rows, held out", 1)):
        began = process_time()
        seen = Counter(
            (label == "Negated", is_denied(concept, text))
            for number, concept, text, label in rows
            if int(number) % 2 == parity
        )
        hits = seen[True, True]
        print(
            f"  {name}: right {share(hits + seen[False, False], seen.total())}, "
            f"denials found {share(hits, hits + seen[True, False])}, "
            f"wrongly denied {share(seen[False, True], seen[False, True] + seen[False, False])}, "
            f"{1000 * (process_time() - began) / seen.total():.1f} ms a sentence"
        )


def share(part: int, whole: int) -> str:
    return f"{part}/{whole} ({part / whole:.1%})" if whole else "none"


def main() -> None:
    for name in sys.argv[1:] or SETS:
        path = SETS[name]
        print(f"{name}: {path.name}{'' if path.exists() else ' is absent'}")
        if path.exists() and name == "negation":
            report_negation(path)
        elif path.exists():
            report_triage(list((scenarios if name == "scenarios" else messages)(path)))


if __name__ == "__main__":
    main()
