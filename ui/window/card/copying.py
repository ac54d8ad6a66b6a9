"""A card as plain text, for pasting into the EHR."""

from app.care.patients import Card
from engine.cards.outcomes import DecisionCandidate
from engine.dates import spell
from engine.views.printouts import naming


def as_text(card: Card) -> str:
    """It begins with whose it is, so that a paste into the wrong chart is noticed."""
    found, lines = card.outcome, [f"{naming(card.patient)}  ·  as of {spell(card.as_of)}"]
    if not isinstance(found, DecisionCandidate):
        return "\n".join([*lines, f"{found.reason}.", *(f"- {each}" for each in found.missing)])
    caveats = dict.fromkeys(each for finding in found.findings for each in finding.caveats)
    sections = {
        str(found.tier).capitalize(): [f.headline for f in found.findings if not f.echo],
        "Proposed": [str(step) for step in card.steps],
        "To settle": [f"{v.advice} ({v.because})" for c in found.conflicts for v in c.views],
        "Missing": [*caveats],
        "Evidence": [f"{each.says} ({each.when})" for each in found.evidence],
    }
    for title, items in sections.items():
        lines += ["", f"{title}:", *(f"- {each}" for each in items)] if items else []
    return "\n".join(lines)
