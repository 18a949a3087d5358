"""The one way from verdicts to a report. Each format's module loads when it is asked for."""

from collections.abc import Sequence

from pytest_gates.core.config.loading import Config
from pytest_gates.core.verdict import Verdict

FORMATS = ("text", "json", "sarif", "github", "gitlab", "markdown", "html")


def render(
    name: str,
    verdicts: Sequence[Verdict],
    config: Config,
    *,
    colour: bool = False,
    brief: bool = True,
) -> str:
    """`colour` and `brief` apply to text alone."""
    match name:
        case "json":
            from pytest_gates.report.json_report import gates_report

            return gates_report(verdicts)
        case "sarif":
            from pytest_gates.report.sarif import sarif_report

            return sarif_report(verdicts, config)
        case "github":
            from pytest_gates.report.ci import github_report

            return github_report(verdicts, config)
        case "gitlab":
            from pytest_gates.report.ci import gitlab_report

            return gitlab_report(verdicts, config)
        case "markdown":
            from pytest_gates.report.markdown import markdown_report

            return markdown_report(verdicts)
        case "html":
            from pytest_gates.report.page import html_report

            return html_report(verdicts)
    from pytest_gates.report.terminal import gate_report

    return gate_report(verdicts, colour=colour, brief=brief)
