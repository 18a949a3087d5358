"""The settings that `gates init` writes are quiet, and must not be so by being blind."""

import pytest

from helpers import branchy, copy


def nested(depth):
    levels = [f"{'    ' * (level + 1)}if x.level{level}:\n" for level in range(depth)]
    return f"def deep(x):\n{''.join(levels)}{'    ' * (depth + 1)}return x\n"


@pytest.mark.parametrize(
    ("change", "gate"),
    [
        ({"src/new.py": nested(9)}, "cognitive"),
        ({"src/new.py": branchy("wide", 30, "width")}, "complexity"),
        ({"src/old.py": branchy("pinned", 54)}, "complexity"),
        ({"src/new.py": copy("pasted")}, "originality"),
    ],
)
def test_plainly_worse_code_fails(tree, change, gate):
    tree.write({"src/old.py": branchy("pinned", 27), "src/sums.py": copy()})
    assert tree.gates("init").code == 0
    assert tree.gates("check").code == 0
    assert tree.write(change).gates("check", gate).code == 1
