"""What an approval puts in the EHR, and the states it passes through on the way."""

from enum import StrEnum

from msgspec import Struct


class Route(StrEnum):
    RESOURCE = "resource"
    NOTE = "note"
    BY_HAND = "by-hand"
    # Tells the other workstations of a decision, and asks nothing of anyone.
    STATUS = "status"


class Claim(Struct, frozen=True):
    """Names an action in the same way on every workstation, whoever approves it and when."""

    # The key of the finding that it answers, if any.
    finding: str
    action: str = ""


class Write(Struct, frozen=True):
    """`text` is all that it says, in words. `content` is the JSON that is sent, if any is."""

    id: str
    route: Route
    title: str
    text: str
    by: str
    resource_type: str = ""
    content: bytes = b""
    provenance: bytes = b""
    # The same on one line, for a list of what a person is to enter.
    entry: str = ""
    claims: tuple[Claim, ...] = ()
    # The ids of the writes that a person is to enter by hand instead.
    covers: tuple[str, ...] = ()


class Delivery(StrEnum):
    """From what most needs a person to what least does."""

    # It may or may not have arrived, so it is never resent blindly.
    UNKNOWN = "unknown"
    REJECTED = "rejected"
    # Not sent, because something changed after it was approved.
    RETURNED = "returned"
    TO_FILE = "to-file"
    SENDING = "sending"
    QUEUED = "queued"
    EXPORTED = "exported"
    FILED = "filed"
    CONFIRMED = "confirmed"
    CANCELLED = "cancelled"

    @property
    def words(self) -> str:
        plainer = {
            "confirmed": "in the EHR",
            "rejected": "failed",
            "to-file": "to file",
            "filed": "filed by hand",
            "cancelled": "canceled",
        }
        return plainer.get(self, self.value)

    @property
    def needs_a_person(self) -> bool:
        """Something went wrong. Filing by hand takes a person too, but is the plan."""
        return self in (Delivery.UNKNOWN, Delivery.REJECTED, Delivery.RETURNED)

    @property
    def is_open(self) -> bool:
        return self.needs_a_person or self in (*UNSENT, Delivery.SENDING)

    @property
    def may_have_arrived(self) -> bool:
        return self not in (*UNSENT, Delivery.RETURNED, Delivery.CANCELLED)


# Still meant for the EHR, and certainly not there.
UNSENT = (Delivery.QUEUED, Delivery.TO_FILE, Delivery.REJECTED)
