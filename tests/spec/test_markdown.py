import pytest
from spec_samples import GOOD, SPEC, TOKEN

from pytest_gates.spec import check_spec, load_spec, score_spec

SPEC_KIT = """\
# Feature Specification: Export

**Input**: User description: "Export the tasks"

## User Scenarios & Testing *(mandatory)*

### User Story 1 - Export (Priority: P1)

**Acceptance Scenarios**:

1. **Given** two tasks, **When** I export, **Then** the file has two rows

### Edge Cases

- An empty list gives a header alone

## Requirements *(mandatory)*

### Functional Requirements

- **FR-001**: System MUST write CSV

## Success Criteria *(mandatory)*

- **SC-001**: 1,000 tasks take under a second
"""
KIRO = """\
# Requirements Document

## Introduction
Export the tasks

## Requirements

### Requirement 1
**User Story:** As an owner, I want CSV

#### Acceptance Criteria
1. WHEN I export THEN the system SHALL write CSV
2. The system SHALL write a header
"""
DELTA = """\
## ADDED Requirements

### Requirement: Export
The system SHALL write CSV

#### Scenario: Two tasks
- **WHEN** I export
- **THEN**
  - the file has two rows
"""
OPENSPEC = "# Export\n\n## Purpose\nExport the tasks\n\n" + DELTA.replace("ADDED ", "")


def failures(tree, text):
    tree.write({"spec.md": text})
    remarks = check_spec("spec.md").remarks
    return [(remark.places[0].line, remark.rule) for remark in remarks if remark.is_failure]


@pytest.mark.parametrize(("text", "criteria"), [(SPEC_KIT, 2), (KIRO, 2), (OPENSPEC, 1)])
def test_each_format_is_read_and_passes_without_a_score(tree, text, criteria):
    outcome = tree.write({"spec.md": text}).gates("spec", "spec.md")
    assert (outcome.code, "is not scored" in outcome.out) == (0, True)
    spec = load_spec("spec.md")
    assert (spec.goal, len(spec.criteria)) == ("Export the tasks", criteria)
    assert [requirement[-3:] for requirement in spec.constraints] == ["CSV"]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", [(1, "goal"), (1, "criteria")]),
        (KIRO.replace("Export the tasks", "<!-- What for? -->"), [(3, "goal")]),
        (KIRO.partition("1. WHEN")[0], [(11, "criteria")]),
        (KIRO + "   with `a\n   b` and\n   TBD\n", [(16, "open-marker")]),
        (KIRO.replace("\n", "\r\n") + "3. TODO", [(14, "open-marker")]),
        ("---\ntitle: TODO\n---\n" + KIRO + "3. [response]", [(17, "blank")]),
        (KIRO + "\n| a | b |\n|---|---|\n| 1 | 2 |\n| 3 | TBD |\n", [(18, "open-marker")]),
        (KIRO + "\n<!-- TODO: limits -->\n", [(15, "open-marker")]),
        (KIRO + f"\n```\n{TOKEN}\n```\n", [(16, "credential")]),
        (KIRO + "\n```\nTODO: [your name]\n```\n<!-- Say TBD if [event] -->\n", []),
        (KIRO + "\nSee [user guide].\n\n[user guide]: guide.md\n", []),
        (DELTA, []),
        (DELTA.replace("I export", "<!-- condition -->"), [(7, "blank")]),
        (DELTA.partition("####")[0], [(1, "criteria")]),
        ("## REMOVED Requirements\n### Requirement: Export\n**Reason**: Unused\n", []),
    ],
)
def test_what_fails_and_where(tree, text, expected):
    assert failures(tree, text) == expected


def test_nesting_past_the_limit_is_refused(tree):
    assert tree.write({"spec.md": KIRO + ">" * 200 + " TBD"}).gates("spec", "spec.md").code == 2


@pytest.mark.parametrize(
    ("files", "code", "is_noticed"),
    [("'specs'", 0, True), ("'specs/**'", 0, True), ("'specs', 'specs/*/spec.md'", 1, False)],
)
@pytest.mark.parametrize("command", ["spec", "check"])
def test_markdown_is_gated_only_when_named(tree, command, files, code, is_noticed):
    tree.write(
        {
            "pyproject.toml": f"[tool.gates.spec]\nfiles = [{files}]\n",
            "specs/ok.yaml": SPEC,
            "specs/README.md": "Our specs",
            "specs/1/spec.md": KIRO + "3. TBD\n",
            "specs/1/tasks.md": "- [ ] Start",
        }
    )
    outcome = tree.gates(command)
    assert outcome.code == code
    assert ("spec.md: warn: was passed over, with 1 other" in outcome.out) == is_noticed
    assert outcome.out.count("passed over") == is_noticed


def test_a_pin_outlasts_rewrapping_and_not_an_edit(tree):
    tree.write({"spec.md": KIRO, "pyproject.toml": "[tool.gates.spec]\nscorer = 'a:b'\n"})
    assert failures(tree, KIRO) == [(1, "no-score")]
    score_spec("spec.md", lambda prompt: GOOD if "write a header" in prompt else "")
    assert failures(tree, KIRO.replace("Export the", "Export\nthe")) == []
    assert failures(tree, KIRO + "\n## Notes\nUTF-8\n") == [(1, "stale-score")]


def test_each_row_of_a_table_of_criteria_is_one(tree):
    table = "| Input | Output |\n|---|---|\n| No task | A header |\n| One task | Two rows |\n"
    tree.write({"spec.md": KIRO.partition("1. WHEN")[0] + table})
    criteria = [criterion.description for criterion in load_spec("spec.md").criteria]
    assert criteria == ["No task | A header", "One task | Two rows"]
