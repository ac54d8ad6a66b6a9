"""What a workflow makes."""

from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import groupby

from msgspec import Struct

from engine.findings.evidence import Citable, cite
from engine.findings.verdicts import Evidence
from engine.text import sentence
from engine.views.printouts import Printout, Style, Text, bullets, headed


class Mark(StrEnum):
    NONE = ""
    ALERT = "alert"
    YES = "yes"
    OPEN = "open"
    TAKING = "taking"
    NO = "no"
    WAIT = "wait"
    UNSURE = "unsure"
    QUOTE = "quote"


class Line(Struct, frozen=True):
    """One statement. An absence cites the record that was searched."""

    text: str
    evidence: tuple[Evidence, ...]
    detail: str = ""
    mark: Mark = Mark.NONE
    generated: bool = False
    # For a quotation, where it stands in its document.
    span: tuple[int, int] | None = None

    def __post_init__(self) -> None:
        if not self.evidence:
            raise ValueError("A line needs evidence")

    def __str__(self) -> str:
        stop = "" if self.text.endswith((".", "”")) else "."
        return f"{self.text}{stop} {self.detail}" if self.detail else self.text


def line(text: str, *basis: Citable | None, detail: str = "", mark: Mark = Mark.NONE) -> Line:
    return Line(sentence(text), cite(basis), sentence(detail), mark)


class Part(Struct, frozen=True):
    title: str
    lines: tuple[Line, ...]


def parts(*titled: tuple[str, Iterable[Line]]) -> tuple[Part, ...]:
    """Without those that have nothing to say."""
    made = (Part(title, tuple(dict.fromkeys(lines))) for title, lines in titled)
    return tuple(each for each in made if each.lines)


class Paper(Struct, frozen=True):
    title: str
    # The opening, which is all that a model may put in other words.
    lead: tuple[Line, ...]
    parts: tuple[Part, ...] = ()
    # Standing advice, which says nothing about this patient.
    closing: str = ""
    # For the clinician alone: what could not be read, and what to do before using this.
    cautions: tuple[str, ...] = ()
    # Its words matter too much to be changed, or there is nothing to put in words.
    verbatim: bool = False
    # Of the things that it could have been about, the one that was chosen.
    about: str = ""
    # Who wrote the lead, if a model did.
    model: str = ""
    prompt_version: str = ""

    @property
    def lines(self) -> list[Line]:
        return [*self.lead, *(each for part in self.parts for each in part.lines)]

    def as_letter(self) -> str:
        """Its statements alone, a paragraph to each part."""
        groups = (self.lead, *(part.lines for part in self.parts))
        paragraphs = (" ".join(each.text for each in lines) for lines in groups)
        return "\n\n".join(filter(None, [*paragraphs, self.closing]))

    def as_text(self, *, cited: bool = True) -> str:
        """With numbered citations and the cautions, unless it is for the patient."""
        lines = [self.title, ""]
        for each in self._texts(cited):
            lines += [""] if each.style in (Style.HEADING, Style.STRONG) else []
            lines.append(f"- {each.words}" if each.marker else each.words)
        return "\n".join(lines)

    def as_printout(self, about: str, *, cited: bool = True) -> Printout:
        return Printout(self.title, about, [*self._texts(cited)], large=not cited)

    def _texts(self, cited: bool) -> Iterator[Text]:
        sources = [*dict.fromkeys(e for each in self.lines for e in each.evidence)] if cited else []

        def said(each: Line) -> str:
            numbers = sorted(sources.index(e) + 1 for e in each.evidence if cited)
            return f"{each} [{_in_runs(numbers)}]" if cited else str(each)

        yield from (Text(said(each)) for each in self.lead)
        if self.model:
            yield Text(f"(The opening was written by the model {self.model}.)", Style.SMALL)
        for part in self.parts:
            yield from headed(part.title, bullets(map(said, part.lines)))
        if self.closing:
            yield Text(self.closing, Style.STRONG)
        yield from headed("Before you use this", bullets(self.cautions if cited else ()))
        listed = [Text(f"{n}. {e.says} ({e.when})", Style.SMALL) for n, e in enumerate(sources, 1)]
        yield from headed("Sources", listed)


def _in_runs(numbers: Sequence[int]) -> str:
    """Such as "1, 2, 5–9"."""
    groups = groupby(enumerate(numbers), lambda each: each[1] - each[0])
    runs = ([str(number) for _, number in group] for _, group in groups)
    return ", ".join(f"{run[0]}–{run[-1]}" if len(run) > 2 else ", ".join(run) for run in runs)
