import json
import re
import shutil
from html.parser import HTMLParser

import pytest

from helpers import BOTH_GATES, branchy, calls, copy

NASTY = "</script><img src=x onerror=alert(1)> `a|b` %0A \n::error::x [l](u) {0} \x1b[31m"
NASTY_FILE = "<b>`a|b`,%0A\n::error::\x1b[31m.py"


@pytest.fixture
def project(tree):
    listed = {"functions": ["f", "g"], "date": "2026-01-05", "reason": NASTY}
    literal = (
        copy("pasted")
        .replace("2)", f"{NASTY!r})  # </table>\x1b[2J")
        .replace("result = 0", "result = 1")
    )
    return tree.write(
        {
            "pyproject.toml": BOTH_GATES.replace("lity]", 'lity]\nsmall-lookalikes = "fail"')
            + "[tool.gates.registry]",
            "registry.yaml": "gates: [ambiguity]",
            "allowlist.yaml": json.dumps({"originality": [listed]}),
            "a.py": copy().replace("2)", "'two')") + branchy("hard", 11),
            NASTY_FILE: literal,
            "listed.py": calls("f", 9) + calls("g", 9),
        }
    )


def report(project, name, *flags):
    outcome = project.gates("check", "--format", name, *flags)
    assert outcome.code == 1
    return outcome.out


@pytest.mark.parametrize("name", ["text", "json", "sarif", "github", "gitlab", "markdown", "html"])
def test_no_format_lets_an_escape_or_a_command_through(project, name):
    for text in (report(project, name), project.report("--format", name, "--strict").out):
        assert "\x1b" not in text
        assert "\n::error::" not in text


def test_sarif(project):
    before = json.loads(report(project, "sarif"))
    copies, complex_one = before["runs"][0]["results"]
    assert (copies["level"], complex_one["ruleId"]) == ("error", "too-complex")
    assert copies["locations"][0]["physicalLocation"]["artifactLocation"]["uri"].startswith(
        "%3Cb%3E%60a%7Cb"
    )
    assert copies["relatedLocations"][0]["physicalLocation"]["region"]["endLine"] == 7
    assert "[total](1)" in copies["message"]["text"]
    region = complex_one["locations"][0]["physicalLocation"]["region"]
    assert (region["startLine"], region["endLine"]) == (8, 8)

    after = json.loads(report(project.edit("a.py", "def total", "\n\n\ndef total"), "sarif"))
    prints = [
        [result["partialFingerprints"] for result in document["runs"][0]["results"]]
        for document in (before, after)
    ]
    assert prints[0] == prints[1]
    assert len(set(map(str, prints[0]))) == 2


@pytest.mark.parametrize(
    ("files", "rule", "was_checked"),
    [
        ({}, "near-copy", True),
        ({"bad.py": "("}, "cannot-check", False),
        ({"pyproject.toml": "[tool.gates]"}, "cannot-check", False),
    ],
)
def test_sarif_has_what_the_standard_and_github_require(project, files, rule, was_checked):
    document = project.write(files).gates("check", "--format", "sarif").json
    assert document["version"] == "2.1.0"
    assert document["$schema"].endswith("sarif-2.1.0.json")
    [run] = document["runs"]
    assert run["tool"]["driver"]["name"] == "pytest-gates"
    assert run["invocations"] == [{"executionSuccessful": was_checked}]

    rules = run["tool"]["driver"]["rules"]
    assert len({declared["id"] for declared in rules}) == len(rules)
    for declared in rules:
        for key in ("shortDescription", "fullDescription", "help"):
            assert declared[key]["text"]

    assert rule in [result["ruleId"] for result in run["results"]]
    for result in run["results"]:
        assert rules[result["ruleIndex"]]["id"] == result["ruleId"]
        assert_valid_result(result)


def assert_valid_result(result):
    assert result["level"] in ("note", "warning", "error")
    assert result["message"]["text"]
    assert result["partialFingerprints"]["primaryLocationLineHash"]
    assert len(result["locations"]) == 1
    for location in result["locations"] + result["relatedLocations"]:
        assert re.fullmatch(r"[\w.~%/-]+", location["physicalLocation"]["artifactLocation"]["uri"])
        region = location["physicalLocation"]["region"]
        assert 1 <= region["startLine"] <= region["endLine"]
        assert 1 <= region["startColumn"] <= region["endColumn"]
    links = re.findall(r"(?<!\\)\]\((\d+)\)", result["message"]["text"])
    assert links == [str(location["id"]) for location in result["relatedLocations"]]
    assert "suppressions" not in result


def test_github_annotations(project):
    first, second = report(project, "github").splitlines()
    assert first.startswith(
        r"::error file=<b>`a|b`%2C%250A%0A%3A%3Aerror%3A%3A\x1b[31m.py,"
        "line=2,endLine=7,title=near-copy::2 "
    )
    assert second.startswith("::error file=a.py,line=8,")


def test_a_notice_counts_the_annotations_that_github_will_not_show(tree):
    source = "".join(branchy(f"f{number}", 11) for number in range(11))
    tree.write({"gates.toml": "[complexity]\nmax = 10", "a.py": source})
    *errors, notice = report(tree, "github").splitlines()
    assert [line.split()[0] for line in errors] == ["::error"] * 11
    assert notice.startswith("::notice::There are 11 errors, and GitHub annotates only 10")


