"""A failure that the fixture saw fails the test, unless the test looked at it."""

import pytest

MODULE = """
from pytest_gates.replay import EpisodeSpec, Traced

OPEN, KNOWN = [EpisodeSpec("e")], [EpisodeSpec("e", expected="ok")]

def right(input, seed): return "ok"
def shaky(input, seed): return "ok" if seed % 4 else "no"
def crashes(input, seed): raise OSError("down")
def returns_error(input, seed): return OSError("down")
def silent(input, seed): return None
def spins(input, seed): return Traced("ok", [dict(tool="ls", arguments={}, result="a")] * 9)
"""


@pytest.mark.parametrize(
    ("config", "passing", "failing"),
    [
        (
            "",
            [
                "replay(right, KNOWN)",
                "replay(shaky, OPEN)",
                "assert replay(right, KNOWN) == replay(right, KNOWN)",
                "assert replay(shaky, KNOWN).error == 0.25",
                "assert replay(crashes, OPEN).crashes == 8",
                "assert not replay(shaky, KNOWN).check(max_error=0)",
                "replay(shaky, KNOWN).check(max_error=0.25)",
            ],
            [
                "replay(shaky, KNOWN)",
                "replay(silent, OPEN)",
                "replay(returns_error, OPEN)",
                "assert replay(crashes, OPEN).disagreement == 0",
                "assert replay(spins, KNOWN).error == 0",
                "replay(shaky, KNOWN).check(max_error=0)",
            ],
        ),
        (
            "max-error = 0.1",
            ["replay(right, KNOWN)", "replay(shaky, KNOWN).assert_within(max_error=0.25)"],
            ["replay(shaky, KNOWN)", "assert replay(shaky, KNOWN).error < 1"],
        ),
    ],
)
def test_what_was_never_looked_at_is_judged(pytester, config, passing, failing):
    source = MODULE
    for kind, bodies in {"passing": passing, "failing": failing}.items():
        for number, body in enumerate(bodies):
            source += f"def test_{kind}_{number}(replay): {body}\n"
    pytester.makepyprojecttoml(f"[tool.gates.replay]\n{config}")
    pytester.makepyfile(source)
    result = pytester.runpytest()
    result.assert_outcomes(passed=len(passing), failed=len(failing))
    result.stdout.no_fnmatch_line("FAILED *test_passing*")
