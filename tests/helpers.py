"""Source text that many tests need."""

import gzip
import shlex

CONFIG = "[tool.gates.originality]\n"
BOTH_GATES = CONFIG + "[tool.gates.complexity]\nmax = 10\nslack = 0\n"
# For gates.toml: limits that short samples can pass, and no room for them to grow.
LOW_LIMITS = 'stale = "fail"\n[complexity]\nmax = 10\nslack = 0\n[cognitive]\nmax = 999\n'
# For gates.toml: only the score of two whole functions decides.
BY_SCORE = '[originality]\nedited = "info"\nblocks = "info"\nsmall-lookalikes = "fail"\n'
PASSING_TEST = "def test_one():\n    assert True\n"


def copy(name="total", item="item", attribute="price"):
    """A function of 22 nodes. Only `attribute` changes its shape."""
    return f"""
def {name}(items, rate):
    result = 0
    for {item} in items:
        if {item}.{attribute} > 0:
            result += {item}.{attribute} * rate
    return round(result, 2)
"""


def calls(name, same, different=()):
    """A function with three nodes for each call, so that scores can be worked out by hand."""
    callees = [f"step{number}" for number in range(same)] + list(different)
    return f"def {name}():\n" + "".join(f"    {callee}()\n" for callee in callees) + "\n"


def branchy(name, complexity, attribute="size"):
    """A function of the given complexity."""
    branches = "".join(
        f"    if x.{attribute}{n}:\n        return {n}\n" for n in range(complexity - 1)
    )
    return f"def {name}(x):\n{branches}    return x\n\n"


def allowlist(*groups, extra=""):
    """An allowlist that accepts these groups. `extra` is added to every entry."""
    text = "version: 1\noriginality:\n"
    for group in groups:
        text += f"  - functions: [{', '.join(group)}]\n"
        text += f"    date: 2026-01-05\n    reason: Two on purpose.\n{extra}"
    return text


def filled_in(command):
    """The arguments of a printed `gates allow` command, with a reason in place of its blank."""
    _, *arguments, blank = shlex.split(command)
    assert blank.startswith("<why ")
    return [*arguments, "They change for different customers."]


def tool_steps(tools):
    """A trace in our own format, whose steps differ only in their tools."""
    return [{"tool": tool, "arguments": {"a": 1, "b": 2}, "result": "same"} for tool in tools]


def packed(data):
    """Gzip with no time stamp, which would end up in a test's id."""
    return gzip.compress(data, mtime=0)
