"""The ways in which the EHR can fail to answer. No message holds a secret."""


class Unanswered(Exception):
    """The server gave no usable answer to one question."""


class NotFhir(Unanswered):
    """Something else answered, such as a sign-in page."""


class Declined(Unanswered):
    """The server answered with an error."""

    def __init__(self, status: int, why: str = "", *, unsupported: bool = False) -> None:
        super().__init__(f"The EHR answered {status}{why and ': '}{why}")
        self.status = status
        # It has no such thing for anyone, as opposed to keeping it from us.
        self.unsupported = unsupported or status in (404, 405, 501)


class Unreachable(Unanswered):
    """The server is down or busy, so there is no use in asking it anything else now."""


class Faltering(Unreachable):
    """The server or its gateway failed over one request, and may do better with another."""


class Untrusted(Unreachable):
    """The server's certificate could not be verified."""


class SignInNeeded(Unreachable):
    """Nothing will work until a person signs in again, or renews the token or the key."""


class CutOff(Unreachable):
    """The connection broke after the request left, so a write may have arrived."""


class Stalled(CutOff):
    """The server took the request and then said nothing, so asking again would be as slow."""
