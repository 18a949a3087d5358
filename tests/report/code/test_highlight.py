import re
from html import unescape

from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.code.page.highlight import code_rows
from pytest_gates.code.page.side_by_side import CHANGED, RENAMED, SAME, Line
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
SOURCE_LINES = st.lists(st.lists(st.sampled_from(PIECES)).map("".join), max_size=5)


def left_cells(*texts):
    """The HTML of each line of the left side. None stands for a gap."""
    lines = [None if text is None else Line(1, text, bytes(len(text))) for text in texts]
    html = code_rows([(line, None) for line in lines])
    return re.findall("<tr><th>1<td>(.*?)<th>", html)


def test_keywords_strings_and_comments_have_their_classes():
    assert left_cells("return a or 'if'  # <b>") == [
        '<i class="k">return</i> a <i class="k">or</i> <i class="s">\'if\'</i>'
        '  <i class="c"># &lt;b&gt;</i>'
    ]


def test_a_string_runs_on_over_a_gap():
    _, inside, after = left_cells('x = """a', None, 'if"""', "y")
    assert (inside, after) == ('<i class="s">if"""</i>', "y")


def test_a_difference_is_marked_in_place_of_its_colour():
    line = Line(7, "x=''", bytes([RENAMED, SAME, CHANGED, CHANGED]))
    assert code_rows([(None, line)]) == (
        '<tr><th><td class="gap"><th>7<td><mark class="r">x</mark>=<mark>\'\'</mark>'
    )


@given(SOURCE_LINES)
def test_any_source_stays_text(texts):
    shown = [unescape(re.sub('<i class=".">|</i>', "", cell)) for cell in left_cells(*texts)]
    assert shown == [printable(text.replace("\t", "    ")) for text in texts]
    assert "<b>" not in "".join(left_cells(*texts))
