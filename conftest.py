"""Shared fixtures."""

import importlib
import json
import pkgutil
import shutil
import subprocess
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent

import pytest
from hypothesis import HealthCheck, settings

import pytest_gates
from pytest_gates.code.scan.cache import cache_folder
from pytest_gates.core.errors import GatesError

pytest_plugins = ["pytester"]

# pytester unloads what a test imported. Importing it again would take most of the suite's time, and
# a parser that was half reloaded would raise an error class that its caller no longer knows.
for module in pkgutil.walk_packages(pytest_gates.__path__, "pytest_gates."):
    if not module.name.endswith("__main__"):
        with suppress(ImportError, GatesError):  # Of an extra that is not installed.
            importlib.import_module(module.name)

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@dataclass
class Outcome:
    """A command's exit code, and what it printed."""

    code: int
    out: str
    err: str

    @property
    def text(self):
        return self.out + self.err

    @property
    def json(self):
        return json.loads(self.out)


@dataclass
class Tree:
    """A user's project, which is also the current folder."""

    root: Path
    capsys: pytest.CaptureFixture

    @property
    def cache(self):
        return cache_folder(self.root)

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            data = content if isinstance(content, bytes) else dedent(content).encode()
            path.write_bytes(data)
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def report(self, *arguments):
        return self._run("tools.originality.command", arguments)

    def gates(self, *arguments):
        return self._run("cli.main", arguments)

    def git(self, *arguments):
        identity = [
            "-c",
            "user.name=Test",
            "-c",
            "user.email=test@example.com",
            "-c",
            "commit.gpgsign=false",
        ]
        subprocess.run(
            ["git", *identity, *arguments], cwd=self.root, check=True, capture_output=True
        )

    def commit(self):
        if not shutil.which("git"):
            pytest.skip("needs git")
        self.git("init")
        self.git("add", "-A")
        self.git("commit", "-m", "work")
        return self

    def move(self, old, new):
        (self.root / new).parent.mkdir(parents=True, exist_ok=True)
        (self.root / old).rename(self.root / new)

    def edit(self, name, old, new):
        assert old in self.read(name)
        return self.write({name: self.read(name).replace(old, new).encode()})

    def findings(self, *arguments):
        """The status of each originality finding, and the ids of its functions."""
        summaries = []
        for finding in self.report("--format", "json", *arguments).json["findings"]:
            ids = [function["id"] for function in finding["functions"]]
            summaries.append((finding["status"], ids))
        return summaries

    def _run(self, module, arguments):
        command = importlib.import_module(f"pytest_gates.{module}")
        self.capsys.readouterr()
        try:
            code = command.main([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *self.capsys.readouterr())


@pytest.fixture(scope="session", autouse=True)
def user_cache(tmp_path_factory):
    """Stands in for the cache folder of whoever runs the tests, also in subprocesses."""
    folder = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(folder))
        yield folder


@pytest.fixture
def tree(pytester, capsys):
    return Tree(pytester.path, capsys)
