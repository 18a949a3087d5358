"""The formats of `gates history`."""

from pytest_gates.report.json_report import to_json
from pytest_gates.tools.history.data import history_data
from pytest_gates.tools.history.results import History
from pytest_gates.tools.history.text import history_text

FORMATS = ("text", "json", "html")


def render_history(history: History, format_name: str) -> str:
    if format_name == "json":
        return to_json(history_data(history))
    if format_name == "html":
        from pytest_gates.tools.history.page import history_page  # Only a page needs Jinja.

        return history_page(history)
    return history_text(history)