def test_a_finding_in_a_linked_file_is_shown_on_the_file_behind_it(tree):
    tree.write(
        {"gates.toml": "[complexity]\nmax = 10", "src/ok.py": "", "lib/real.py": branchy("f", 11)}
    )
    (tree.root / "src/link.py").symlink_to("../lib/real.py")
    assert report(tree, "github").startswith("::error file=lib/real.py,")
    assert '"uri": "lib/real.py"' in report(tree, "sarif")


def test_a_line_hash_ignores_blanks_and_line_ends_and_numbers_its_repeats(tree):
    line = b"def f(x=" + b"1" * 100 + b"): return x or 1"
    tree.write({"gates.toml": "[complexity]\nmax = 1"})
    (tree.root / "a.py").write_bytes(line + b"\nclass A:\r\n\t" + line + b"\r\n")
    results = json.loads(report(tree, "sarif"))["runs"][0]["results"]
    hashes = {result["partialFingerprints"]["primaryLocationLineHash"] for result in results}
    window = b"deff(x=" + b"1" * 93
    value = sum(unit * 37**power for power, unit in enumerate(reversed(window))) % 2**64
    assert hashes == {f"{value:x}:1", f"{value:x}:2"}


def test_gitlab_paths_start_at_the_top_of_the_repository(tree, monkeypatch):
    tree.write(
        {
            ".git/HEAD": "",
            "service/gates.toml": "[complexity]\nmax = 10",
            "service/a.py": branchy("f", 11),
        }
    )
    monkeypatch.chdir("service")
    [issue] = json.loads(report(tree, "gitlab"))
    assert issue["location"] == {"path": "service/a.py", "lines": {"begin": 1, "end": 22}}
    assert (issue["severity"], issue["check_name"], len(issue["fingerprint"])) == (
        "major",
        "too-complex",
        32,
    )


def test_markdown_keeps_its_table_and_fits_a_comment(project):
    project.write(
        {"many.py": "".join(branchy(f"f{n}_{'x' * 90}", 11, f"a{n}_") for n in range(300))}
    )
    text = report(project, "markdown")
    rows = [line for line in text.splitlines() if re.match(r"\| \d", line)]
    assert {len(re.findall(r"(?<!\\)\|", row)) for row in rows} == {5}
    assert ("<" in text, len(text) < 65_536, "more findings" in text) == (False, True, True)


def test_the_page_holds_no_markup_of_the_user_and_no_link_out(project):
    tags, texts, parser = [], [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append((tag, dict(attributes)))
    parser.handle_data = texts.append
    parser.feed(report(project, "html"))
    assert [tag for tag, _ in tags if tag in ("script", "img")] == ["script"]
    assert {attributes["href"][0] for _, attributes in tags if "href" in attributes} == {"#", "d"}
    assert "</script><img src=x" in "".join(texts)


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium on PATH")
def test_the_page_in_a_browser(project):
    playwright = pytest.importorskip("playwright.sync_api")
    report(project, "html", "--output", "report.html")
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        events = []
        for event in ("request", "dialog", "pageerror", "console"):
            page.on(event, lambda _, event=event: events.append(event))
        page.goto((project.root / "report.html").as_uri())
        shown = page.locator(".finding:visible")
        assert shown.count() == 3

        page.focus("[value=allowed]")
        page.keyboard.press("Space")
        assert shown.count() == 2
        page.keyboard.press("Tab")
        page.keyboard.type("<b>")
        assert (shown.count(), page.locator("mark:visible").count()) == (1, 0)
        page.keyboard.press("Tab")
        page.keyboard.press("Enter")
        # A mark is the number of a hole, whose values stand in the table below the code.
        assert page.locator(".code mark:visible").all_inner_texts() == ["1", "2"]
        assert set(page.locator(".holes code:visible").all_inner_texts()[:2]) == {"0", "1"}

        backgrounds = set()
        for scheme in ("light", "dark"):
            page.emulate_media(color_scheme=scheme)
            backgrounds.add(page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert (len(backgrounds), events) == (2, ["request"])


@pytest.mark.parametrize("workers", [[], ["-n", "2"]])
def test_pytest_writes_the_same_reports(project, pytester, workers):
    if workers:
        pytest.importorskip("xdist")
    names = ("sarif", "json", "html")
    pytester.runpytest_subprocess(
        *workers, *(f"--gates-report={name}:out/{name}" for name in names)
    )
    assert [project.read(f"out/{name}") for name in names] == [
        report(project, name) for name in names
    ]


def test_a_report_of_no_gate_is_no_pass(project, pytester):
    pytester.runpytest("--no-gates", "--gates-report=json:out.json")
    assert json.loads(project.read("out.json"))["status"] == "error"
    assert pytester.runpytest("--gates-report=pdf:out").ret == pytest.ExitCode.USAGE_ERROR


def test_changed_since_reports_what_touches_a_changed_file(project):
    project.commit()
    assert project.gates("check", "--changed-since", "HEAD").code == 0
    project.write({"new.py": copy("third").replace("2)", "'')")})
    [(_, functions)] = project.findings("--changed-since", "HEAD")
    assert (len(functions), project.report("--changed-since", "nowhere").code) == (3, 2)
    assert report(project, "github", "--changed-since", "HEAD").startswith("::error file=new.py,")
