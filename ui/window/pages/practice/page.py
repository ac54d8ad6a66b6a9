"""How the practice is doing, and what is worth doing about it."""

from collections.abc import Iterator
from functools import partial

from PySide6.QtWidgets import QWidget

from app.cards import reviewing
from app.practice import decisions, marking, overview, reporting
from app.practice.overview import Overview
from engine.access import Permission
from engine.dates import spell
from engine.findings.rule import Rule
from engine.practice.patterns import Lead
from ui import printing
from ui.window import exports
from ui.window.dialogs.settings import RuleDialog
from ui.window.kit.controls import Button, bind
from ui.window.kit.parts import STRETCH, caption, column, empty_state, label, panel, row
from ui.window.pages.practice import panels
from ui.window.pages.practice.dialogs import RateDialog, open_patients
from ui.window.pages.wide import WidePage
from ui.window.session import Session
from ui.wording.settings import tunables

_WHAT = "the practice's figures"


class PracticePage(WidePage):
    def __init__(self, session: Session) -> None:
        super().__init__(session, "Practice")
        self.overview: Overview | None = None
        self._is_marking = False
        self._exports = [Button("Save CSV…", self._save_csv), Button("Save PDF…", self._save_pdf)]
        feedback = Button("Export feedback…", self._save_feedback)
        may_audit = session.workspace.may(Permission.AUDIT)
        self.lay_out(feedback if may_audit else None, *self._exports)
        for button, form in zip(self._exports, ("a spreadsheet", "a PDF"), strict=True):
            button.setEnabled(False)
            bind(self, "", button.click, f"Save the practice's figures as {form}")

    def reload(self) -> None:
        self.session.bridge.query(
            self, partial(overview.overview, self.session.workspace), self._show
        )

    def _show(self, found: Overview) -> None:
        if not (found.is_complete or self._is_marking):
            self._is_marking = True
            self._mark(marking.catch_up(self.session.workspace), "")
        if found.is_complete:
            stale = "  ·  No data has arrived recently" * found.figures.is_stale
            self.subtitle.setText(f"As of {spell(found.figures.as_of)}{stale}")
        has_patients = any(each.now.total for each in found.figures.rates)
        may_export = has_patients and self.session.workspace.may(Permission.COORDINATE)
        for button in self._exports:
            button.setEnabled(found.is_complete and may_export)
        # While a few changed charts are marked again, what is on screen is still the best there is.
        if found == self.overview or (self.overview and not found.is_current):
            return
        self.overview = found
        if self.body.isAncestorOf(self.focusWidget() or self):
            self.setFocus()
        if has_patients:
            self.body.show_content(self._dashboard(found), in_place=True)
        elif found.is_current:
            advice = (
                "Import or pull some adults' charts, and the rates and their trends will be here."
            )
            self.body.show_content(empty_state("chart-line", "Nothing to count yet", advice))
        else:
            advice = "This is done once. You can carry on with other work."
            self.body.show_content(empty_state("chart-line", "Going through the charts", advice))

    def _mark(self, steps: Iterator[tuple[str, float]], stage: str) -> None:
        """A step at a time, so that it keeps nothing else waiting."""

        def stepped(step: tuple[str, float] | None) -> None:
            if step:
                self.subtitle.setText(f"{step[0]}… {step[1]:.0%}")
                self._mark(steps, step[0])
            self._is_marking = step is not None
            if self.isVisible() and (step is None or (stage and step[0] != stage)):
                self.reload()

        def failed(error: Exception) -> None:
            self._is_marking = False
            self.subtitle.setText(f"The figures could not be brought up to date. {error}")

        self.session.bridge.index(partial(next, steps, None), stepped, failed)

    def _dashboard(self, found: Overview) -> QWidget:
        figures, follow = found.figures, self._follow
        nothing = f"Not looked for. {found.stopped}" if found.stopped else "Nothing stands out."
        cards = [panels.pattern(each, follow) for each in found.patterns]
        boxes = (
            panels.hazards(figures, follow),
            panels.acceptance(figures, follow),
            panels.pace(figures),
            panels.closure(figures.closure, follow),
        )
        content = column(
            caption("Worth acting on"),
            panels.grid(cards, min(len(cards), 3)) if cards else label(nothing, tone="muted"),
            10,
            row(caption("Control and screening"), panels.legend()),
            panels.grid([panels.tile(each, follow) for each in figures.rates], 4),
            10,
            panels.grid(boxes, 2),
            STRETCH,
            margins=(20, 16, 20, 20),
        )
        return panel(content)

    def _follow(self, lead: Lead, subject: str) -> None:
        assert self.overview
        session, figures = self.session, self.overview.figures
        match lead:
            case Lead.TODAY:
                session.go("Today")
            case Lead.LOOPS:
                session.go("Loops")
            case Lead.OUTREACH:
                session.go("Outreach", subject)
            case Lead.MEASURE:
                rate = next(each for each in figures.rates if each.measure == subject)
                RateDialog(self, session, rate).open()
            case Lead.HAZARD:
                title = next(each.title for each in figures.hazards if each.rule == subject)
                open_patients(self, session, subject, title)
            case Lead.RULE:
                read = partial(reviewing.rulebook, session.workspace)
                session.bridge.query(
                    "rule", read, lambda book: self._adjust(book.rules.get(subject))
                )

    def _adjust(self, rule: Rule | None) -> None:
        if not self.session.workspace.may(Permission.TUNE):
            self.session.say("Only a clinician may adjust a rule")
        elif rule and tunables(rule):
            RuleDialog(self, self.session, rule).open()
        else:
            self.session.say("That rule has nothing to adjust")

    def _save_pdf(self) -> None:
        if self.overview:
            figures = self.overview.figures
            make = partial(printing.pdf, [reporting.as_printout(figures)])
            exports.save(self, self.session, f"practice-{figures.as_of}.pdf", make, _WHAT)

    def _save_csv(self) -> None:
        if self.overview:
            figures = self.overview.figures
            make = partial(reporting.as_spreadsheet, figures)
            exports.save(self, self.session, f"practice-{figures.as_of}.csv", make, _WHAT)

    def _save_feedback(self) -> None:
        def save(found: list[tuple[str, decisions.Feedback]]) -> None:
            if not found:
                self.session.say("No card has been decided yet")
                return
            make = partial(reporting.feedback_spreadsheet, [row for _, row in found])
            what, whose = "decision-support feedback", [patient for patient, _ in found]
            exports.save(self, self.session, "feedback.csv", make, what, whose)

        read = partial(decisions.feedback, self.session.workspace)
        self.session.bridge.query("feedback", read, save)
