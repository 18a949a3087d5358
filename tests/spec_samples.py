"""The specs and ledgers that the tests of `pytest_gates.spec` share."""

from hypothesis import strategies as st

from pytest_gates.core.config.tables import REQUIRED_SECTIONS
from pytest_gates.spec import Ledger, Provenance, Source

SPEC = """\
goal: List the tasks
constraints:
  - No network
acceptance_criteria:
  - Tasks can be created
  - description: It lists them
    verify_command: touch ran
ontology_schema:
  fields:
    - {name: title, type: string}
metadata:
  ambiguity_score: 0.2
"""
GOOD = '{"goal": 0.9, "constraint": 0.8, "success": 0.7}'
KEY = "sk-" + "A1b2" * 8
TOKEN = "ghp_" + "a1B2" * 9
ENTRIES = st.fixed_dictionaries(
    {
        "section": st.just("goal"),
        "key": st.sampled_from("kK"),
        "value": st.sampled_from(["a", "A ", "b", "c", "[from-data] a"]),
        "source": st.sampled_from(Source),
        "provenance": st.sampled_from(Provenance),
        "confidence": st.sampled_from([0.5, 1]),
    }
)


def gate(tree, text, *more):
    return tree.write({"s.yaml": text}).gates("spec", "s.yaml", *more)


def under_one_key(*entries):
    """Each entry is a value, a source and maybe a confidence."""
    ledger = Ledger()
    for value, source, *confidence in entries:
        ledger.add(
            "goal", "k", value, source=source, confidence=confidence[0] if confidence else None
        )
    return ledger


def complete():
    ledger = Ledger()
    for section in REQUIRED_SECTIONS:
        ledger.add(section, "main", "decided", source="user_preference")
    return ledger
