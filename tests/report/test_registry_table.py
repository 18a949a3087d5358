from pytest_gates.core.verdict import Verdict
from pytest_gates.report.registry_table import registry_rows


def rate(clause, right, total):
    data = {"share": right / total, "interval": (0.25, 0.5), "threshold": 0.9}
    return Verdict(
        f"is_code::{clause}", "any wording", data=data | {"right": right, "total": total}
    )


def test_the_cells_come_from_the_data():
    verdicts = [rate("recall", 1079, 1200), rate("specificity", 1, 3), Verdict("spec", "")]
    same = {"status": "passed", "interval": "0.25 to 0.50", "threshold": "0.90"}
    assert registry_rows(verdicts) == {
        "is_code": {
            "recall": {"share": "0.899 (1,079 of 1,200)", **same},
            "specificity": {"share": "0.33 (1 of 3)", **same},
        }
    }


def test_a_rate_that_could_not_be_measured_has_no_row():
    assert registry_rows([Verdict("is_code::recall", "could not check")]) == {}
