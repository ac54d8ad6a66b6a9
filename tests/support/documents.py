"""Documents for tests, as an EHR would send them."""

from base64 import b64encode
from io import BytesIO

from pypdf import PdfWriter
from pypdf.generic import DecodedStreamObject, DictionaryObject, NameObject

from tests.support import fhir


def attachment(data, type="text/plain"):
    raw = data.encode() if isinstance(data, str) else data
    return {"contentType": type, "data": b64encode(raw).decode()}


def note(data, type="text/plain", title="Progress note", **fields):
    content = [{"attachment": data if isinstance(data, dict) else attachment(data, type)}]
    return fhir.document(title, content=content, **fields)


def pdf(*pages, password=None):
    """Each page is its lines of text."""

    def names(**items):
        return DictionaryObject({NameObject(f"/{key}"): item for key, item in items.items()})

    writer, file = PdfWriter(), BytesIO()
    font = names(Subtype=NameObject("/Type1"), BaseFont=NameObject("/Helvetica"))
    for lines in pages:
        page, stream = writer.add_blank_page(612, 792), DecodedStreamObject()
        shown = " ".join(f"({line}) Tj T*" for line in lines)
        stream.set_data(f"BT /F 11 Tf 14 TL 72 720 Td {shown} ET".encode())
        page[NameObject("/Resources")] = names(Font=names(F=font))
        page.replace_contents(stream)
    if password:
        writer.encrypt(password)
    writer.write(file)
    return file.getvalue()
