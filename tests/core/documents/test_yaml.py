import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from pytest_gates.core.documents import yaml_reader
from pytest_gates.core.documents.yaml_edit import scalar
from pytest_gates.core.documents.yaml_reader import parse_yaml
from pytest_gates.core.errors import GatesError

BOMB = "a0: &a0 [lol, lol]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [{f'*a{n}, ' * 9}]\n" for n in range(12)
)


@pytest.fixture(autouse=True, params=["fastest", "python"])
def _loader(request, monkeypatch):
    if request.param == "python":
        monkeypatch.setattr(yaml_reader, "LOADER", yaml.SafeLoader)


def test_positions_are_offsets_into_the_text():
    text = "é😀: [ü, x]\r\nkey:\r\n  - 'välue'  # note\r\n"
    item = parse_yaml(text, "f").value["key"].value[0]
    assert (text[item.start : item.end], item.line) == ("'välue'", 3)


def test_only_json_spellings_become_numbers_and_booleans():
    document = parse_yaml("[no, 0123, 1e-3, 7, true, ~, '7', 2026-02-30]", "f")
    assert document.to_python() == ["no", "0123", 0.001, 7, True, None, "7", "2026-02-30"]


def test_aliases_and_merges_work():
    assert parse_yaml("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}", "f").to_python()["b"] == {
        "p": 1,
        "q": 3,
    }


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (BOMB, "expand past the limit"),
        ("[" * 100_000, "f:1: .*nest"),
        ("[" * 101 + "]" * 101, "f:1: is nested more than 100"),
        ("a: &a [*a]", "f:1: .*names no anchor"),
        ("a: 1\n---\nb: 2", "f:3: holds a second"),
        ("a:\n \tb: 1", "f:2: .*not tabs"),
        ("a: 1\nb: \x1b", "f:2: holds a control character"),
        ("a: {{name}}", "f:1: a key must be text"),
    ],
    ids=lambda value: value[:12],
)
def test_what_is_refused(text, message):
    with pytest.raises(GatesError, match=message):
        parse_yaml(text, "f")


@given(st.text() | st.text(" #:'\"\\\n-noy1é\u00a0"), st.sampled_from(["", "'", '"']))
def test_written_text_reads_back_the_same(text, quote):
    line = f"key: {scalar(text, quote=quote)}\n"
    assert yaml.safe_load(line) == parse_yaml(line, "f").to_python() == {"key": text}


@pytest.mark.parametrize(
    "text", ["a:\n\t- b: 1\n\t\tc: 2\n", "a:\n  - b: 1\n\tc: 2\n", "a:\n- b: 1\n\tc: 2\n"]
)
def test_a_tab_lines_up_with_its_neighbours(text):
    assert parse_yaml(text, "f.yaml").to_python() == {"a": [{"b": 1, "c": 2}]}
