import pytest

from pytest_gates.core.documents.json_reader import json_tree
from pytest_gates.core.documents.loading import parse_document
from pytest_gates.core.errors import GatesError


def test_brackets_in_strings_and_comments_move_no_line():
    text = '{"a": ["]}", 1// [ "\n, {}],\n"b":\n[-1e3, null,],}'
    root = parse_document(text, "f.json")
    assert root.to_python() == {"a": ["]}", 1, {}], "b": [-1000, None]}
    assert (root.value["b"].key_line, root.value["b"].line) == (3, 4)


@pytest.mark.parametrize("parse", [parse_document, json_tree])
def test_a_repeated_key_is_named_with_its_line_however_it_is_spelt(parse):
    with pytest.raises(GatesError, match=r"f.json:3: repeated key 'a'"):
        parse('{"a": 1,\n"b": {"a": 2},\n"\\u0061": 3}', "f.json")
