import zipfile

import pytest

from sync import rxterms
from tests.support.rxterms import COLUMNS, CURRENT, RETIRED, release, text


def read(path):
    with rxterms.release(path) as (name, names):
        return name, {code.removeprefix("rxnorm:"): drug for code, drug in names}


def test_reads_current_and_retired_drugs_zipped_or_not(tmp_path):
    zipped = release(tmp_path)
    with zipfile.ZipFile(zipped) as archive:
        archive.extractall(tmp_path / "loose")
    expected = ("RxTerms202611", CURRENT | RETIRED)
    assert read(zipped) == read(tmp_path / "loose" / "RxTerms202611.txt") == expected


def test_the_current_name_of_a_code_stands(tmp_path):
    assert read(release(tmp_path, {"90000003": "newer"}))[1] == {"90000003": "newer"}


@pytest.mark.parametrize(
    "name, content, says",
    [
        ("a.txt", b"", "does not begin with the columns"),
        ("a.txt", b"RXCUI|INGREDIENT|ING_RXCUI\n1|a|2\n", "does not begin with the columns"),
        ("a.txt", COLUMNS.encode(), "lists no drugs"),
        ("a.txt", text(CURRENT).encode()[:-30], "line 3, is not a whole row"),
        ("a.txt", text({"９": "a"}).encode(), "line 2, is not a whole row"),
        ("a.pdf", b"%PDF\xff\xfe", "not UTF-8 text"),
        ("a.zip", b"not a zip", "could not be unpacked"),
        ("a.zip", b"PK\x05\x06" + bytes(18), "does not hold one RxTerms release"),
        ("RxTermsArchive202611.txt", text(RETIRED).encode(), "only the retired drugs"),
    ],
)
def test_any_other_file_is_refused(tmp_path, name, content, says):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(rxterms.NotRxTerms, match=says):
        read(tmp_path / name)
