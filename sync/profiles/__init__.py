"""Vendor profiles: how each kind of EHR must be searched, and the most that it lets us create."""

import re
from functools import cache
from importlib.resources import files
from typing import Literal

import msgspec
from msgspec import Struct


class NoteForm(Struct, frozen=True, forbid_unknown_fields=True):
    status: Literal["preliminary", "final"] = "final"
    needs_encounter: bool = False
    needs_practitioner: bool = False
    needs_period: bool = False


class Profile(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    # Words by which its /metadata names its software or publisher.
    known_as: tuple[str, ...] = ()
    creates: tuple[str, ...] = ()
    transactions: bool = False
    conditional_create: bool = False
    note: NoteForm = NoteForm()
    # Whether searches honor `_lastUpdated` and `_include`.
    last_updated: bool = True
    includes: bool = True
    searches: dict[str, tuple[dict[str, str], ...]] = {}

    def queries(self, resource_type: str) -> tuple[dict[str, str], ...]:
        """The further parameters of each search that it takes to read all of a type."""
        return self.searches.get(resource_type, ({},))


@cache
def profiles() -> dict[str, Profile]:
    """By name. The first is the default."""
    data = (files(__package__) / "profiles.toml").read_bytes()
    return msgspec.toml.decode(data, type=dict[str, Profile])


def profile_for(software: str) -> str:
    """The name of the profile for software that calls itself this, or empty."""
    words = set(re.findall("[a-z]+", software.lower()))
    return next((name for name, each in profiles().items() if words & {*each.known_as}), "")


def vendors_queries(resource_type: str) -> tuple[dict[str, str], ...]:
    """The searches that some vendor insists on for a type, if any does."""
    return next(
        filter(None, (each.searches.get(resource_type) for each in profiles().values())), ()
    )
