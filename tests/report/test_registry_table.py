from pytest_gates.core.verdict import Verdict
from pytest_gates.report.registry_table import registry_rows

CASES = Verdict("is_code::cases", "", data={"positive": 1200, "negative": 3})


def rate(clause, share):
    data = {"share": share, "interval": (0.25, 0.5), "threshold": 0.9}
    return Verdict(f"is_code::{clause}", "any wording", data=data)


def test_the_cells_come_from_the_data():
    verdicts = [CASES, rate("recall", 1079 / 1200), rate("specificity", 1 / 3), Verdict("spec", "")]
    assert registry_rows(verdicts) == {
        "is_code": {
            "recall": ("passed", "0.899 (1,079 of 1,200)", "0.25 to 0.50", "0.90"),
            "specificity": ("passed", "0.33 (1 of 3)", "0.25 to 0.50", "0.90"),
        }
    }


def test_a_rate_that_ran_without_the_cases_clause_has_no_counts():
    assert registry_rows([rate("recall", 0.95)])["is_code"]["recall"].share == "0.95"


def test_a_rate_that_could_not_be_measured_has_no_row():
    assert registry_rows([Verdict("is_code::recall", "could not check")]) == {}
