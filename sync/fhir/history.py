"""What a server says it has deleted."""

from datetime import datetime

import msgspec

from sync import limits
from sync.errors import Unanswered
from sync.fhir.bundles import Bundle
from sync.fhir.client import Client
from sync.fhir.decoding import Decoder
from sync.fhir.search import instant

_MOST_PAGES = 40


def deleted_since(client: Client, since: datetime) -> set[str] | None:
    """None if the server keeps no history for us, or has too much of it."""
    is_deleted: dict[str, bool] = {}
    try:
        pages = client.pages_as_sent("_history", {"_since": instant(since), "_count": "500"})
        for number, (_, page) in enumerate(pages):
            bundle = msgspec.json.decode(limits.shallow(page), type=Bundle)
            if bundle.type != "history" or number >= _MOST_PAGES:
                return None
            for entry in bundle.entry or ():  # The newest comes first.
                is_deleted.setdefault(entry.target, entry.is_deletion)
    except Unanswered, msgspec.DecodeError:  # If the server is down, the searches will say so.
        return None
    return {source for source, deleted in is_deleted.items() if deleted}


def deleted_in(bundles: list[bytes]) -> set[str]:
    """The lines of a Bulk export's `deleted` file."""
    decoder = Decoder("")
    try:
        for bundle in bundles:
            decoder.read(bundle, 0)
    except msgspec.DecodeError, UnicodeError:
        raise Unanswered("The export's list of deletions could not be read") from None
    return {each.source for each in decoder.parcel.removals}
