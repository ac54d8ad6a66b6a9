import pytest

from app import demo, settings
from app.cards import deciding, queue, replaying, reviewing
from app.errors import Refused, StoreError
from app.intake import importing
from engine.cards.assess import assess
from engine.cards.ranking import Worklist
from engine.findings.rulebook import RuleBook
from engine.settings import Settings, tuning
from store.intake import charts
from tests.support import fhir

TODAY, BACKLOG = Worklist.TODAY, Worklist.BACKLOG
RESULTS = {
    "critical": [("potassium", 6.2, 1)],
    "urgent": [("potassium", 5.7, 1)],
    "soon1": [("potassium", 3.1, 1)],
    "soon2": [("potassium", 3.2, 1)],
    "soon3": [("potassium", 3.25, 1)],
    "old": [("potassium", 6.4, 60)],
    "quiet": [("potassium", 3.4, 1)],
}


@pytest.fixture
def panel(workspace, tmp_path):
    bundles = (
        fhir.bundle(
            fhir.patient(id),
            *(fhir.observation(what, value, days=days, of=id) for what, value, days in results),
        )
        for id, results in RESULTS.items()
    )
    importing.import_paths(workspace, [fhir.write(tmp_path / "in.ndjson", *bundles)])
    reviewing.review(workspace)
    return workspace


def listed(workspace, worklist):
    return [row.patient.id for row in queue.rows(workspace, worklist)]


def who(moves):
    return [move.patient.id for move in moves]


def change(workspace, wanted, note=""):
    return settings.apply(workspace, settings.preview(workspace, wanted), note)


def test_a_preview_keeps_nothing_and_comes_true(panel):
    wanted = {"crit-potassium-high.limit": 6.5, "kid-electrolyte-moderate.potassium_below": 3.5}
    written, before = panel.db.conn.total_changes, listed(panel, TODAY)
    preview = settings.preview(panel, wanted)
    assert panel.db.conn.total_changes == written
    assert (who(preview.entering), who(preview.retiered)) == (["quiet"], ["critical"])
    settings.apply(panel, preview)
    assert set(listed(panel, TODAY)) == {*before, "quiet"}
    assert all(len(listed(panel, name)) == after for name, (_, after) in preview.sizes.items())


def test_a_preview_compares_with_now_even_if_the_last_review_is_old(panel, clock):
    clock.advance(days=45)
    preview = settings.preview(panel, {"due_days.soon": 10})
    assert not (preview.entering or preview.leaving or preview.retiered or preview.reordered)


def test_what_does_not_fit_on_today_leads_the_backlog(panel):
    before = listed(panel, TODAY)
    assert before[:2] == ["critical", "urgent"]
    preview = settings.preview(panel, {"today_holds": 1})
    settings.apply(panel, preview)
    assert who(preview.leaving) == before[3:]
    assert (listed(panel, TODAY), listed(panel, BACKLOG)) == (before[:3], [*before[3:], "old"])
    assert {row.card.worklist for row in queue.rows(panel, BACKLOG)} == {BACKLOG}
    funnel = queue.status(panel).funnel
    assert (funnel.today, funnel.backlog) == (3, 3)
    deciding.snooze(panel, queue.rows(panel, TODAY)[-1].card.id)
    assert listed(panel, TODAY) == [*before[:2], before[3]]


def test_each_outcome_replays_with_its_own_settings(panel):
    change(panel, {"weights.severity": 80, "crit-potassium-high.limit": "6.5"})
    change(panel, {"kid-electrolyte-moderate.tier": "urgent", "prev-breast.from_age": "50"})
    replays = list(replaying.replay(panel))
    assert len(replays) == 3 * len(RESULTS)
    assert all(each.same for each in replays)


def test_history_says_who_changed_what_and_cannot_be_rewritten(panel, clock):
    default = reviewing.rulebook(panel)
    change(panel, {"weights.severity": 40}, "Agreed")
    assert reviewing.rulebook(panel) is not default
    change(panel, {"weights.severity": "default"})
    assert reviewing.rulebook(panel) is default
    second, first = settings.history(panel)
    assert (first.version.by, first.version.at, first.version.note) == (
        "Dr. Test",
        clock(),
        "Agreed",
    )
    assert list(map(str, second.changes)) == ["Weight of severity: 40 → 30"]
    assert list(panel.db["audit"].rows)[-1]["detail"] == "Version 2: weights.severity=30"
    with pytest.raises(StoreError, match="only be added to"), panel.writing() as db:
        db.execute("DELETE FROM settings")


def test_an_overtaken_preview_is_refused(panel):
    preview = settings.preview(panel, {"today_holds": 5})
    change(panel, {"weights.time": 10})
    with pytest.raises(Refused, match="preview it again"):
        settings.apply(panel, preview)


@pytest.mark.slow
def test_every_rule_runs_at_both_ends_of_every_threshold(tmp_path):
    with demo.open_demo(tmp_path / "demo", patients=150) as workspace:
        current = reviewing.current_inputs(workspace, reviewing.rulebook(workspace))
        patients = [(charts.load(workspace.db, i.state_version), i) for _, i in current]
    default = RuleBook(Settings())
    snapshots = [assess(chart, inputs, default).snapshot for chart, inputs in patients]
    for setting in tuning.catalogue().values():
        if setting.rule and setting.name != "tier":
            for end in (setting.least, setting.most):
                thresholds = {setting.rule.id: {setting.name: setting.read(end)}}
                rule = RuleBook(Settings(thresholds=thresholds)).rules[setting.rule.id]
                found = (f for s in snapshots for f in rule.judge(s, s.today).findings)
                assert all(0 <= finding.severity <= 1 for finding in found), setting.key
