"""Who may do what. A person has one or more roles, and each role carries permissions."""

from enum import Enum, StrEnum

from msgspec import Struct


class Permission(Enum):
    """Each value ends the sentence "Only a clinician may"."""

    CHARTS = "see patients' records"
    COORDINATE = "work on patients' records"
    APPROVE = "make clinical decisions"
    TUNE = "change clinical settings"
    GOVERN = "oversee the agents"
    AUDIT = "read the audit log"
    ADMINISTER = "administer this workspace"


class Role(StrEnum):
    CLINICIAN = "clinician"
    NURSE = "nurse"
    ADMINISTRATOR = "administrator"
    # Never given to an account: whoever holds the recovery key has it for one sitting.
    EMERGENCY = "emergency"

    @property
    def label(self) -> str:
        longer = {Role.NURSE: "Nurse or coordinator", Role.EMERGENCY: "Emergency access"}
        return longer.get(self, self.capitalize())


ASSIGNABLE = (Role.CLINICIAN, Role.NURSE, Role.ADMINISTRATOR)

GRANTS = {
    Role.CLINICIAN: frozenset(Permission) - {Permission.ADMINISTER},
    Role.NURSE: frozenset({Permission.CHARTS, Permission.COORDINATE}),
    Role.ADMINISTRATOR: frozenset({Permission.GOVERN, Permission.AUDIT, Permission.ADMINISTER}),
    Role.EMERGENCY: frozenset({Permission.CHARTS}),
}

OWNERS_ROLES = frozenset({Role.CLINICIAN, Role.ADMINISTRATOR})


class Account(Struct, frozen=True):
    id: str
    name: str
    roles: frozenset[Role]
    # One person owns the workspace, and with it the recovery key.
    owner: bool = False
    removed: bool = False

    def may(self, permission: Permission) -> bool:
        return any(permission in GRANTS[role] for role in self.roles)

    @property
    def standing(self) -> str:
        return ", ".join(role.label for role in Role if role in self.roles).capitalize()


def refusal(permission: Permission) -> str:
    holders = (role for role in ASSIGNABLE if permission in GRANTS[role])
    named = (f"{'an' if role is Role.ADMINISTRATOR else 'a'} {role}" for role in holders)
    return f"Only {' or '.join(named)} may {permission.value}"
