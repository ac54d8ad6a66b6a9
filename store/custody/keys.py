"""The locks that a workspace's key can be behind: a passphrase, or the system keyring."""

import secrets
import unicodedata
from base64 import b32encode
from concurrent.futures import Future, ThreadPoolExecutor
from itertools import batched
from typing import TYPE_CHECKING, Annotated

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Meta, Struct
from msgspec.structs import replace

from store.errors import NeedsPassphrase, NoKeyring

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

_SERVICE = "Praxis"
# The operating systems' own vaults. Others may keep secrets in plain files.
_VAULTS = ("Windows", "macOS", "SecretService", "libsecret", "kwallet")
# Kibibytes, passes and lanes: RFC 9106's settings for limited memory.
_COST = (64 * 1024, 3, 4)
_LOOKALIKES = str.maketrans("012568", "OIZSGB")


class InKeyring(Struct, frozen=True, tag="keyring"):
    entry: str


class Wrapped(Struct, frozen=True, tag="passphrase"):
    """The key under AES-GCM, keyed by Argon2id."""

    salt: Annotated[bytes, Meta(min_length=16)]
    nonce: Annotated[bytes, Meta(min_length=12, max_length=12)]
    sealed: bytes
    kibibytes: Annotated[int, Meta(ge=1024, le=2**21)]
    passes: Annotated[int, Meta(ge=1, le=64)]
    lanes: Annotated[int, Meta(ge=1, le=64)]

    def cipher(self, passphrase: str) -> AESGCM:
        # The same accented letter is typed as different code points on Windows and macOS.
        typed = unicodedata.normalize("NFKC", passphrase).encode(errors="surrogateescape")
        stretch = Argon2id(
            salt=self.salt,
            length=32,
            iterations=self.passes,
            lanes=self.lanes,
            memory_cost=self.kibibytes,
        )
        return AESGCM(stretch.derive(typed))


class Unprotected(Struct, frozen=True, tag="synthetic"):
    """For the demo, which holds nobody's data and accepts no imports."""

    key: bytes


Lock = InKeyring | Wrapped | Unprotected

_begun: dict[tuple[Wrapped, str], Future[AESGCM]] = {}


def new_key() -> bytes:
    return secrets.token_bytes(32)


def new_recovery_key() -> str:
    """Over 150 bits, even once the characters that look alike are taken as the same."""
    letters = b32encode(secrets.token_bytes(20)).decode()
    return "-".join(map("".join, batched(letters, 4, strict=True)))


def as_issued(recovery_key: str) -> str:
    """Whatever its case and spacing, and with digits taken for the letters they look like."""
    return "".join(filter(str.isalnum, recovery_key.upper())).translate(_LOOKALIKES)


def wrap(key: bytes, passphrase: str) -> Wrapped:
    lock = Wrapped(secrets.token_bytes(16), secrets.token_bytes(12), b"", *_COST)
    return replace(lock, sealed=lock.cipher(passphrase).encrypt(lock.nonce, key, None))


def keep(key: bytes) -> InKeyring:
    """Raises `NeedsPassphrase` unless a vault really holds the key afterward."""
    entry = secrets.token_hex(16)
    try:
        if vault := system_vault():
            vault.set_password(_SERVICE, entry, key.hex())
            if vault.get_password(_SERVICE, entry) == key.hex():
                return InKeyring(entry)
    except Exception as error:  # Each backend fails in its own way when locked or refused.
        raise NeedsPassphrase(new=True) from error
    raise NeedsPassphrase(new=True)


def forget(lock: InKeyring) -> bool:
    """False if the keyring could not be reached, and so may still hold the key."""
    try:
        if (vault := system_vault()) and vault.get_password(_SERVICE, lock.entry):
            vault.delete_password(_SERVICE, lock.entry)
    except Exception:
        return False
    return True


def begin_unlocking(lock: Wrapped, passphrase: str) -> None:
    """Stretches the passphrase on another core. Only `unlock` tells whether it was right."""
    _begun[lock, passphrase] = ThreadPoolExecutor(1).submit(lock.cipher, passphrase)


def unlock(lock: Lock, passphrase: str | None) -> bytes | None:
    """None if the passphrase is wrong."""
    match lock:
        case Unprotected():
            return lock.key
        case InKeyring():
            return _fetch(lock.entry)
        case Wrapped():
            if not passphrase:
                raise NeedsPassphrase(new=False)
            begun = _begun.pop((lock, passphrase), None)
            cipher = begun.result() if begun else lock.cipher(passphrase)
            try:
                return cipher.decrypt(lock.nonce, lock.sealed, None)
            except InvalidTag:
                return None


def system_vault() -> KeyringBackend | None:
    import keyring  # Finding backends is slow, and a passphrase does not need one.

    chosen = keyring.get_keyring()
    vaults = tuple(f"keyring.backends.{name}" for name in _VAULTS)
    candidates = getattr(chosen, "backends", [chosen])
    return next((each for each in candidates if type(each).__module__ in vaults), None)


def _fetch(entry: str) -> bytes:
    try:
        vault = system_vault()
        secret = vault.get_password(_SERVICE, entry) if vault else None
    except Exception as error:
        raise NoKeyring("The system keyring is locked") from error
    if not secret:
        raise NoKeyring("This workspace's key is not in this user's keyring on this computer")
    return bytes.fromhex(secret)
