"""The tables. Once a release has shipped a migration, change the schema only by adding another."""

from importlib.resources import files

from sqlite_utils import Database, Migrations

migrations = Migrations("praxis")

_APPEND_ONLY = (
    "packs",
    "outcomes",
    "decisions",
    "entries",
    "verdicts",
    "message_notes",
    "undos",
    "handoffs",
    "handoff_ends",
    "mappings",
    "match_rulings",
    "settings",
    "policies",
    "agents",
    "run_events",
    "decision_records",
    "run_reviews",
    "loop_acts",
    "loop_runs",
    "audit",
)


@migrations()
def create_tables(db: Database) -> None:
    for script in sorted((files(__name__) / "first").iterdir(), key=str):
        db.executescript(script.read_text("utf-8"))
    for table in _APPEND_ONLY:
        for change in ("UPDATE", "DELETE"):
            db.execute(
                f"CREATE TRIGGER {table}_no_{change.lower()} BEFORE {change} ON {table} "
                f"BEGIN SELECT RAISE(ABORT, '{table} can only be added to'); END"
            )
