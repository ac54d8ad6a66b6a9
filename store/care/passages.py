"""Each patient's shelf of documents, and the search of its passages by words and by meaning."""

from array import array
from collections.abc import Iterable, Sequence
from hashlib import sha256

from msgspec import Struct
from sqlite_utils import Database

from engine.extraction.documents import Document, Passage
from engine.inference import Vector
from store.packing import listed, pack, squeeze, unsqueeze

_IDS_A_SHELF = 1 << 28
# A document's text can change while the chart stays the same, but never without a new pack.
_STAMP = (
    "?1 || ' ' || state_version || ' ' || (SELECT max(packs.id) "
    "FROM aliases JOIN packs ON subject = alias WHERE aliases.patient = patients.id)"
)


class Shelf(Struct, frozen=True):
    id: int
    stamp: str
    # Oldest first.
    documents: tuple[Document, ...]

    @property
    def ids(self) -> tuple[int, int]:
        """The first and the last that its passages may have."""
        return self.id * _IDS_A_SHELF, (self.id + 1) * _IDS_A_SHELF - 1


def stamp(db: Database, patient: str, version: str) -> str | None:
    """Changes with the patient's records, or with `version`. None if there is no such patient."""
    query = f"SELECT {_STAMP} FROM patients WHERE id = ?2 AND NOT retired"
    row = db.execute(query, [version, patient]).fetchone()
    return row[0] if row else None


def backlog(db: Database, version: str, embedder: str) -> dict[str, bool]:
    """The patients with work outstanding, and whether each has at least an up-to-date shelf."""
    rows = db.execute(
        f"SELECT patients.id, stamp IS {_STAMP} AS shelved FROM patients "
        "LEFT JOIN shelves ON shelves.patient = patients.id "
        "WHERE NOT retired AND (NOT shelved OR ?2 NOT IN ('', embedder))",
        [version, embedder],
    )
    return {patient: bool(shelved) for patient, shelved in rows}


def shelf(db: Database, patient: str) -> Shelf | None:
    query = "SELECT id, stamp, documents FROM shelves WHERE patient = ?"
    row = db.execute(query, [patient]).fetchone()
    return Shelf(row[0], row[1], unsqueeze(row[2], tuple[Document, ...])) if row else None


def shelve(
    db: Database, patient: str, stamp: str, documents: Sequence[Document], found: Sequence[Passage]
) -> Shelf:
    """Replaces the patient's documents. A passage whose text is the same keeps its vector."""
    (id,) = db.execute(
        "INSERT INTO shelves VALUES (NULL, ?1, ?2, '', ?3, ?4) ON CONFLICT DO UPDATE "
        "SET (stamp, embedder, documents, mentions) = (?2, '', ?3, ?4) RETURNING id",
        [patient, stamp, squeeze(pack(documents)), squeeze(pack(()))],
    ).fetchone()
    made = Shelf(id, stamp, tuple(documents))
    held = dict(db.execute("SELECT digest, id FROM passages WHERE id BETWEEN ? AND ?", made.ids))
    last = max(held.values(), default=made.ids[0])
    positions = {document.source: position for position, document in enumerate(documents)}
    for passage in found:
        digest = sha256(passage.text.encode()).digest()[:8]
        if (number := held.pop(digest, None)) is None:
            number = last = last + 1
            words = "INSERT INTO passage_words (rowid, text) VALUES (?, ?)"
            db.execute(words, [number, passage.text])
        db.execute(
            "INSERT INTO passages VALUES (?1, ?2, ?3, ?4, ?5) "
            "ON CONFLICT DO UPDATE SET (document, start, stop) = (?3, ?4, ?5)",
            [number, digest, positions[passage.source], *passage.span],
        )
    gone = [(number,) for number in held.values()]
    db.conn.executemany("DELETE FROM passages WHERE id = ?", gone)
    db.conn.executemany("DELETE FROM passage_words WHERE rowid = ?", gone)
    return made


def note_embedded(db: Database, shelf: Shelf, embedder: str) -> None:
    db.execute("UPDATE shelves SET embedder = ? WHERE id = ?", [embedder, shelf.id])


def unembedded(db: Database, shelf: Shelf, embedder: str, limit: int) -> dict[int, Passage]:
    rows = db.execute(
        "SELECT id FROM passages LEFT JOIN passage_vectors USING (id) "
        "WHERE id BETWEEN ? AND ? AND embedder IS NOT ? LIMIT ?",
        [*shelf.ids, embedder, limit],
    )
    return passages(db, shelf, [id for (id,) in rows])


def save_vectors(db: Database, embedder: str, vectors: Iterable[tuple[int, Vector]]) -> None:
    rows = [(id, embedder, _bytes(vector)) for id, vector in vectors]
    db.conn.executemany("INSERT OR REPLACE INTO passage_vectors VALUES (?, ?, ?)", rows)


def _bytes(vector: Vector) -> bytes:
    """One byte a dimension. Only the direction matters, so each vector uses the whole range."""
    scale = 127 / (max(map(abs, vector)) or 1)
    return array("b", (round(each * scale) for each in vector)).tobytes()


def with_words(db: Database, shelf: Shelf, words: Sequence[str], limit: int) -> list[int]:
    """Passages with any of the words, best first. The last word may be unfinished."""
    quoted = ['"{}"'.format(word.replace('"', '""')) for word in words]
    if words and len(words[-1]) > 3:
        quoted[-1] += "*"
    rows = db.execute(
        "SELECT rowid FROM passage_words WHERE passage_words MATCH ? AND rowid BETWEEN ? AND ? "
        "ORDER BY bm25(passage_words), rowid DESC LIMIT ?",
        [" OR ".join(quoted) or '""', *shelf.ids, limit],
    )
    return [id for (id,) in rows]


def nearest(
    db: Database, shelf: Shelf, embedder: str, to: Vector, least_likeness: float, limit: int
) -> list[int]:
    rows = db.execute(
        "SELECT id, 1 - vec_distance_cosine(vec_int8(vector), vec_int8(?)) AS likeness "
        "FROM passage_vectors WHERE id BETWEEN ? AND ? AND embedder = ? "
        "ORDER BY likeness DESC LIMIT ?",
        [_bytes(to), *shelf.ids, embedder, limit],
    )
    return [id for id, likeness in rows if (likeness or 0) >= least_likeness]


def passages(db: Database, shelf: Shelf, ids: Sequence[int]) -> dict[int, Passage]:
    """In the order of `ids`."""
    rows = db.execute(
        "SELECT passages.id, document, start, stop FROM json_each(?) AS wanted "
        "CROSS JOIN passages ON passages.id = value ORDER BY wanted.key",
        [listed(ids)],
    )
    return {id: Passage.of(shelf.documents[at], (start, stop)) for id, at, start, stop in rows}
