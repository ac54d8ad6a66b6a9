"""What has been said about a message since it arrived: by a model, or by a person."""

from datetime import datetime
from hashlib import sha256

from msgspec import Struct

from engine.facts import Message
from engine.findings.verdicts import Tier


class Suspicion(Struct, frozen=True):
    """What models took the characters from `start` to `end` to describe."""

    concept: str
    tier: Tier
    start: int
    end: int


class Opinion(Struct, frozen=True, tag=True):
    message: str
    models: tuple[str, ...]
    prompt: str
    suspicions: tuple[Suspicion, ...] = ()


class Mark(Struct, frozen=True, tag=True):
    """A person has read it, or put it back among the unread."""

    message: str
    by: str
    at: datetime
    read: bool = True


class Correction(Struct, frozen=True, tag=True):
    """A person's own judgment, which stands above every other. With no urgency, it is withdrawn."""

    message: str
    by: str
    at: datetime
    urgency: Tier | None
    why: str = ""


Note = Opinion | Mark | Correction


def message_id(patient: str, message: Message) -> str:
    """It changes with the text, so that an amended message is unread again."""
    return sha256(f"{patient}\n{message.source}\n{message.text}".encode()).hexdigest()[:12]
