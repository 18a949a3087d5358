import pytest
from spec_samples import SPEC, gate

from pytest_gates.spec.open_points import find_open_points


def kinds(text):
    return [point.kind for point in find_open_points(text)]


@pytest.mark.parametrize(
    "text",
    [
        "TODO",
        "todo",
        "**TODO**",
        "_TBD_",
        "TODO: list the formats",
        "TODO(ann): decide",
        "todo: list the formats",
        "TODO decide on the format",
        "Exports the report. FIXME",
        "Export as TODO",
        "Responds within TBD ms",
        "Keeps logs for 30 days (tbd)",
        "Sends it to a TBD endpoint",
        "The format is to be determined.",
        "Exports as [NEEDS CLARIFICATION: which format?]",
        "Uses a [NEEDS CLARIFICATION: list or table?] view",
        "Exports as [needs clarification]",
        "Timeout: ???",
        'Shows "Saved [NEEDS CLARIFICATION: wording?]"',
        "Status: TBD",
        "Holds up to TBD items",
        "[ ] TODO pick a format",
        "保存期間はTBDです",
    ],
)
def test_open_markers(text):
    assert kinds(text) == ["open-marker"]


@pytest.mark.parametrize(
    "text",
    [
        "[Describe the journey]",
        "Created: [DATE]",
        "System MUST [specific capability]",
        "The [system] shall answer",
        "Loads it from [data source] daily",
        "As a {{ROLE}}, I pay",
        "<goal of the feature>",
        "Keeps <insert number> days",
        "Keeps ____ days",
        'User description: "$ARGUMENTS"',
        "[ ] Criterion 1",
        "...",
    ],
)
def test_blanks(text):
    assert kinds(text) == ["blank"]


@pytest.mark.parametrize(
    "text",
    [
        "A todo list app",
        "Feature Specification: TODO Management",
        "A new task is marked as TODO",
        "Build a TODO app",
        "TODO items are listed by date",
        "Users can delete a TODO.",
        "A card moves from TODO to DONE",
        "The states are TODO, DOING and DONE",
        "It finds TODO/FIXME comments in TODO.md",
        "It writes the TBD placeholder",
        "No [NEEDS CLARIFICATION] markers remain",
        "It prints `TODO: <name> [your name]`",
        'It shows "TBD" for an unknown date',
        "It returns 'Hello, {name}!' or {{name}} as typed",
        "The winner is the last to be decided by lot",
        "See [the user guide](https://example.com/TODO) and [1]",
        "[x] It returns [A, B, C] as list[str]",
        "Click [Save] under [tool.gates]",
        "It takes 3 < n and n > 1, and fails fast",
        "Run open <name> to start",
        "TODO_LIMIT caps the list",
        "The report contains no TBD",
        "The [x clear] button removes the file",
        "<details>",
    ],
)
def test_finished_text(text):
    assert kinds(text) == []


def test_a_declared_score_hides_no_marker_and_each_is_at_its_line(tree):
    goal = "goal: >\n  List the `TBD` tasks,\n  in an order that is\n  TBD\n"
    text = SPEC.replace("goal: List the tasks\n", goal).replace("touch ran", "TODO")
    outcome = gate(tree, text)
    assert outcome.code == 1
    assert "s.yaml:4: fail: has the open marker 'TBD'" in outcome.out
    assert "s.yaml:10: fail: has the open marker 'TODO'" in outcome.out


def test_vague_words_only_warn(tree):
    outcome = gate(tree, SPEC.replace("No network", "Fast and user-friendly"))
    assert outcome.code == 0
    assert "s.yaml:3: warn: has the vague word 'Fast', and 'user-friendly'" in outcome.out


def test_commands_comments_and_names_are_not_prose(tree):
    text = SPEC.replace("touch ran", "grep -c TBD notes").replace("title", "todo") + "# TODO\n"
    assert gate(tree, text).code == 0
