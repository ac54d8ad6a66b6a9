"""The drugs, results and diagnoses that Praxis cannot place, and what people say they are."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QLayout

from app.intake import terms
from app.intake.terms import Changed, Entry
from app.progress import Progress
from engine.dates import spell
from engine.terminology.lab_names import likely
from engine.terminology.options import Option
from engine.terminology.unrecognized import Kind, is_bare, named_analytes
from engine.text import count
from ui.window.kit import choosers
from ui.window.kit.controls import Button, bind
from ui.window.kit.icons import Badge
from ui.window.kit.lists import Look, RowList
from ui.window.kit.parts import (
    STRETCH,
    Scroller,
    badge,
    bullet,
    caption,
    column,
    empty_state,
    label,
    panel,
    row,
)
from ui.window.kit.theme import Type
from ui.window.pages.base import ListPage
from ui.window.pages.term_picker import Picker
from ui.window.session import Session
from ui.wording import terms as wording

_MAPPED = Badge("Mapped", "circle-check", "good")
_UNMAPPED = Badge("Not recognized", "circle-question-mark", "urgent")
_SYSTEMS = {"rxnorm": "RxNorm", "snomed": "SNOMED CT", "ndc": "NDC", "cpt": "CPT", "cvx": "CVX"}
_LONGEST_NAME = 200
_MOST_LINES = 3


class TermsPage(ListPage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Unrecognized")
        self.list = RowList("Unrecognized terms", _look)
        self.picker = Picker(self._map)
        self.withdraw = Button("Withdraw", self._withdraw)
        self._described = panel(column())
        self._about = column(self._described)
        self._mapping, self._mapped_by = (
            label(kind=Type.STRONG),
            label(kind=Type.SMALL, tone="muted"),
        )
        said = bullet("circle-check", "good", self._mapping, self._mapped_by)
        self._mapped = panel(row(said, self.withdraw, margins=12), "well")
        content = column(self._about, self._mapped, self.picker, gap=16, margins=(28, 20, 28, 20))
        content.setStretch(2, 1)
        detail = Scroller()
        detail.show_content(panel(content))
        self.release = label(kind=Type.SMALL, tone="muted")
        load = row(Button("Load RxTerms…", self._choose_file), self.release, gap=10)
        self.lay_out(self.list, detail, above=load)
        self.list.chosen.connect(self._show_current)
        for key in ("Return", "Enter"):
            bind(self.list, key, self.picker.setFocus)
        bind(self.picker, "Escape", self.list.setFocus)

    def reload(self) -> None:
        workspace = self.session.workspace
        self.session.bridge.query(
            self, lambda: (terms.entries(workspace), terms.rxterms_release(workspace)), self._show
        )

    def _show(self, loaded: tuple[list[Entry], str]) -> None:
        entries, release = loaded
        mapped = sum(bool(entry.mapping) for entry in entries)
        self.subtitle.setText(f"{len(entries) - mapped:,} to map  ·  {mapped:,} mapped")
        self.release.setText(
            f"{release} is loaded" if release else "Names drugs sent as a bare code"
        )
        self.list.show_items(entries)
        advice = (
            "A drug, allergy, result or diagnosis that Praxis cannot place is listed here, so that "
            "you can say once what it is."
        )
        nothing = None if entries else empty_state("circle-check", "Nothing to map", advice)
        self.show_empty(nothing)

    def _show_current(self) -> None:
        entry = self.list.current
        if entry is None:
            return
        earlier, self._described = self._described, panel(_describe(entry))
        self._about.replaceWidget(earlier, self._described)
        earlier.hide()
        earlier.deleteLater()
        self._mapped.setVisible(bool(entry.mapping))
        if mapping := entry.mapping:
            self._mapping.setText(f"Mapped to {mapping.meaning}")
            self._mapped_by.setText(f"By {mapping.by} on {spell(mapping.at.date())}")
        self.picker.start(entry)
        suggest = partial(terms.suggestions, self.session.workspace, entry)
        self.session.bridge.query(self.picker, suggest, partial(self.picker.suggest, entry))

    def _map(self, entry: Entry, chosen: Sequence[Option], unit: str) -> None:
        codes = [each.code for each in chosen]
        self._change(partial(terms.map_term, self.session.workspace, entry.term.key, codes, unit))
        if not entry.mapping:
            self.list.step(1)

    def _withdraw(self) -> None:
        if entry := self.list.current:
            self._change(partial(terms.unmap_term, self.session.workspace, entry.term.key))

    def _change(self, work: Callable[[Progress], Changed]) -> None:
        # Out of the picker, so that a second press of Enter cannot map the next term.
        self.list.setFocus()
        self.session.bridge.labor(work, lambda done: self.session.say(wording.changed(done)))

    def _choose_file(self) -> None:
        kinds = "RxTerms releases (*.zip *.txt)"
        choosers.file(self, "Load NLM's RxTerms release", kinds, self.load_rxterms)

    def load_rxterms(self, path: Path) -> None:
        self.session.bridge.labor(
            partial(terms.load_rxterms, self.session.workspace, path),
            lambda loaded: self.session.say(wording.loaded(loaded)),
        )


def _look(entry: Entry) -> Look:
    kind, patients = entry.term.kind.capitalize(), count(entry.seen.patients, "patient")
    details = [kind, patients, str(entry.mapping.meaning) if entry.mapping else ""]
    text = "  ·  ".join(filter(None, details))
    return Look(entry.term.key, _title(entry), text, _MAPPED if entry.mapping else None)


def _title(entry: Entry) -> str:
    what = entry.term.what
    return (what.name or _spell_code(what.codes[0]))[:_LONGEST_NAME]


def _spell_code(code: str) -> str:
    system, _, number = code.rpartition(":")
    return f"{_SYSTEMS.get(system, 'Local code')} {number}"


def _describe(entry: Entry) -> QLayout:
    term, seen = entry.term, entry.seen
    often = f"{count(seen.patients, 'patient')}  ·  {count(seen.records, 'record')}"
    details = {
        "Codes": [_spell_code(code) for code in term.what.codes],
        "Names": term.what.names,
        "Units": [unit or "none sent" for unit in seen.units if term.kind is Kind.RESULT],
    }
    columns = [
        column(caption(title), *map(label, _few(lines)), STRETCH, gap=3)
        for title, lines in details.items()
        if title != "Units" or lines
    ]
    return column(
        row(badge(_MAPPED if entry.mapping else _UNMAPPED), STRETCH),
        label(_title(entry), Type.HEADLINE),
        label(f"{term.kind.capitalize()}  ·  {often}", tone="muted"),
        None if entry.mapping else label(_consequence(entry)),
        8,
        row(*columns, gap=20),
        gap=5,
    )


def _few(lines: Sequence[str]) -> list[str]:
    more = [f"and {len(lines) - _MOST_LINES:,} more"] if len(lines) > _MOST_LINES else []
    return [*(line[:_LONGEST_NAME] for line in lines[:_MOST_LINES]), *more] or ["None sent"]


def _consequence(entry: Entry) -> str:
    kind, what = entry.term.kind, entry.term.what
    if kind is Kind.MEDICATION:
        checks = "medications"
    elif kind is Kind.ALLERGY:
        checks = "allergies"
    elif is_bare(kind, what):
        checks = "diagnoses" if kind is Kind.DIAGNOSIS else "a result in the same unit"
    elif kind is Kind.RESULT and (resembled := named_analytes(what) or likely(what)):
        checks = " or ".join(each.name for each in resembled)
    else:
        return "No check uses it until it is mapped."
    return f"Until it is mapped, checks that depend on {checks} may answer “cannot tell”."
