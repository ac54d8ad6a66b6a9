"""Reading a PDF back, with a library that did not write it."""

from io import BytesIO

from pypdf import PdfReader


def pages(pdf):
    """The words of each page, from bytes or a path."""
    reader = PdfReader(BytesIO(pdf) if isinstance(pdf, bytes) else pdf)
    return [" ".join(page.extract_text().split()) for page in reader.pages]


def places(pdf):
    """Each run of text on the first page, with its baseline in inches from the top left."""
    found = []

    def visit(text, page, own, *_):
        x, y = (page[i] * own[4] + page[i + 2] * own[5] + page[i + 4] for i in (0, 1))
        if text.strip():
            found.append((" ".join(text.split()), x / 72, 11 - y / 72))

    PdfReader(BytesIO(pdf)).pages[0].extract_text(visitor_text=visit)
    return found
