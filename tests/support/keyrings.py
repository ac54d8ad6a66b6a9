"""Keyrings that live in memory."""

from keyring.errors import KeyringLocked


class PlainFile:
    """Not a `KeyringBackend`, whose subclasses register themselves for the whole process."""

    __module__ = "keyrings.alt.file"

    def __init__(self):
        self.secrets, self.locked = {}, False

    def set_password(self, service, entry, secret):
        self.get_password(service, entry)
        self.secrets[entry] = secret

    def get_password(self, service, entry):
        if self.locked:
            raise KeyringLocked
        return self.secrets.get(entry)

    def delete_password(self, service, entry):
        del self.secrets[entry]


class Vault(PlainFile):
    __module__ = "keyring.backends.SecretService"
