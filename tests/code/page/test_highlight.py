import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.code.page.highlight import highlighted
from pytest_gates.core.words import printable

PIECES = [
    "'",
    '"""',
    'f"{',
    "}",
    "#",
    "\\",
    "<b>",
    "&amp;",
    "if ",
    "\t",
    "\r",
    "\ufeff",
    "\x1b",
    "é",
]
SOURCE_LINES = st.lists(st.lists(st.sampled_from(PIECES)).map("".join), min_size=1, max_size=5)


def test_keywords_strings_and_comments_have_their_classes():
    html = highlighted("return a or 'if'  # <b>")
    assert re.sub(r'</i><i class="s">', "", html) == (
        '<i class="k">return</i> a <i class="k">or</i> <i class="s">\'if\'</i>'
        '  <i class="c"># &lt;b&gt;</i>'
    )


def test_a_hole_is_marked_even_inside_a_string():
    html = highlighted("go(\x001\x00, 'no \x002\x00 if')")
    assert "go(<mark>1</mark>, " in html
    assert '<i class="s">no <mark>2</mark> if</i>' in html


@given(SOURCE_LINES)
def test_any_source_stays_text(texts):
    html = highlighted("\n".join(texts))
    shown = [unescape(re.sub('<i class=".">|</i>', "", line)) for line in html.split("<br>")]
    assert shown == [printable(text) for text in texts]
    assert "<b>" not in html
