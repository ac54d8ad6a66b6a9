from io import BytesIO

from pypdf import PdfReader

from engine.views.printouts import Envelope, Printout, Table, Text
from tests.support.paper import pages, places
from ui import printing

HOSTILE = '<img src="/etc/hosts"><b>bold</b> &amp; fibrillation'


def test_record_text_is_printed_as_it_is():
    printout = Printout(HOSTILE, HOSTILE, [Text(HOSTILE), Table({"Said": 1}, [[HOSTILE]])])
    pdf = printing.pdf([printout])
    assert pages(pdf)[0].replace(" ", "").count(HOSTILE.replace(" ", "")) == 5
    assert [*PdfReader(BytesIO(pdf)).pages[0].mediabox] == [0, 0, 612, 792]


def test_every_page_is_numbered_and_named_and_no_row_is_split_or_lost():
    rows = [[f"first{n}x", f"{'word ' * 40}last{n}x"] for n in range(40)]
    read = pages(printing.pdf([Printout("List", "Ann Lee", [Table({"Who": 1, "Why": 4}, rows)])]))
    assert len(read) > 1
    for number, page in enumerate(read, 1):
        assert f"Ann Lee Page {number} of {len(read)}" in page and "Who Why" in page
    for n in range(40):
        (page,) = (each for each in read if f"first{n}x" in each)
        assert f"last{n}x" in page


def test_a_paragraph_longer_than_a_page_runs_on():
    words = [f"w{n}x" for n in range(2500)]
    read = pages(printing.pdf([Printout("Note", "Ann", [Text(" ".join(words))])]))
    assert [each for each in " ".join(read).split() if each.endswith("x")] == words


def test_only_the_address_shows_in_an_envelopes_window():
    to = ["Ann Lee", "Care of Hill House", "2 Elm St", "Apt 4", "Town, MA 01234"]
    letter = Printout("", "Ann", [Text("A mammogram")], True, Envelope(["Clinic", "1 Main"], to))
    found = places(printing.pdf([letter]))
    assert [text for text, x, y in found if 2.42 < y < 3.17 and 0.875 < x < 4.375] == to
    assert [text for text, _, y in found if 1.9 < y < 11 / 3] == to
