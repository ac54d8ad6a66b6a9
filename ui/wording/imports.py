"""What an import did, as the window and the command line both say it."""

from app.intake.importing import Imported
from engine.text import count


def imported(result: Imported) -> str:
    parts = [
        f"{result.added:,} new",
        f"{result.changed:,} changed",
        f"{result.unchanged:,} unchanged",
        *([f"{result.older:,} older than those already here"] if result.older else []),
    ]
    lines = [
        f"Read {count(result.files, 'file')} and {count(result.patients, 'patient')}. "
        f"Records: {', '.join(parts)}."
    ]
    if result.unmatched:
        lines.append(
            f"Waiting for their patient to be imported: {count(result.unmatched, 'record')}."
        )
    if result.possible_matches:
        pairs = count(result.possible_matches, "pair")
        lines.append(f"Charts that may be one person’s, to decide in Matches: {pairs}.")
    if result.problems:
        lines.append(f"The import is incomplete: {count(len(result.problems), 'problem')}.")
    return "\n".join(lines)
