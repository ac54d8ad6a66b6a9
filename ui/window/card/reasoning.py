"""What agents added to a card."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtWidgets import QLayout

from app.care.patients import Card
from engine.agents.conclusion import Kind, Remark
from engine.agents.story import NO_AGENT, Chapter
from ui.window.kit.controls import Button, Fold, Pressable
from ui.window.kit.icons import Icon
from ui.window.kit.parts import STRETCH, Item, column, label, row, section
from ui.window.kit.theme import Tone, Type

OnRemark = Callable[[Remark], object]

_LOOKS: dict[Kind, tuple[str, Tone, str]] = {
    "raise": ("triangle-alert", "urgent", "Raises this card: "),
    "doubt": ("circle-question-mark", "urgent", "Doubts a finding: "),
    "draft": ("clipboard-pen", "accent", "Suggests: "),
    "claim": ("stethoscope", "accent", ""),
}
_IN_VIEW = 5


def specialists(
    card: Card, open_grounds: OnRemark, adopt: OnRemark, ask: Callable[[], object]
) -> Item:
    if NO_AGENT in card.story:
        unread = label("None has read this card.", tone="muted", wrap=False)
        button = Button("Ask the agents", ask, look="link")
        return section("Specialist agents", row(unread, button, STRETCH))
    if not (said := card.remarks):
        return section("Specialist agents", label(_why_nothing(card.story[-1]), tone="muted"))
    # Only plain claims are ever folded away, and never just one.
    shown = max(_IN_VIEW, sum(each.kind != "claim" for each in said))
    shown += len(said) == shown + 1
    rest = partial(remarks, said[shown:], open_grounds)
    more = Fold(f"{len(said) - shown} more", rest) if said[shown:] else None
    return section("Specialist agents add", remarks(said[:shown], open_grounds, adopt), more, gap=2)


def _why_nothing(last: Chapter) -> str:
    if last.is_trouble:
        return f"{last.title}. {last.lines[0].removesuffix('.')}."
    return "They added nothing to this card." if last.at else f"Not finished. {last.lines[0]}"


def remarks(
    said: Sequence[Remark], open_grounds: OnRemark, adopt: OnRemark | None = None
) -> QLayout:
    return column(*(_remark(each, open_grounds, adopt) for each in said), gap=2)


def _remark(remark: Remark, open_grounds: OnRemark, adopt: OnRemark | None) -> Item:
    icon, tone, lead = _LOOKS[remark.kind]
    by = f"{remark.by}{', generated' * remark.generated}"
    line = row(
        Icon(icon, tone, 15, 1),
        label(f"{lead}{remark.text}"),
        label(by, Type.SMALL, "urgent" if remark.generated else "muted", wrap=False),
        gap=10,
        margins=(0, 2, 4, 2),
        top=True,
    )
    words = Pressable(f"Open the sources: {remark.text}", line, partial(open_grounds, remark))
    if not adopt or remark.kind != "draft":
        return words
    add = Button("Add to the plan…", partial(adopt, remark), look="link")
    return column(words, row(add, STRETCH, margins=(19, 0, 0, 0)), gap=0)
