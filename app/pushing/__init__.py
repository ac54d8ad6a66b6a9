"""How approvals reach the EHR, or a person who files them. Nothing is resent blindly."""

from app.pushing.filing import Sheet, can_be_filed, export, filed, take_to_file
from app.pushing.sending import push
from app.pushing.settling import Batch, assign, batches, dismiss, items, settle
from store.cards.outbox import Item

__all__ = [
    "Batch",
    "Item",
    "Sheet",
    "assign",
    "batches",
    "can_be_filed",
    "dismiss",
    "export",
    "filed",
    "items",
    "push",
    "settle",
    "take_to_file",
]
