"""The tools. Each takes the run's one case, so no parameter can name another patient.

A read or a calculation returns passages, which become citable. A search returns only leads.
"""

from engine.agents.tools import computing, preparing, reading
from engine.agents.tools.registry import TOOLS, Kind, Lead, Tool

__all__ = ["EXECUTION", "TOOLS", "Kind", "Lead", "Tool", "computing", "preparing", "reading"]

# Only the outbox does these, for exactly what a clinician approved. They are named so that a kill
# switch can stop one, and so that an agent that asks for one is told why not.
EXECUTION = {
    "Communication": "send_message",
    "Task": "create_task",
    "ServiceRequest": "submit_order",
    "Appointment": "book_appointment",
    "DocumentReference": "write_note",
}
