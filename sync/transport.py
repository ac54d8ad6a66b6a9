"""HTTP as Praxis speaks it: verified, direct, bounded, and with failures put in plain words."""

import codecs
import logging
import ssl
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from typing import Any

import httpx
import msgspec
import truststore

from sync import limits
from sync.errors import CutOff, Stalled, Unanswered, Unreachable, Untrusted

type Json = dict[str, Any]

LONGEST_SILENCE = 60  # seconds

_NEVER_LEFT = (httpx.ConnectError, httpx.ConnectTimeout, httpx.PoolTimeout)

# It logs each address, and addresses name patients.
logging.getLogger("httpx").setLevel(logging.WARNING)


def open_http(authority: str = "") -> httpx.Client:
    """No proxies from the environment and no redirects: a request goes where it is addressed."""
    trust = (
        ssl.create_default_context(cadata=authority)
        if authority
        else truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    )
    timeout = httpx.Timeout(LONGEST_SILENCE, connect=10)
    return httpx.Client(
        verify=trust,
        timeout=timeout,
        trust_env=False,
        follow_redirects=False,
        headers={"Accept-Encoding": "gzip"},
        event_hooks={"response": [_check_packing]},
    )


def _check_packing(response: httpx.Response) -> None:
    """Each piece is unpacked whole, and only one round of gzip or deflate keeps that small."""
    named = response.headers.get_list("Content-Encoding", split_commas=True)
    rounds = [each.lower() for each in named if each.lower() in ("gzip", "deflate", "br", "zstd")]
    if rounds not in ([], ["gzip"], ["deflate"]):
        raise CutOff("The EHR's answer is compressed in a way that was not asked for")


@contextmanager
def plain_failures() -> Iterator[None]:
    """The library's own messages can quote a header, so none is passed on."""
    try:
        yield
    except _NEVER_LEFT as error:
        cause: BaseException | None = error
        while cause and not isinstance(cause, ssl.SSLCertVerificationError):
            cause = cause.__cause__ or cause.__context__
        if cause:
            why = getattr(cause, "verify_message", "") or "it could not be verified"
            raise Untrusted(f"The EHR's certificate is not trusted: {why}") from None
        raise Unreachable("The EHR could not be reached") from None
    except httpx.TimeoutException:
        raise Stalled(f"The EHR did not answer within {LONGEST_SILENCE} seconds") from None
    except httpx.HTTPError:
        raise CutOff("The connection broke before the EHR answered") from None
    except httpx.InvalidURL:
        raise Unanswered("The EHR gave an address that is not valid") from None


def loaded(response: httpx.Response) -> httpx.Response:
    """Reads a streamed answer into memory, unless it is endless."""
    body = bytearray()
    try:
        with plain_failures():
            for piece in response.iter_bytes():
                body += piece
                if len(body) > limits.ANSWER:
                    raise Unanswered(f"The EHR's answer is over {limits.ANSWER >> 20} MiB")
    finally:
        response.close()
    headers = response.headers.copy()
    headers.pop("Content-Encoding", None)
    content = bytes(body).removeprefix(codecs.BOM_UTF8)
    return httpx.Response(
        response.status_code, headers=headers, content=content, request=response.request
    )


def json_of(response: httpx.Response) -> Json:
    """Empty unless the answer is a JSON object."""
    try:
        return msgspec.json.decode(limits.shallow(response.content), type=dict[str, Any])
    except msgspec.DecodeError, UnicodeError:
        return {}


def objects(parent: Json, name: str) -> list[Json]:
    items = parent.get(name)
    return [each for each in items if isinstance(each, dict)] if isinstance(items, list) else []


def retry_after(response: httpx.Response) -> float | None:
    """In seconds. A date is measured by the server's own clock, which may differ from ours."""
    asked = response.headers.get("Retry-After", "").strip()
    if asked.isdecimal():
        return float(asked)
    if until := _date(asked):
        return max(0, (until - (server_time(response) or datetime.now(UTC))).total_seconds())
    return None


def server_time(response: httpx.Response) -> datetime | None:
    return _date(response.headers.get("Date", ""))


def _date(text: str) -> datetime | None:
    try:
        time = parsedate_to_datetime(text)
    except ValueError, OverflowError:
        return None
    return time if time.tzinfo else time.replace(tzinfo=UTC)
