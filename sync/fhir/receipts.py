"""What a server's answer to a write means."""

import re
from typing import NamedTuple

import httpx

from engine.cards.writes import Delivery
from sync.fhir.client import is_unsupported, said, token_for
from sync.transport import Json, json_of, objects

_ID = re.compile(r"[\w.-]+")
_NO_SUCH_REQUEST = (404, 405, 501)


class Receipt(NamedTuple):
    state: Delivery
    # Where the server put it, or what went wrong.
    detail: str
    # The server created nothing, as it says that it already holds something of that name.
    matched: bool = False
    # The server created nothing, and objects to the transaction rather than to the write.
    unbundle: bool = False
    # The server answered with success, whatever it meant by that.
    is_heard: bool = False
    # The server created it, and no Provenance with it.
    is_bare: bool = False


def of_create(response: httpx.Response) -> Receipt:
    answer, status = json_of(response), response.status_code
    # Epic answers with an empty body. A 200 with no address may be a sign-in page.
    location = response.headers.get("Location") or address_in(answer)
    if status == httpx.codes.CREATED or (status == httpx.codes.OK and location):
        return _success(status, location)._replace(is_bare=status == httpx.codes.CREATED)
    return _failure(status, answer, response)


def of_transaction(response: httpx.Response) -> Receipt:
    answer, status = json_of(response), response.status_code
    # The Provenance is conditional on a `_tag`. A server that ignores those finds many matches.
    is_over_tag = status == 412 or (status == 400 and "_tag" in said(answer))
    if is_over_tag or status in _NO_SUCH_REQUEST or (status == 400 and is_unsupported(answer)):
        return Receipt(Delivery.QUEUED, "The EHR did not take the transaction", unbundle=True)
    # Some servers run a transaction as a batch, and answer 200 whatever became of its entries.
    match [_result(entry) for entry in objects(answer, "entry") if response.is_success]:
        case [(200 | 201 as status, result), *others]:
            is_bare = status == 201 and any(each != status for each, _ in others)
            return _success(status, str(result.get("location", "")))._replace(is_bare=is_bare)
        case [(status, result), *_] if status:
            return _failure(status, result.get("outcome"), response)
    return _failure(response.status_code, answer, response)


def address_in(resource: object) -> str:
    match resource:
        case {"resourceType": str(kind), "id": str(id)} if _ID.fullmatch(id):
            return "" if kind == "OperationOutcome" else f"{kind}/{id}"
    return ""


def relative(location: str) -> str:
    return "/".join(location.partition("/_history")[0].split("/")[-2:])


def _result(entry: Json) -> tuple[int, Json]:
    """An entry's HTTP status, or 0 if it gives none, and the rest of its response."""
    match result := entry.get("response", {}):
        case {"status": str(status)} if code := re.match(r"[0-9]{3}\b", status):
            return int(code[0]), result
    return 0, {}


def _success(status: int, location: str) -> Receipt:
    return Receipt(
        Delivery.CONFIRMED, relative(location), matched=status == httpx.codes.OK, is_heard=True
    )


def _failure(status: int, outcome: object, response: httpx.Response) -> Receipt:
    why = f"({status}): {said(outcome, hiding=token_for(response))}".removesuffix(": ")
    if status == httpx.codes.TOO_MANY_REQUESTS:
        return Receipt(Delivery.QUEUED, "The EHR is busy")
    if status == httpx.codes.UNAUTHORIZED:
        return Receipt(Delivery.QUEUED, "The EHR no longer accepts the sign-in")
    if httpx.codes.is_client_error(status) and status != httpx.codes.REQUEST_TIMEOUT:
        several = status == httpx.codes.PRECONDITION_FAILED
        return Receipt(Delivery.REJECTED, f"The EHR refused it {why}", matched=several)
    return Receipt(
        Delivery.UNKNOWN,
        f"The EHR did not confirm it {why}",
        is_heard=httpx.codes.is_success(status),
    )
