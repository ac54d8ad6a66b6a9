"""Where everything falls on a sheet of US Letter."""

from collections.abc import Sequence
from itertools import zip_longest

from engine.views.printouts import Envelope, Printout, Style, Text
from ui.printing.typesetting import (
    INCH,
    POINT,
    Mark,
    Strip,
    bottom,
    moved,
    paragraph,
    rule,
    stack,
    strips,
)

type Page = list[Mark]

_TOP, _END, _FOOT = 0.55 * INCH, 10.2 * INCH, 10.32 * INCH
_LARGE = 1.3
# Folded in three, this much of the sheet shows in a #10 window however it slides about.
_WINDOW_TOP, _WINDOW_WIDTH, _WINDOW_HEIGHT = 2.42 * INCH, 3.35 * INCH, 0.75 * INCH
_FIRST_FOLD = 3.75 * INCH


def paginate(printout: Printout) -> list[Page]:
    margin = (1 if printout.large or printout.envelope else 0.6) * INCH
    width, scale = 8.5 * INCH - 2 * margin, _LARGE if printout.large else 1
    if printout.envelope:
        opening, start = _addresses(printout.envelope, width), _FIRST_FOLD
    else:
        opening = _masthead(printout, width)
        start = bottom(opening) + 2 * POINT
    body = [strip for block in printout.blocks for strip in strips(block, width, scale)]
    pages = _flow(opening, start, body)
    return [
        moved([*page, *_foot(printout, width, f"Page {number} of {len(pages)}")], margin, 0)
        for number, page in enumerate(pages, 1)
    ]


def _flow(first: Page, y: float, body: Sequence[Strip]) -> list[Page]:
    pages = [first]
    for strip, following in zip_longest(body, body[1:]):
        needed = bottom(strip.marks)
        if strip.keep_with_next and following:
            needed += following.space_above + bottom(following.marks)
        y += strip.space_above
        fresh = _TOP + bottom(strip.headings)
        if y + needed > _END >= fresh + needed:
            pages.append(moved(strip.headings, 0, _TOP))
            y = fresh
        # What no page could hold breaks between its lines. The rest stays in reading order.
        is_whole = y + bottom(strip.marks) <= _END
        for mark in strip.marks if is_whole else sorted(strip.marks, key=lambda each: each.y):
            if y + mark.y + mark.height > _END:
                pages.append(moved(strip.headings, 0, _TOP))
                y = fresh - mark.y
            pages[-1].append(mark.moved(0, y))
        y += bottom(strip.marks)
    return pages


def _masthead(printout: Printout, width: float) -> Page:
    title = moved(paragraph(Text(printout.title, Style.STRONG), width, 1.75), 0, _TOP)
    about = moved(paragraph(Text(printout.about), width, 1.1), 0, bottom(title) + POINT)
    return [*title, *about, rule(width, bottom(about) + 5 * POINT)]


def _addresses(envelope: Envelope, width: float) -> Page:
    name, *rest = envelope.sender or [""]
    sender = stack([Text(name, Style.HEADING), *map(Text, rest)], width, 1.15)
    for scale in (1.1, 1, 0.9, 0.8, 0.7):
        recipient = stack([*map(Text, envelope.recipient)], _WINDOW_WIDTH, scale)
        if bottom(recipient) <= _WINDOW_HEIGHT:
            break
    return [*moved(sender, 0, _TOP), *moved(recipient, 0, _WINDOW_TOP)]


def _foot(printout: Printout, width: float, number: str) -> Page:
    (count,) = paragraph(Text(number, Style.SMALL), width)
    about = paragraph(Text(printout.about, Style.SMALL), width - count.width - 12 * POINT)
    return moved([*about[:2], count.moved(width - count.width, 0)], 0, _FOOT)
