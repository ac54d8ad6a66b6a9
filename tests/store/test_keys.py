import unicodedata

import keyring
import pytest
from keyring.backends import chainer, fail

from store.custody import header, keys
from store.errors import NeedsPassphrase, StoreError
from tests.support.keyrings import PlainFile, Vault

KEY = keys.new_key()


@pytest.fixture
def use(monkeypatch):
    def install(backend):
        monkeypatch.setattr(keyring, "get_keyring", lambda: backend)
        return backend

    return install


def test_a_passphrase_opens_its_key_however_its_accents_are_typed():
    lock = keys.wrap(KEY, unicodedata.normalize("NFC", "crème brûlée"))
    assert (lock.kibibytes, lock.passes, lock.lanes) == (65536, 3, 4)
    assert keys.unlock(lock, unicodedata.normalize("NFD", "crème brûlée")) == KEY
    assert KEY not in lock.sealed
    for wrong in ("creme brulee", "cr\udce8me"):
        assert keys.unlock(lock, wrong) is None
    for missing in (None, ""):
        with pytest.raises(NeedsPassphrase) as need:
            keys.unlock(lock, missing)
        assert not need.value.new


def test_unlocking_that_was_begun_early_serves_only_its_own_passphrase_and_once():
    lock = keys.wrap(KEY, "right")
    for passphrase in ("right", "wrong"):
        keys.begin_unlocking(lock, passphrase)
    assert [keys.unlock(lock, each) for each in ("other", "wrong", "right")] == [None, None, KEY]
    assert not [each for each in keys._begun if lock in each]


def test_a_recovery_key_survives_being_copied_by_hand():
    key = keys.new_recovery_key() + "-OIB"
    copied = key.lower().replace("-", " ").translate(str.maketrans("oibs", "0185"))
    assert (
        keys.as_issued(f" {copied}\n")
        == keys.as_issued(key)
        != keys.as_issued(keys.new_recovery_key())
    )


def test_a_vault_gives_the_key_back_only_here_and_unlocked(use):
    vault = use(Vault())
    lock = keys.keep(KEY)
    assert keys.unlock(lock, None) == KEY
    vault.locked = True
    with pytest.raises(StoreError, match="locked"):
        keys.unlock(lock, None)
    for elsewhere in (Vault(), fail.Keyring()):
        use(elsewhere)
        with pytest.raises(StoreError, match="not in this user's keyring"):
            keys.unlock(lock, None)


def test_without_a_working_vault_a_passphrase_is_needed(use):
    locked, plain = Vault(), PlainFile()
    locked.locked = True
    for backend in (fail.Keyring(), locked, plain):
        use(backend)
        with pytest.raises(NeedsPassphrase) as need:
            keys.keep(KEY)
        assert need.value.new
    assert plain.secrets == {}


def test_of_several_backends_only_the_vault_gets_the_key(use, monkeypatch):
    plain, vault, chain = PlainFile(), Vault(), chainer.ChainerBackend()
    monkeypatch.setattr(chainer.ChainerBackend, "backends", [plain, vault])
    use(chain)
    keys.keep(KEY)
    assert (plain.secrets, list(vault.secrets.values())) == ({}, [KEY.hex()])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", header.FILE),
        (b'{"slots": [{"holder": "\xff"}]}', header.FILE),
        (b'{"slots": [{"holder": "a", "name": "", "lock": {"type": "smartcard"}}]}', header.FILE),
        (b'{"format": 2, "slots": "are now something else"}', "newer Praxis"),
    ],
)
def test_a_header_that_cannot_be_read_says_why(tmp_path, content, message):
    (tmp_path / header.FILE).write_bytes(content)
    with pytest.raises(StoreError, match=message):
        header.read(tmp_path)
