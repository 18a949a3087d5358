import pytest

SETTINGS = '[originality]\nedited = "fail"\nsmall-lookalikes = "warn"\n'


def method(owner, calls, last):
    """Each call is five nodes."""
    lines = [f"        self.step{number}(value)\n" for number in range(calls)]
    return f"class {owner}:\n    def run(self, value):\n{''.join(lines)}        {last}\n"


@pytest.mark.parametrize(
    ("calls", "last", "status"),
    [
        (3, "return 5", "warn"),
        (5, "return 5", "warn"),
        (6, "return 5", "fail"),
        (6, "return 7", "fail"),
        (9, "return 7", "fail"),
        (5, "return [self.other, value, value.more]", "info"),
        (9, "return [self.other, value, value.more]", "fail"),
        (14, "return [self.other, value, value.more]", "fail"),
    ],
)
def test_a_method_fails_only_if_it_shares_enough(tree, calls, last, status):
    files = {"src/a.py": method("A", calls, "return 5"), "src/b.py": method("B", calls, last)}
    report = tree.write({"gates.toml": SETTINGS, **files}).report("--format", "json").json
    [finding] = report["findings"]
    assert finding["status"] == status
