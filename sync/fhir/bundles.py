"""The parts of a Bundle that Praxis reads."""

from msgspec import Raw

from sync.fhir.elements import Context, Element, Reference


class Request(Element, frozen=True):
    method: str | None = None
    url: str | None = None


class Response(Element, frozen=True):
    last_modified: str | None = None


class Entry(Element, frozen=True):
    full_url: str | None = None
    resource: Raw = Raw()
    request: Request | None = None
    response: Response | None = None

    @property
    def is_deletion(self) -> bool:
        return bool(self.request and self.request.method == "DELETE")

    @property
    def target(self) -> str:
        """The record that an entry of a transaction or a history is about, as "Type/id"."""
        url = (self.request and self.request.url) or ""
        return Context({}).target(Reference(url if "/" in url else self.full_url or ""), "")


class Link(Element, frozen=True):
    relation: str | None = None


class Bundle(Element, frozen=True):
    """Entries stay undecoded, so that one bad entry costs only itself."""

    type: str | None = None
    timestamp: str | None = None
    link: tuple[Link, ...] | None = None
    entry: tuple[Entry, ...] | None = None

    def is_whole_record(self, kinds: set[str], patients: int) -> bool:
        """Unlike a list of patients, a search for one type, or one page among several."""
        if any(link.relation in ("next", "previous", "prev") for link in self.link or ()):
            return False
        return len(kinds) > 1 or (patients == 1 and self.type not in ("searchset", "history"))
