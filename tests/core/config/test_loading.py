from fractions import Fraction

import pytest

from pytest_gates.core.config.loading import load_config
from pytest_gates.core.errors import GatesError


def test_the_root_is_the_nearest_folder_with_gates_config(tree):
    tree.write(
        {
            "pyproject.toml": "[tool.gates]\n",
            "a/pyproject.toml": "[project]\nname = 'gates'\n",
            "a/b/x": "",
        }
    )
    assert load_config(tree.root / "a/b").root == tree.root
    assert load_config(tree.write({"a/gates.toml": ""}).root / "a/b").root == tree.root / "a"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("pyproject.toml", "[tool.gates.originality]\nfail = 0.95\nmin-nodes = 20\n"),
        (
            "pyproject.toml",
            "[tool.gates.originality]\r\nfail = 0.95\r\nmin_nodes = 20\r\n".encode("utf-16"),
        ),
        (
            "pyproject.toml",
            '[Tool.Gates.Originality]\nFail = "95%"\nmin_nodes = "20"\n'.encode("utf-8-sig"),
        ),
        (
            "pyproject.toml",
            '[tool]\ngates = { originality = { fail = "0,95", min-nodes = 20.0 } }\n',
        ),
        ("gates.toml", "[originality]\nfail = 0.95\nmin-nodes = 20\n"),
        ("gates.toml", "[tool.gates.originality]\nfail = 0.95\nmin-nodes = 20\n"),
    ],
)
def test_spellings_of_one_config(tree, name, content):
    config = load_config(tree.write({name: content}).root)
    assert (config.tables, config.originality.fail, config.originality.min_nodes) == (
        {"originality"},
        Fraction(19, 20),
        20,
    )


def test_all_problems_come_together_with_line_key_and_value(tree):
    tree.write(
        {
            "pyproject.toml": "[tool.gates]\nexclude = ['']\n\n"
            "[tool.gates.originality]\nfial = 1\nwarn = 90\n"
        }
    )
    with pytest.raises(GatesError) as raised:
        load_config(tree.root)
    assert str(raised.value).splitlines() == [
        "pyproject.toml:2: exclude is ['']: expected a list of texts, none of them empty",
        "pyproject.toml:5: unknown key 'fial' in [tool.gates.originality]; did you mean 'fail'?",
        "pyproject.toml:6: warn is 90: expected a number from 0 to 1",
    ]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"pyproject.toml": "[tool.gates]\npaths = [\n= ]"}, "pyproject.toml:3: is not valid TOML"),
        (
            {"gates.toml": "[originality]\nfail = 0.8\nwarn = 0.9"},
            "gates.toml:3: .*not be above fail",
        ),
        ({"gates.toml": "[originality]\nfail = nan"}, "gates.toml:2: fail is nan"),
        ({"gates.toml": "originality = true"}, "gates.toml:1: .*must be a mapping"),
        ({"gates.toml": "paths = []"}, "at least one path"),
        ({"gates.toml": "version = 2"}, "upgrade"),
        ({"gates.toml": "", "pyproject.toml": "[tool.gates]"}, "keep only one"),
    ],
)
def test_a_broken_config_is_an_error(tree, files, message):
    with pytest.raises(GatesError, match=message):
        load_config(tree.write(files).root)


def test_lowering_fail_alone_is_no_conflict_with_the_default_warn(tree):
    config = load_config(tree.write({"gates.toml": "[originality]\nfail = 0.5"}).root)
    assert config.originality.warn_line == Fraction(1, 2)


@pytest.mark.parametrize("setting", ["complexity.max = 0", "[overrides.complexity]\nmax = 0"])
def test_a_mistake_in_a_later_override_has_its_own_line(tree, setting):
    first = '[[overrides]]\npaths = ["a"]\ncomplexity.max = 5\n'
    text = f'{first}[[overrides]]\npaths = ["b"]\n{setting}\n'
    last_line = text.count("\n")
    with pytest.raises(GatesError, match=f"gates.toml:{last_line}: max is 0"):
        load_config(tree.write({"gates.toml": text}).root)
