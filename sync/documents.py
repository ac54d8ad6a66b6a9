"""The text of a note, report or message, and what of it could not be read. All in memory."""

import logging
import re
import unicodedata
from base64 import b64decode
from collections.abc import Callable
from email.message import Message as Headers
from io import BytesIO
from typing import NamedTuple

import msgspec

from engine.intake.records import Original
from engine.text import count
from sync import limits
from sync.fhir.elements import Element

_DAMAGED = "The file is damaged, or needs a password"
_INTRICATE = "Its layout is too large or intricate to read"
_SPACING = re.compile(r"(?:margin|padding)[^;]*", re.IGNORECASE)
_UNPACKERS = [f"{each}_maximum_output_length" for each in ("zlib", "lzw", "run_length", "brotli")]
_INVISIBLE = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\xad\u200b-\u200f\u202a-\u202e\ufeff]")
_PLAINER = str.maketrans({"\xa0": " ", "‑": "-", "ﬁ": "fi", "ﬂ": "fl", "ﬀ": "ff"})

# Its warnings quote the file, and no patient's data may reach a log.
logging.getLogger("pypdf").setLevel(logging.CRITICAL)


class Text(NamedTuple):
    text: str = ""
    unread: str = ""


class _Attachment(Element, frozen=True):
    content_type: str | None = None
    data: str | None = None
    url: str | None = None


class _Part(Element, frozen=True):
    attachment: _Attachment | None = None
    content_attachment: _Attachment | None = None
    content_string: str | None = None
    content_reference: object = None


class _Record(Element, frozen=True):
    """Wherever a DocumentReference, a Communication or a DiagnosticReport keeps its text."""

    resource_type: str
    content: tuple[_Part, ...] | None = None
    payload: tuple[_Part, ...] | None = None
    presented_form: tuple[_Attachment, ...] | None = None
    conclusion: str | None = None


def read(record: bytes) -> Text:
    """Both parts are empty only for a record with no prose to read, such as a lab panel."""
    try:
        found = _decode(record)
    except msgspec.DecodeError:
        return Text(unread="Its attachment is not valid FHIR")
    parts = [
        *map(_part, (*(found.content or ()), *(found.payload or ()))),
        *map(_attachment, found.presented_form or ()),
        Text(found.conclusion or ""),
    ]
    text = "\n\n".join(dict.fromkeys(filter(None, (_tidy(part.text) for part in parts))))
    unread = [part.unread for part in parts]
    if len(text) > limits.CHARACTERS:
        unread.append(f"Only the first {limits.CHARACTERS:,} characters were read")
    if not text and not any(unread) and found.resource_type == "DocumentReference":
        unread.append("It came without its text")
    return Text(text[: limits.CHARACTERS], ". ".join(dict.fromkeys(filter(None, unread))))


def _decode(record: bytes) -> _Record:
    if (original := Original.of(record)) is None:
        return msgspec.json.decode(record, type=_Record)
    attachments = (*(_Attachment(*each) for each in original.attachments),)
    return _Record(original.format, presented_form=attachments, conclusion=original.prose)


def _part(part: _Part) -> Text:
    attachment = part.attachment or part.content_attachment
    if part.content_reference:
        return Text(unread="It refers to another record")
    return _attachment(attachment) if attachment else Text(part.content_string or "")


def _attachment(attachment: _Attachment) -> Text:
    if not attachment.data:
        linked = "It is a link to a file that is not here"
        return Text(unread=linked if attachment.url else "It came without its text")
    if len(attachment.data) * 3 // 4 > limits.ATTACHMENT:
        return Text(unread=f"The file is larger than {limits.ATTACHMENT >> 20} MiB")
    headers = Headers()
    headers["Content-Type"] = attachment.content_type or "text/plain"
    if headers.get_content_maintype() == "image":
        return Text(unread="It is a scan or a picture")
    if (reader := _READERS.get(headers.get_content_type())) is None:
        return Text(unread="It is not text, HTML, PDF or RTF")
    try:
        data = b64decode("".join(attachment.data.split()), validate=True)
        found = reader(data, headers.get_content_charset("utf-8"))
    except Exception:  # Parsers fail on a damaged file in more ways than they document.
        return Text(unread=_DAMAGED)
    if not (found.text.strip() or found.unread):
        return Text(unread="It holds no text, so it may be a scan")
    return found


