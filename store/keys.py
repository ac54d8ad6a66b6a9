"""Where a workspace's key lives: in the system keyring, or wrapped by a passphrase.

`workspace.json` says which. It never holds a key that could open patient data by itself.
"""

import os
import secrets
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from cryptography.hazmat.primitives.kdf.argon2 import Argon2id
from msgspec import Meta, Struct

from store.errors import NeedsPassphrase, StoreError, WrongPassphrase

if TYPE_CHECKING:
    from keyring.backend import KeyringBackend

HEADER = "workspace.json"

_SERVICE = "Praxis"
# The operating systems' own vaults. Others may keep secrets in plain files.
_VAULTS = ("Windows", "macOS", "SecretService", "libsecret", "kwallet")


class InKeyring(Struct, frozen=True, tag="keyring"):
    entry: str


class Wrapped(Struct, frozen=True, tag="passphrase"):
    """The key under AES-GCM, keyed by Argon2id with RFC 9106's settings for limited memory."""

    salt: Annotated[bytes, Meta(min_length=16)]
    nonce: Annotated[bytes, Meta(min_length=12, max_length=12)]
    sealed: bytes = b""
    kibibytes: Annotated[int, Meta(ge=1024, le=2**21)] = 64 * 1024
    passes: Annotated[int, Meta(ge=1, le=64)] = 3
    lanes: Annotated[int, Meta(ge=1, le=64)] = 4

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


def read_lock(folder: Path) -> Lock | None:
    try:
        lock: Lock = msgspec.json.decode((folder / HEADER).read_bytes(), type=Lock)
    except FileNotFoundError:
        return None
    except (msgspec.DecodeError, UnicodeError) as error:
        raise StoreError(f"{folder / HEADER} is damaged, or is from a newer Praxis") from error
    return lock


def create(folder: Path, passphrase: str | None, *, synthetic: bool = False) -> bytes:
    """A new key: behind the passphrase if there is one, otherwise in the keyring."""
    key = secrets.token_bytes(32)
    lock: Lock
    if synthetic:
        lock = Unprotected(key)
    elif passphrase:
        lock = Wrapped(secrets.token_bytes(16), secrets.token_bytes(12))
        sealed = lock.cipher(passphrase).encrypt(lock.nonce, key, None)
        lock = msgspec.structs.replace(lock, sealed=sealed)
    else:
        lock = InKeyring(secrets.token_hex(16))
        _keep(lock.entry, key)
    # Renamed into place, so that a crash leaves the whole header or none.
    draft = folder / f"{HEADER}.new"
    draft.touch(mode=0o600)
    with draft.open("wb") as header:
        header.write(msgspec.json.encode(lock))
        header.flush()
        os.fsync(header.fileno())
    draft.replace(folder / HEADER)
    return key


def unlock(lock: Lock, passphrase: str | None) -> bytes:
    match lock:
        case Unprotected():
            return lock.key
        case InKeyring():
            return _fetch(lock.entry)
        case Wrapped():
            if not passphrase:
                raise NeedsPassphrase(new=False)
            try:
                return lock.cipher(passphrase).decrypt(lock.nonce, lock.sealed, None)
            except InvalidTag:
                raise WrongPassphrase from None


def system_vault() -> KeyringBackend | None:
    import keyring  # Finding backends is slow, and a passphrase does not need one.

    chosen = keyring.get_keyring()
    vaults = tuple(f"keyring.backends.{name}" for name in _VAULTS)
    candidates = getattr(chosen, "backends", [chosen])
    return next((each for each in candidates if type(each).__module__ in vaults), None)


def _keep(entry: str, key: bytes) -> None:
    try:
        if vault := system_vault():
            vault.set_password(_SERVICE, entry, key.hex())
            if vault.get_password(_SERVICE, entry) == key.hex():
                return
    except Exception as error:  # Each backend fails in its own way when locked or refused.
        raise NeedsPassphrase(new=True) from error
    raise NeedsPassphrase(new=True)


def _fetch(entry: str) -> bytes:
    try:
        vault = system_vault()
        secret = vault.get_password(_SERVICE, entry) if vault else None
    except Exception as error:
        raise StoreError("The system keyring is locked; unlock it and try again") from error
    if not secret:
        raise StoreError("This workspace's key is not in this user's keyring on this computer")
    return bytes.fromhex(secret)
