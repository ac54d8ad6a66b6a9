"""Requests to the practice's FHIR server. Its token goes to no other host."""

import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, suppress
from datetime import datetime
from typing import Protocol

import httpx
from tenacity import RetryCallState, Retrying, retry_if_exception, wait_exponential_jitter

from engine.hosts import is_this_computer
from sync import heeding, limits
from sync.connection import is_private
from sync.errors import CutOff, Declined, Faltering, NotFhir, SignInNeeded, Unanswered, Unreachable
from sync.transport import Json, json_of, loaded, objects, plain_failures, retry_after, server_time

type Query = Mapping[str, str]

FHIR_JSON = "application/fhir+json"
ATTEMPTS, ATTEMPTS_WHEN_PACED = 4, 10
FIRST_WAIT, LONGEST_WAIT = 0.5, 120  # seconds

_MOST_REDIRECTS = 5
_BUSY = (429, 502, 503, 504)
_LOOPBACK = {"localhost", "127.0.0.1"}


class Credentials(Protocol):
    def token(self, rejected: str = "") -> str:
        """A token to send, and if possible another than the one that was just rejected."""


class _Busy(Unreachable):
    pass


class _Paced(_Busy):
    """The server has said when to come back."""


class Client:
    """Safe to share between threads. Use it outside transactions: it saves renewed tokens."""

    def __init__(self, http: httpx.Client, base: str, credentials: Credentials | None) -> None:
        self._http, self.base, self._credentials = http, base, credentials
        self._home = httpx.URL(f"{base}/")
        self._quiet_until = 0.0
        # Called before each request and during each wait. It may raise, to stop the work.
        self.check: Callable[[], None] = lambda: None
        # What the server's clock said in its latest answer.
        self.time: datetime | None = None

    @property
    def is_signed(self) -> bool:
        return self._credentials is not None

    def read(self, path: str, query: Query | None = None) -> Json:
        """One resource, such as "Patient/7". Raises `Declined` for an error, 404 included."""
        return resource_in(self.get(path, query))

    def pages(self, path: str, query: Query | None = None) -> Iterator[Json]:
        """Each Bundle of a search. Check what is in them: a server may ignore a parameter."""
        return (bundle for bundle, _ in self.pages_as_sent(path, query))

    def pages_as_sent(self, path: str, query: Query | None = None) -> Iterator[tuple[Json, bytes]]:
        seen: set[str] = set()
        while True:
            response = self.get(path, query)
            bundle = resource_in(response)
            if bundle["resourceType"] != "Bundle":
                words = said(bundle, hiding=token_for(response))
                raise NotFhir(f"The EHR's answer could not be read. {words}".strip())
            yield bundle, response.content
            links = (each for each in objects(bundle, "link") if each.get("relation") == "next")
            if not (link := next(links, {}).get("url")):
                return
            path, query = str(self.locate(str(link), response.url)), None
            if path in seen or len(seen) >= limits.PAGES_OF_ANSWERS:
                raise Unanswered("The EHR's pages never end")
            seen.add(path)

    def get(
        self,
        path: str,
        query: Query | None = None,
        headers: Query | None = None,
        *,
        signed: bool = True,
    ) -> httpx.Response:
        """Tries again when the server is busy or the connection breaks."""
        return self.patiently(lambda: loaded(self.open(path, query, headers, signed=signed)))

    def post(self, path: str, content: bytes, headers: Query | None = None) -> httpx.Response:
        """Sent once, whatever the answer, unless it asks for a new token or a nearby address.

        Raises `CutOff` if it may have arrived. After any other `Unreachable` it has not.
        """
        headers = {"Content-Type": FHIR_JSON, **(headers or {})}
        response = self._send("POST", url := self._at_home(path), headers, content)
        # Some servers want a slash after the base. These two say that nothing was done.
        is_moved = response.status_code in (307, 308) and response.has_redirect_location
        if is_moved and self.is_home(url := self.locate(response.headers["Location"], url)):
            response.close()
            response = self._send("POST", url, headers, content)
        try:
            return loaded(response)
        except Unanswered as error:
            raise CutOff(str(error)) from None

    def delete(self, path: str) -> None:
        with suppress(Unanswered):
            self._send("DELETE", self._at_home(path), {}).close()

    def patiently[T](self, ask: Callable[[], T]) -> T:
        def is_paced(state: RetryCallState) -> bool:
            return bool(state.outcome and isinstance(state.outcome.exception(), _Paced))

        backing_off = wait_exponential_jitter(multiplier=FIRST_WAIT, jitter=FIRST_WAIT)
        return Retrying(
            retry=retry_if_exception(lambda e: type(e) in (_Busy, _Paced, Faltering, CutOff)),
            stop=lambda s: s.attempt_number >= (ATTEMPTS_WHEN_PACED if is_paced(s) else ATTEMPTS),
            wait=lambda state: 0 if is_paced(state) else backing_off(state),
            sleep=self.wait,
            reraise=True,
        )(ask)

    def open(
        self,
        path: str,
        query: Query | None = None,
        headers: Query | None = None,
        *,
        signed: bool = True,
        abroad: bool = False,
    ) -> httpx.Response:
        """A successful GET, still to be read and closed. With `abroad` it may leave the host."""
        url = self.locate(path).copy_merge_params(query) if query else self.locate(path)
        for _ in range(_MOST_REDIRECTS):
            if not self.is_home(url):
                signed = False
                self._allow_abroad(url, abroad)
            response = self._send("GET", url, headers or {}, signed=signed)
            if response.is_success:
                return response
            response = loaded(response)
            if not response.has_redirect_location:
                raise _failure(response)
            url = self.locate(response.headers["Location"], url)
        raise Unanswered("The EHR's redirects never end")

    def absolute(self, path: str, beside: httpx.URL | None = None) -> httpx.URL:
        with plain_failures():
            return (beside or self._home).join(path) if path else httpx.URL(self.base)

    def locate(self, path: str, beside: httpx.URL | None = None) -> httpx.URL:
        # A server behind a TLS proxy names itself with http, and one on this computer by either
        # name. It is asked at the address that was connected, and never at the one that it gave.
        url, home = self.absolute(path, beside), self._home
        is_named = url.host == home.host or {url.host, home.host} == _LOOPBACK
        if is_named and url.port == home.port and url.scheme in ("http", home.scheme):
            return url.copy_with(scheme=home.scheme, host=home.host)
        return url

    def is_home(self, url: httpx.URL) -> bool:
        home = self._home
        same = (url.scheme, url.host, url.port) == (home.scheme, home.host, home.port)
        return same and not url.userinfo

    def wait(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.check()
        while (left := end - time.monotonic()) > 0:
            time.sleep(min(left, 0.1))
            self.check()

    def _at_home(self, path: str) -> httpx.URL:
        if not self.is_home(url := self.locate(path)):
            self._allow_abroad(url, allowed=False)
        return url

    def _allow_abroad(self, url: httpx.URL, allowed: bool) -> None:
        # A distant server has no business pointing at programs on this computer.
        inward = is_this_computer(url.host) and not is_this_computer(self._home.host)
        if not allowed or inward or not is_private(str(url)):
            where = f"{url.scheme}://{url.netloc.decode()}"
            raise Unanswered(f"The EHR pointed to another host, {where}, which was not followed")

    def _send(
        self, method: str, url: httpx.URL, headers: Query, content: bytes = b"", signed: bool = True
    ) -> httpx.Response:
        credentials = self._credentials if signed else None
        token = credentials.token() if credentials else ""
        response = self._attempt(method, url, headers, content, token)
        if response.status_code == httpx.codes.UNAUTHORIZED and credentials:
            with closing(response):
                renewed = credentials.token(rejected=token)
            response = self._attempt(method, url, headers, content, renewed)
        elif response.status_code == httpx.codes.UNAUTHORIZED and signed:
            response.close()
            raise SignInNeeded("The EHR wants a sign-in, but is connected without one")
        return response

    def _attempt(
        self, method: str, url: httpx.URL, headers: Query, content: bytes, token: str
    ) -> httpx.Response:
        # One request that is told to wait holds back every thread.
        if (quiet := self._quiet_until - time.monotonic()) > LONGEST_WAIT:
            raise Unreachable(f"The EHR is busy, and asks for {quiet / 60:.0f} minutes of quiet")
        self.wait(quiet)
        headers = {"Accept": FHIR_JSON, "Cache-Control": "no-cache", **headers}
        if token:
            headers |= {"Authorization": f"Bearer {token}"}
        with plain_failures():
            request = self._http.build_request(method, url, headers=headers, content=content)
            # Cookies ignore ports, and one may be as good as a token.
            if not self.is_home(url):
                request.headers.pop("Cookie", None)
            response = heeding.send(self._http, request, self.check)
        if self.is_home(url):
            self.time = server_time(response) or self.time
        if response.status_code in _BUSY and (asked := retry_after(response)):
            self._quiet_until = max(self._quiet_until, time.monotonic() + asked)
        return response


def _failure(response: httpx.Response) -> Unanswered:
    status, outcome = response.status_code, json_of(response)
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return (_Busy if retry_after(response) is None else _Paced)("The EHR is busy")
    if status in _BUSY or (response.is_server_error and _has_issue(outcome, "transient")):
        return Faltering("The EHR is busy")
    words = said(outcome, hiding=token_for(response))
    return Declined(status, words, unsupported=is_unsupported(outcome))


def token_for(response: httpx.Response) -> str:
    """To be hidden, since some servers quote the token that they refuse."""
    return str(response.request.headers.get("Authorization", "")).removeprefix("Bearer ")


def is_unsupported(outcome: Json) -> bool:
    return _has_issue(outcome, "not-supported")


def _has_issue(outcome: Json, code: str) -> bool:
    return any(issue.get("code") == code for issue in objects(outcome, "issue"))


def resource_in(response: httpx.Response) -> Json:
    resource = json_of(response)
    if not isinstance(resource.get("resourceType"), str):
        raise NotFhir("The EHR's answer could not be read")
    return resource


def said(outcome: object, hiding: str = "") -> str:
    """The first thing that an OperationOutcome says, cut to one line."""
    match outcome:
        case {"issue": [{"diagnostics": str(text)} | {"details": {"text": str(text)}}, *_]}:
            return " ".join((text.replace(hiding, "…") if hiding else text)[:300].split())
    return ""
