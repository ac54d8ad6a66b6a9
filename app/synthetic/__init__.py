"""An invented practice, as FHIR R4, for the demo and for tests.

The teaching `stories` come first. Everyone else gets a `history` of illnesses and drugs, `care`
that follows from it, and `prevention`, all written through the small vocabulary of `chart`.
"""

from app.synthetic.diary import free_slots
from app.synthetic.practice import DEFAULT_PATIENTS, STORIES, Story, generate

__all__ = ["DEFAULT_PATIENTS", "STORIES", "Story", "free_slots", "generate"]
