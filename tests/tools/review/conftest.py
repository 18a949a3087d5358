"""A project that has adopted the gates, and a short way to review what a test does to it."""

import pytest

from helpers import BOTH_GATES, copy


@pytest.fixture
def project(tree):
    return tree.write({"pyproject.toml": BOTH_GATES, "src/orders.py": copy()}).commit()


@pytest.fixture
def review(tree):
    """Gives the exit code and each loosening as a line. All is staged first, as in a checkout."""

    def reviewed(*flags):
        tree.git("add", "-A")
        outcome = tree.gates("review", "--since", "HEAD", "--format", "json", *flags)
        assert outcome.code != 2, outcome.text
        rows = outcome.json["loosenings"]
        lines = [
            f"{row['kind']} {row['path']}: {row['message']} {row['refusal'] or ''}" for row in rows
        ]
        return outcome.code, "\n".join(line.strip() for line in lines)

    return reviewed
