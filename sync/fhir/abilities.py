"""What may be written to an EHR: what its profile, its /metadata and its scopes all allow."""

import re
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from sync.profiles import NoteForm, Profile

NOTE = "DocumentReference"

# SMART 1 says "write" or "*". SMART 2 lists letters, of which "c" is for create.
_CREATE_SCOPE = re.compile(r"(?:user|system|patient)/(\w+|\*)\.(?:write|\*|cr?u?d?s?)(?:\?.*)?")


class _Interaction(Struct, frozen=True):
    code: str = ""


class _Resource(Struct, frozen=True, rename="camel"):
    type: str = ""
    interaction: tuple[_Interaction, ...] = ()
    conditional_create: bool = False


class _Rest(Struct, frozen=True):
    mode: str = "server"
    resource: tuple[_Resource, ...] = ()
    interaction: tuple[_Interaction, ...] = ()

    @property
    def is_informative(self) -> bool:
        return self.mode == "server" and any(each.interaction for each in self.resource)


class Statement(Struct, frozen=True):
    """As much of a CapabilityStatement as bears on writing."""

    rest: tuple[_Rest, ...] = ()

    @classmethod
    def of(cls, metadata: object) -> Statement:
        """One that cannot be read says nothing."""
        try:
            return msgspec.convert(metadata, cls)
        except msgspec.ValidationError:
            return cls()


class Abilities(Struct, frozen=True):
    creates: frozenset[str]
    transactions: bool
    note: NoteForm
    # It is asked to create each action only if it has none of that name.
    conditional: bool
    # It also says that it does so, and in a transaction, so two workstations cannot both win.
    arbitrates: bool

    @classmethod
    def of(cls, profile: Profile, statement: Statement, scopes: Sequence[str]) -> Abilities:
        """A statement that lists no interactions, or a grant of no scopes, rules no type out."""
        creates = set(profile.creates)
        # There is no telling what a server does with a transaction that it has not offered to take.
        offered = (way.code for each in statement.rest for way in each.interaction)
        transactions = profile.transactions and "transaction" in offered
        server = next((each for each in statement.rest if each.is_informative), None)
        declared = False
        if server:
            creates &= {e.type for e in server.resource if _Interaction("create") in e.interaction}
            declared = any(e.type == NOTE and e.conditional_create for e in server.resource)
        granted = {found[1] for each in scopes if (found := _CREATE_SCOPE.fullmatch(each))}
        if scopes and "*" not in granted:
            creates &= granted
        conditional = profile.conditional_create
        return cls(
            frozenset(creates),
            transactions,
            profile.note,
            conditional,
            arbitrates=conditional and declared and transactions and NOTE in creates,
        )