def _plain(data: bytes, charset: str) -> Text:
    text = data.decode(charset, errors="replace")
    if "\0" in text.rstrip("\0") or text.startswith(("%PDF-", "{\\rtf")):
        return Text(unread="It is not the kind of text that its record says it is")
    return Text(text, "Some characters could not be read" if "\ufffd" in text else "")


# The parsers are imported when needed, because they would slow the start of every command.


def _html(data: bytes, charset: str) -> Text:
    from inscriptis.html_engine import Inscriptis  # type: ignore[import-untyped]
    from lxml.html import HTMLParser, document_fromstring

    markup, unread = _plain(data, charset)
    if markup.count("<") > limits.ATTACHMENT_TAGS:
        return Text(unread=_INTRICATE)
    if not markup.strip():
        return Text(unread=unread)
    parser = HTMLParser(encoding="utf-8")
    page = document_fromstring(markup.encode(errors="replace"), parser)
    for styled in page.iterfind(".//*[@style]"):  # A margin becomes that many blanks.
        styled.set("style", _SPACING.sub("", styled.get("style", "")))
    if any(each.type_name == "ERR_RESOURCE_LIMIT" for each in parser.error_log):
        unread = "It is too long or nested too deeply, so only its start was read"
    return Text(Inscriptis(page).get_text(), unread)


def _rtf(data: bytes, charset: str) -> Text:
    from striprtf.striprtf import rtf_to_text

    markup = data.decode(charset, errors="replace").strip("\ufeff\0\r\n ")
    if not (markup.startswith("{\\rtf") and markup.endswith("}")):
        return Text(unread=_DAMAGED)
    if limits.is_too_deep(re.sub(rb"(?s)\\.?|[^{}\\]+", b"", data)):
        return Text(unread=limits.TOO_DEEP)
    return Text(rtf_to_text(markup, errors="replace"))


def _pdf(data: bytes, charset: str) -> Text:
    from pypdf import PdfReader, apply_configuration
    from pypdf.errors import LimitReachedError

    drawn, operations = 0, 0

    def step(*_: object) -> None:
        nonlocal operations
        if (operations := operations + 1) > limits.PDF_OPERATIONS:
            raise LimitReachedError

    try:
        with apply_configuration(None, **dict.fromkeys(_UNPACKERS, limits.PDF_DRAWING)):
            pages = PdfReader(BytesIO(data)).pages
            for page in pages[: limits.PDF_PAGES]:
                contents = page.get_contents()
                drawn += 0 if contents is None else len(contents.get_data())
                if drawn > limits.PDF_DRAWING:
                    raise LimitReachedError
            read = (p.extract_text(visitor_operand_before=step) for p in pages[: limits.PDF_PAGES])
            texts = [text.strip() for text in read]
    except LimitReachedError:
        return Text(unread=_INTRICATE)
    # A fax adds a line of real text, such as a page number, to what is otherwise a picture.
    scans = sum(
        not text or (len(text) < 120 and len(page.images) > 0)
        for page, text in zip(pages, texts, strict=False)
    )
    unread = [
        f"{count(scans, 'page')} of {len(pages)} may be scanned" if scans else "",
        f"Only the first {limits.PDF_PAGES} pages were read"
        if len(pages) > limits.PDF_PAGES
        else "",
    ]
    return Text("\n\n".join(texts), ". ".join(filter(None, unread)))


_READERS: dict[str, Callable[[bytes, str], Text]] = {
    **dict.fromkeys(("text/plain", "text/markdown"), _plain),
    **dict.fromkeys(("text/html", "application/xhtml+xml"), _html),
    **dict.fromkeys(("text/rtf", "application/rtf"), _rtf),
    "application/pdf": _pdf,
}


def _tidy(text: str) -> str:
    """One kind of line end and space, since offsets and quotations count every character."""
    lines = (_INVISIBLE.sub("", line).translate(_PLAINER).rstrip() for line in text.splitlines())
    joined = re.sub(r"\n{3,}", "\n\n", "\n".join(lines)).strip()
    return unicodedata.normalize("NFC", joined.encode(errors="replace").decode())
