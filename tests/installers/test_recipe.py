import pytest

from installers.freezing import contents, notices


@pytest.mark.parametrize(
    ("name", "wanted"),
    [
        ("PySide6/plugins/platforms/qwindows.dll", True),
        ("PySide6/Qt/plugins/platforms/libqcocoa.dylib", True),
        ("PySide6/Qt/plugins/printsupport/libcupsprintersupport.so", True),
        ("engine/translations/es.toml", True),
        # It is under the GPL alone.
        ("PySide6/Qt/plugins/platforminputcontexts/libqtvirtualkeyboardplugin.so", False),
        ("PySide6/Qt/plugins/platforms/libqvnc.so", False),
        ("ucrtbase.dll", False),
    ],
)
def test_what_stays_in_the_bundle(name, wanted):
    assert contents.is_wanted(name) is wanted


def test_notices_follow_the_files():
    import PySide6
    import sqlite_vec

    text = notices.compose([PySide6.__file__, sqlite_vec.__file__, "VCRUNTIME140.dll"])
    listing = text.partition("=" * 80)[0]
    for name in ("Qt: LGPL-3.0", "sqlite-vec", "Python 3", "Microsoft Visual C++"):
        assert name in listing
    assert "SQLCipher" not in listing
    for title in ("GNU LESSER GENERAL PUBLIC LICENSE", "GNU GENERAL PUBLIC LICENSE", "Apache Lic"):
        assert title in text


def test_a_file_of_unknown_origin_stops_the_build(tmp_path):
    with pytest.raises(SystemExit, match=r"libmystery\.so"):
        notices.compose([str(tmp_path / "libmystery.so")])
