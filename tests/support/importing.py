"""A practice for tests of importing: real files, the real importer, store and rules."""

from itertools import count

from app.cards import reviewing
from app.intake import importing
from engine.cards.outcomes import NoAction
from engine.facts import Result
from store.intake import charts
from tests.support import fhir


class Practice:
    def __init__(self, workspace, folder):
        self.workspace, self.folder, self._numbers = workspace, folder, count()

    def new_folder(self):
        return self.folder / f"export-{next(self._numbers)}"

    def load(self, *paths):
        return importing.import_paths(self.workspace, paths)

    def lines(self, *documents, name="records.ndjson"):
        return self.load(fhir.write(self.new_folder() / name, *documents))

    def file(self, content, name="sent.txt"):
        """Text or bytes in any format, which is told by its content."""
        path = self.new_folder() / name
        path.parent.mkdir(parents=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return self.load(path)

    @property
    def only(self):
        (chart,) = self.charts().values()
        return chart

    def held(self, kind):
        return [fact for fact in self.only.facts if isinstance(fact, kind)]

    def bundle(self, *resources, **fields):
        return self.lines(fhir.bundle(*resources, **fields), name=f"{next(self._numbers)}.json")

    def export(self, *resources):
        return self.load(fhir.export(self.new_folder(), *resources))

    def charts(self):
        db = self.workspace.db
        return {each.patient: charts.load(db, each.state_version) for each in charts.states(db)}

    def facts(self, kind, patient="p1"):
        return [fact for fact in self.charts()[patient].facts if isinstance(fact, kind)]

    def values(self, patient="p1"):
        return [result.value for result in self.facts(Result, patient)]

    def assessment(self, patient="p1"):
        return reviewing.assessment(self.workspace, patient)[1]

    def status(self, rule, patient="p1"):
        return statuses(self.assessment(patient))[rule]

    def seems_well(self, patient="p1"):
        outcome = self.assessment(patient).outcome
        return isinstance(outcome, NoAction) and not outcome.missing


def statuses(assessment):
    return {verdict.rule: verdict.status.value for verdict in assessment.verdicts}
