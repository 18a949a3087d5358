import pytest

from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.documents.toml_reader import toml_tree


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_document, "```yaml\na:\n\tb:\u00a01\n```\n"),
        (parse_document, '```json\n{"a": { // note\n\u00a0"b": 1,}}\n```\n'),
        (toml_tree, "```toml\r\n[a]\r\nb\u00a0= 1\r\n```\r\n"),
    ],
)
def test_a_pasted_document_keeps_its_values_and_lines(parse, text):
    root = parse(text, "f")
    assert (root.to_python(), root.value["a"].value["b"].line) == ({"a": {"b": 1}}, 3)


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_document, "a: x\u00a0y"),
        (parse_document, '{"a": "x\u00a0y",}'),
        (toml_tree, 'a = "x\u00a0y"'),
    ],
)
def test_a_no_break_space_inside_text_stays(parse, text):
    assert parse(text, "f").to_python() == {"a": "x\u00a0y"}
