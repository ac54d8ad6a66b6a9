"""From a frozen packet of documents to what they mention. It has no tools, and sees no more."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from engine.cards.chart_notes import without_our_notes
from engine.dates import UNDATED
from engine.extraction import reports
from engine.extraction.documents import Document
from engine.extraction.drugs import drugs_mentioned
from engine.extraction.mentions import Kind, Mention, read
from engine.extraction.tests_done import done_in


def extract(packet: Sequence[Document]) -> list[Mention]:
    """A text that was filed twice on one day, as a note and as a report, is read once."""
    distinct = {(each.date.day, each.text): each for each in packet}
    theirs = (replace(each, text=without_our_notes(each.text)) for each in distinct.values())
    return [mention for document in theirs for mention in _mentions(document)]


def _mentions(document: Document) -> Iterator[Mention]:
    text = list(read(document))
    exam, report = reports.exam_date(document, text), reports.reported(document, text)
    if report:
        yield report
    for mention in done_in(document, text, exam[0] if exam else UNDATED):
        if exam and mention.kind is Kind.MEASURED and mention.when == exam[0]:
            yield replace(mention, spans=tuple(sorted({*mention.spans, exam[1].span})))
        # The report speaks for its own test, which its other lines may only name or compare.
        elif not (report and report.what == mention.what):
            yield mention
    yield from drugs_mentioned(document, text)
