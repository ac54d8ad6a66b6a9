"""Read from the EHR, by search or by Bulk export, and say how fresh and complete the data is.

A pull commits a few patients at a time, each of them whole. So it can stop at any moment, and
decisions never wait for the network.
"""

from app.pulling.freshness import Freshness, Line, Verdict, freshness
from app.pulling.keeping import Tally
from app.pulling.planning import is_due, plan, set_plan
from app.pulling.running import pull, pull_patient

__all__ = [
    "Freshness",
    "Line",
    "Tally",
    "Verdict",
    "freshness",
    "is_due",
    "plan",
    "pull",
    "pull_patient",
    "set_plan",
]
