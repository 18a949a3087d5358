"""`gates find`."""

import io
import textwrap

import pytest

from pytest_gates.code.search import terms
from pytest_gates.code.search.query import MAX_CHARACTERS
from pytest_gates.code.search.terms import stems_of

from helpers import copy

TEXT = '''
def slugify(title: str, *, separator="-") -> str:
    """Make a title safe for a URL.

    Punctuation is dropped.
    """
    return separator.join(word for word in title.lower().split() if word.isalnum())

def urlencode(pairs):
    return "&".join(f"{key}={quote(value)}" for key, value in pairs)

def parse_date_safely(text):
    """As parse_date, but a bad date is None."""
    with suppress(ValueError):
        return parse_date(text)

def parse_date(text):
    year, month, day = map(int, text.split("-"))
    return datetime.date(year, month, day)

class Store:
    async def make_dir(
        self,  # a comment
        where,
    ):
        """ディレクトリを作成する"""
        def report(): print("creation finished")
        await self.disk.mkdir(where)
'''


@pytest.fixture
def shop(tree):
    return tree.write({"src/shop/text.py": TEXT, "src/shop/cart.py": copy()})


def matches(tree, *arguments):
    done = tree.gates("find", "--format", "json", *arguments)
    assert done.code == 0, done.err
    return done.json["matches"]


def best(tree, *arguments):
    return matches(tree, *arguments)[0]["id"].partition("::")[2]


def pipe(monkeypatch, data):
    monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_a_hit_has_its_place_signature_summary_and_import(shop):
    assert shop.gates("find", "title", "to", "slug", "--top", 1).out.splitlines() == [
        "src/shop/text.py:2: slugify",
        "  def slugify(title: str, *, separator='-') -> str",
        "  Make a title safe for a URL.",
        "  from shop.text import slugify",
    ]


def test_the_json_report_has_the_same(shop):
    report = shop.gates("find", "make a directory", "--format", "json").json
    assert (report["version"], report["functions"], report["warnings"]) == (1, 7, [])
    scores = [match.pop("score") for match in report["matches"]]
    assert scores == sorted(scores, reverse=True)
    assert report["matches"][0] == {
        "id": "src/shop/text.py::Store.make_dir",
        "path": "src/shop/text.py",
        "line": 22,
        "end_line": 28,
        "signature": "async def make_dir(self, where)",
        "summary": "ディレクトリを作成する",
        "import": "from shop.text import Store",
    }


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("parsing dates safely", "parse_date_safely"),
        ("parse_date", "parse_date"),
        ("dropping punctuation", "slugify"),
        ("URL encode", "urlencode"),
        ("作成", "Store.make_dir"),
        ('def make_slug(heading):\n    """A URL for a title."""\n    ...', "slugify"),
        ("y, m, d = map(int, s.split('-'))\nreturn datetime.date(y, m, d)", "parse_date"),
    ],
)
def test_the_right_function_is_first(shop, text, name):
    assert best(shop, text) == name


@pytest.mark.parametrize(
    "save",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: textwrap.indent(text, "    ").encode(),
        lambda text: f"Here it is:\n```python{text}```\n".encode(),
    ],
    ids=["plain", "windows", "utf-16", "method", "markdown"],
)
def test_a_renamed_draft_is_read_from_standard_input(shop, monkeypatch, save):
    draft = copy("f", item="row").replace("items", "rows").replace("result", "out")
    pipe(monkeypatch, save(draft))
    found = matches(shop, "-")
    assert found[0]["id"] == "src/shop/cart.py::total"
    assert found == matches(shop, draft)


def test_a_drafts_code_counts_for_more_than_its_name(shop):
    assert best(shop, copy("slugify")) == "total"


def test_among_functions_of_one_shape_the_one_spelt_alike_is_first(tree):
    tree.write({"a.py": copy("one", item="x") + copy("two", item="y") + copy("three", item="z")})
    assert best(tree, copy("f", item="y")) == "two"


def test_the_path_tells_namesakes_apart(tree):
    tree.write({"cart.py": copy(), "invoice.py": copy()})
    assert matches(tree, "invoice total")[0]["path"] == "invoice.py"


def test_a_draft_that_does_not_parse_is_searched_by_its_words(shop):
    done = shop.gates("find", "def parse_date(text):")
    assert done.out.startswith("src/shop/text.py:17: parse_date\n")
    assert done.err.startswith("warning: only the draft's words were used, as line 1: syntax")


def test_a_nested_function_is_listed_without_an_import(shop):
    assert "report()\n  (cannot be imported" in shop.gates("find", "report").out


def test_no_hit_is_no_failure(shop):
    done = shop.gates("find", "zebra")
    assert (done.code, done.out) == (0, "Nothing like it among 7 functions.\n")


def test_a_file_that_was_not_searched_is_named(shop):
    done = shop.write({"src/half.py": "def zebra("}).gates("find", "zebra")
    assert done.code == 0
    assert "warning: not searched: src/half.py:1: syntax error" in done.err


def test_a_project_of_which_nothing_parses_could_not_be_searched(tree):
    assert tree.write({"half.py": "def zebra("}).gates("find", "zebra").code == 2


@pytest.mark.parametrize(
    ("data", "message"),
    [(b" \n", "nothing to find"), (b"x " * MAX_CHARACTERS, "over the limit of 100,000")],
    ids=["empty", "long"],
)
def test_a_text_that_cannot_be_used_is_refused(shop, monkeypatch, data, message):
    pipe(monkeypatch, data)
    done = shop.gates("find", "-")
    assert (done.code, done.out) == (2, "")
    assert message in done.err


def test_a_docstring_cannot_steer_the_terminal(tree):
    tree.write({"a.py": 'def wipe():\n    "Wipe \\x1b[2J it."\n'})
    assert "  Wipe \\x1b[2J it.\n" in tree.gates("find", "wipe").out


def test_only_an_edited_file_is_read_again(shop, monkeypatch):
    before = matches(shop, "price")
    read = []
    original = terms.fields_by_stem
    monkeypatch.setattr(
        terms, "fields_by_stem", lambda unit, lines: read.append(unit.name) or original(unit, lines)
    )
    assert (matches(shop, "price"), read) == (before, [])
    shop.edit("src/shop/cart.py", "price", "weight")
    assert (best(shop, "weight"), matches(shop, "price"), read) == ("total", [], ["total"])


@pytest.mark.parametrize(
    "forms",
    [
        "parse parses parsed parsing parser",
        "copy copies copied",
        "validate validation validator validates",
        "serialize serializer serialization",
        "map mapping mapped",
        "dir dirs directory directories",
        "class classes",
        "status statuses",
    ],
)
def test_the_forms_of_a_word_have_one_stem(forms):
    assert len(set(stems_of(forms))) == 1
