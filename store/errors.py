"""Why a workspace cannot be opened or written, in words for the person at the keyboard."""


class StoreError(Exception):
    pass


class NeedsPassphrase(StoreError):
    def __init__(self, *, new: bool) -> None:
        super().__init__(
            "There is no system keyring here, so the workspace needs a passphrase"
            if new
            else "This workspace needs its passphrase"
        )
        self.new = new


class NotAdmitted(StoreError):
    """A sign-in that failed, and can be tried again."""


class WrongPassphrase(NotAdmitted):
    def __init__(self) -> None:
        super().__init__("That is not this workspace's passphrase")


class NoKeyring(StoreError):
    def __init__(self, problem: str) -> None:
        super().__init__(f"{problem}. If that cannot be put right, use the recovery key")


class TooNew(StoreError):
    def __init__(self) -> None:
        super().__init__("This was saved by a newer Praxis; update Praxis to open it")


class Damaged(StoreError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The workspace is damaged ({cause}); restore it from a backup. "
            "Choose “Cannot sign in?” on the lock screen, or run `praxis restore`"
        )


class OutOfBounds(StoreError):
    def __init__(self) -> None:
        super().__init__("Only a clinician or a nurse may see patients' records")


class Busy(StoreError):
    def __init__(self) -> None:
        super().__init__("Another Praxis is busy with this workspace; try again when it is done")


class DiskFull(StoreError):
    def __init__(self) -> None:
        super().__init__(
            "The disk is full, or is failing, so that was not saved. Free some space and try again"
        )
