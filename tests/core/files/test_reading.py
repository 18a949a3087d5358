import pytest

from pytest_gates.core.errors import GatesError
from pytest_gates.core.files.reading import decode

WESTERN = "reason: Größe – it’s “5 €”\r\nowner: René\r\n"


@pytest.mark.parametrize(
    "data",
    [
        *(WESTERN.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        WESTERN.encode("utf-16-le"),
        WESTERN.encode("utf-16-be"),
        ("\ufeff" + WESTERN).encode("utf-16-be"),
    ],
    ids=range(8),
)
def test_a_file_is_read_and_saved_as_it_was(data):
    file = decode(data, "f")
    assert (file.text, file.encode(file.text)) == (WESTERN, data)


@pytest.mark.parametrize(
    "text", ["", "é", "# 😀😀\n", "→ ✓ ± ×\n", "½ ° § µ\n", "理由\n", "# coding: cp1252 é\n"]
)
def test_utf8_is_utf8_however_short_or_odd(text):
    assert decode(text.encode(), "f").text == text


def test_what_is_no_text_is_refused():
    with pytest.raises(GatesError, match=r"f: .*save it as UTF-8"):
        decode(b"\x81\x8d\xff", "f")
