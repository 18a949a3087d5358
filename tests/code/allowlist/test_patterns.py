import pytest

from helpers import BOTH_GATES, allowlist, branchy, copy

REASON = ("--reason", "One for each provider.")
FAMILY = "src/llm/*/chat.py::*.send"


def provider(name):
    method = "".join(f"    {line}\n" for line in copy("send").splitlines())
    return {f"src/llm/{name}/chat.py": f"class Chat{name.title()}:\n{method}"}


@pytest.fixture
def providers(tree):
    return tree.write({"pyproject.toml": BOTH_GATES} | provider("a") | provider("b"))


def test_a_pattern_covers_its_family_and_no_copy_outside_it(providers):
    assert "covers 2 functions" in providers.gates("allow", FAMILY, *REASON).out
    assert "already has" in providers.gates("allow", FAMILY, *REASON).out
    check = providers.write(provider("c")).gates("check")
    assert (check.code, "1 pattern covers 3 functions" in check.out) == (0, True)
    assert "covers 3 functions" in providers.gates("log").out
    assert "Nothing to tidy" in providers.gates("tidy").out
    assert providers.write({"src/other.py": copy()}).gates("check").code == 1


@pytest.mark.parametrize(
    ("pattern", "covered"),
    [
        ("src/**/chat.py::*", 3),
        ("src/llm/*/chat.py::*", 2),
        ("src/*/chat.py::*", 0),
        ("**/[id]/*.py::*", 1),
        ("src/llm/[ab]/*.py::*", 0),
        ("*.send", 3),
        ("Chat?.*", 0),
        ("*hatA*", 1),
    ],
)
def test_how_patterns_match(providers, pattern, covered):
    nested = {"src/llm/x/[id]/chat.py": provider("d")["src/llm/d/chat.py"]}
    providers.write(nested | {"allowlist.yaml": allowlist([f'"{pattern}"'])})
    log = providers.gates("log").out
    assert (f"covers {covered} function" in log, "stale" in log) == (True, not covered)


def test_a_real_path_with_a_star_names_only_that_file(tree):
    files = {f"src/{name}.py": copy() for name in ("a*", "ab", "b")}
    listed = allowlist(['"src/a*.py::total"', "src/b.py::total"])
    tree.write(files | {"pyproject.toml": BOTH_GATES, "allowlist.yaml": listed})
    assert "total  (new)" in tree.gates("check").out


def test_a_pattern_that_matches_nothing_is_stale_unless_its_files_are_skipped(providers):
    providers.gates("allow", FAMILY, *REASON)
    providers.write(
        {"src/x.py": "", "pyproject.toml": f"[tool.gates]\nexclude = ['llm/']\n{BOTH_GATES}"}
    )
    assert providers.gates("check").code == 0
    providers.write({"src/llm/a/chat.py": "", "src/llm/b/chat.py": ""})
    assert "matches no function" in providers.gates("check", "--all").out
    providers.gates("tidy")
    assert "llm" not in providers.read("allowlist.yaml")


def test_a_pin_by_pattern_holds_each_member_and_tidy_leaves_it(providers):
    code = branchy("on_a", 12, "left") + branchy("on_b", 14, "right") + branchy("on_c", 2)
    providers.write({"src/on.py": code}).gates("allow", "src/on.py::on_*", *REASON)
    before = providers.read("allowlist.yaml")
    check = providers.gates("check", "complexity")
    assert (check.code, "warn" in check.out, "limit: 14" in before) == (0, False, True)
    providers.write({"src/on.py": branchy("on_a", 12)}).gates("tidy")
    assert providers.read("allowlist.yaml") == before
    providers.write({"src/on.py": branchy("on_z", 15)})
    assert providers.gates("check", "complexity").code == 1
    providers.gates("allow", "on_z", *REASON)
    assert providers.gates("check", "complexity").code == 0
    assert "on_*" in providers.read("allowlist.yaml")


@pytest.mark.parametrize("pattern", ["src/none/*.py::*", "src/llm/a/*.py::*"])
def test_allow_refuses_a_pattern_with_nothing_to_accept(providers, pattern):
    assert providers.gates("allow", pattern, *REASON).code == 2
