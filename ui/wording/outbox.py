"""What the window and the command line say of approvals on their way."""

from collections.abc import Sequence

from app.pushing import Item
from engine.cards.sharing import Shared
from engine.cards.writes import Delivery, Route
from engine.text import count

_ADVICE = {
    Delivery.UNKNOWN: "It may have arrived, so it is not sent again. Look in the EHR, and say "
    "whether it is there.",
    Delivery.REJECTED: "This is not in the EHR. Put the cause right and queue it again, or file it "
    "by hand.",
    Delivery.RETURNED: "Review the patient again. What was approved is kept below.",
    Delivery.TO_FILE: "This is not in the EHR until someone puts it there. Copy or print it, file "
    "it, and then say so.",
    Delivery.EXPORTED: "It is not in the EHR until that file is loaded.",
}


def advice(item: Item, connected: bool) -> str:
    if item.state is Delivery.QUEUED and not connected:
        return "It waits for an EHR to be connected. You can file it by hand instead."
    return _ADVICE.get(item.state, "")


def reason(item: Item) -> str:
    """Why it is in its state, leaving out the address at which the EHR keeps it."""
    if item.state is Delivery.EXPORTED:
        return f"Saved in {item.detail}"
    is_address = item.detail.startswith(f"{item.write.resource_type}/")
    return "" if item.state is Delivery.CONFIRMED and is_address else item.detail


def gist(items: Sequence[Item]) -> str:
    write = items[0].write
    is_prose = write.route in (Route.NOTE, Route.BY_HAND)
    first = write.title if is_prose else write.text.partition("\n")[0]
    return f"{count(len(items), 'item')}  ·  {first}" if len(items) > 1 else first


def decided(decision: Shared) -> str:
    said = str(decision.rulings[0])
    return said[0].upper() + said[1:]
