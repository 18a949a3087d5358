"""Time and memory from Django's size to over ten times that, on real and on generated code."""

import shutil
from pathlib import Path

from harness import (
    CORPORA,
    argument_parser,
    medians,
    peak_megabytes,
    pip_install,
    print_header,
    print_row,
    script,
    seconds,
)

from pytest_gates.code.scan.cache import cache_folder
from pytest_gates.code.scan.discovery import find_files
from pytest_gates.core.config.loading import Config

# Each step adds packages to those before it.
STEPS = (
    {"django": CORPORA["django"]},
    {"sqlalchemy": "sqlalchemy==2.0.40", "twisted": "twisted==24.11.0"},
    {"pandas": "pandas==2.2.3", "matplotlib": "matplotlib==3.10.1"},
    {"sympy": CORPORA["sympy"], "scipy": "scipy==1.15.2"},
)
# One for each figure that `measure` returns.
FORMS = ("{:.1f} MB", "{:.2f} s", "{:.2f} s", "{:.0f} MB")

FAMILY_SIZES = (2_500, 5_000, 10_000)
METHODS_PER_FILE = 25
METHOD = """\
def get_{number}(self, key, body=None, **options):
    headers = dict(self.default_headers)
    if key is None:
        raise ValueError("key is required")
    query = {{}}
    for name, value in options.items():
        if name not in self.allowed:
            raise TypeError("unknown option %s" % name)
        query[name] = value
    headers["Accept"] = self.client.choose_accept(["application/json"])
    auth = self.settings.get("auth", [])
    response = self.client.send("/v1/{number}", "GET", query, headers, body=body, auth=auth)
    if response.status >= 400:
        raise ApiError(response.status, response.reason)
    return Model{number}(response.json())
"""


def main() -> None:
    arguments = argument_parser(__doc__).parse_args()
    real_code(arguments.work)
    print()
    generated_family(arguments.work)


def real_code(work: Path) -> None:
    project = work / "projects/scale"
    shutil.rmtree(project, ignore_errors=True)
    print_header(
        "Source",
        "To Django",
        "No cache",
        "To Django",
        "Nothing changed",
        "To Django",
        "Peak memory",
        "To Django",
    )
    on_django = None
    for packages in STEPS:
        for name, requirement in packages.items():
            source = pip_install(work / "packages" / name, requirement) / name
            shutil.copytree(
                source, project / name, ignore=shutil.ignore_patterns("test", "tests", "*.so")
            )
        figures = measure(project)
        on_django = on_django or figures
        cells = []
        for form, figure, base in zip(FORMS, figures, on_django, strict=True):
            cells += [form.format(figure), f"{figure / base:.1f}"]
        print_row(*cells)


def generated_family(work: Path) -> None:
    """Methods that differ in one name, so that every two of them are near-copies."""
    project = work / "projects/family"
    print_header("Methods", "No cache", "Nothing changed", "Peak memory", "Cache", "To the first")
    first = None
    for methods in FAMILY_SIZES:
        write_family(project, methods)
        _, cold, warm, peak = measure(project)
        cache = sum(path.stat().st_size for path in cache_folder(project).iterdir()) / 1e6
        first = first or cold
        figures = f"{cold:.2f} s", f"{warm:.2f} s", f"{peak:.0f} MB", f"{cache:.0f} MB"
        print_row(f"{methods:,}", *figures, f"{cold / first:.1f}")


def write_family(project: Path, methods: int) -> None:
    shutil.rmtree(project, ignore_errors=True)
    project.mkdir(parents=True)
    (project / "pyproject.toml").write_text('[tool.gates.originality]\nedited = "fail"\n')
    for start in range(0, methods, METHODS_PER_FILE):
        numbers = range(start, start + METHODS_PER_FILE)
        source = "".join(METHOD.format(number=number) for number in numbers)
        (project / f"api_{start}.py").write_text(source)


def measure(project: Path) -> tuple[float, ...]:
    """Megabytes of source, seconds without and with the cache, and peak megabytes."""
    files = find_files(Config(project), ["."])[0]
    size = sum((project / name).stat().st_size for name in files) / 1e6
    warm = [script("check-originality"), "."]
    cold = [*warm, "--no-cache"]
    seconds(warm, project)
    times = medians(
        3, {"cold": lambda: seconds(cold, project), "warm": lambda: seconds(warm, project)}
    )
    return size, times["cold"], times["warm"], peak_megabytes(cold, project)


if __name__ == "__main__":
    main()
