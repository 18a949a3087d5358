"""Adopting the gates, and upgrading them: their config, and a pin for each finding they add."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from pytest_gates.code.allowlist.editing import edit_allowlist
from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.plan import Plan
from pytest_gates.code.gates import RECOMMENDED_TOP_SETTINGS, code_gates, sections_of
from pytest_gates.code.run import CodeCheck
from pytest_gates.code.scan.scanner import Scanner
from pytest_gates.core.config.editing import TOP_LEVEL, ConfigFile
from pytest_gates.core.config.finding import has_gates_table, repository_top
from pytest_gates.core.config.loading import Config, load_config, relative, with_offered_metrics
from pytest_gates.core.config.tables import Settings
from pytest_gates.core.errors import GatesError, Problem
from pytest_gates.core.words import count
from pytest_gates.tools.allowlist.allow import plan_adoption
from pytest_gates.tools.allowlist.new_failures import Failures

_SETTINGS: dict[str, Settings] = {"registry": {"path": "registry.yaml"}}
# Every `gates init` has written these tables, so a project without one has left that gate off.
_FIRST_GATES = ("originality", "complexity")
_ALREADY_ADOPTED = (
    "The gates are already set up, so nothing was pinned: "
    "pinning again would accept new findings unseen.",
    "Use `gates check` to see them, `gates allow` to justify one, and `gates tidy` to tighten.",
)


def adopt(here: Path, paths: Sequence[str], exclude: Sequence[str], scanner: Scanner) -> list[str]:
    """Set up the code gates, and return what to tell the user.

    Nothing is written unless the whole tree can be checked.
    """
    config = _starting_config(here)
    file = ConfigFile(config)
    gates = code_gates(with_offered_metrics(config))
    missing = [name for name in gates if name not in config.tables]
    to_pin = list(gates)
    if _gates_on(config) and (config.root / config.allowlist).exists():
        # Later gates come to an adopted project by `upgrade` alone.
        missing = to_pin = [name for name in missing if name in _FIRST_GATES]
    if not to_pin:
        return [*_ALREADY_ADOPTED, *_upgrade_hint(file)]
    _add_top_settings(file, config, _scope(file, config, paths, exclude))
    for name in missing:
        file.add(name, gates[name].recommended_settings)
    messages = _pin_and_save(file, to_pin, scanner)
    done = f"Commit {_files(file, config)}. `pytest` now runs the gates."
    return [*messages, done, *_upgrade_hint(file)]


def upgrade(here: Path, scanner: Scanner) -> list[str]:
    """Add the recommended settings that a project lacks, and pin only what they newly find."""
    config = _starting_config(here)
    if not _gates_on(config):
        raise GatesError(
            "the code gates are not set up here, so there is nothing to upgrade; "
            "run `gates init` without --upgrade"
        )
    file = ConfigFile(config)
    additions = _lacking(file)
    if not additions:
        return [f"{file.path.name} lacks no recommended setting, so nothing was changed."]
    added = []
    for table, settings in additions.items():
        file.add(table, settings)
        added.append(f"Added to {file.path.name}: {file.describe(table, settings)}")
    present = CodeCheck(config, scanner=scanner)
    pinned = _pin_and_save(file, _gates_on(file.config()), scanner, present)
    return [*added, *pinned, f"Commit {_files(file, config)}."]


def turn_on(config: Config, gate: str) -> list[str]:
    """Add a gate's table to the config, unless it is there."""
    if gate in config.tables:
        return []
    file = ConfigFile(config)
    file.add(gate, _SETTINGS[gate])
    file.save()
    return [f"Turned the {gate} on in {file.path.name}."]


def _gates_on(config: Config) -> list[str]:
    return [name for name in code_gates(config) if name in config.tables]


def _add_top_settings(file: ConfigFile, config: Config, scope: Settings) -> None:
    settings = dict(scope)
    # Where a gate is on already, they could change its findings: that is for `upgrade`.
    if not _gates_on(config):
        settings.update(file.lacking(TOP_LEVEL, RECOMMENDED_TOP_SETTINGS))
    if settings:
        file.add(TOP_LEVEL, settings)


def _lacking(file: ConfigFile) -> dict[str, Settings]:
    """What an upgrade adds, by table."""
    config = file.config()
    additions = {}
    top_settings = file.lacking(TOP_LEVEL, RECOMMENDED_TOP_SETTINGS)
    if top_settings:
        additions[TOP_LEVEL] = top_settings
    for name, gate in code_gates(with_offered_metrics(config)).items():
        settings = file.lacking(name, gate.recommended_settings)
        is_wanted = bool(settings) if name in config.tables else name not in _FIRST_GATES
        if is_wanted:
            additions[name] = settings
    return additions


def _upgrade_hint(file: ConfigFile) -> list[str]:
    lacking = [file.describe(table, settings) for table, settings in _lacking(file).items()]
    if not lacking:
        return []
    return [f"`gates init --upgrade` would add these recommended settings: {'; '.join(lacking)}"]


def _pin_and_save(
    file: ConfigFile, names: Sequence[str], scanner: Scanner, present: CodeCheck | None = None
) -> list[str]:
    """Pin what the named gates fail with the new config, except what `present` fails too."""
    code = CodeCheck(file.config(), scanner=scanner)
    scan = code.scan()
    if scan.problems:
        way = "`exclude` in the config" if present else "--exclude PATTERN"
        raise GatesError(*scan.problems, f"nothing was written; fix these, or skip them with {way}")

    def planner(allowlist: Allowlist) -> Plan:
        kept_failing = _failures(present, allowlist) if present else {}
        return plan_adoption([code.gates[name] for name in names], scan, allowlist, kept_failing)

    plan = edit_allowlist(code.config, sections_of(code.gates), planner)
    # The allowlist goes first: after a kill between the two writes, running again finishes the job.
    file.save()
    scanned = f"Scanned {count(len(scan.files), 'file')} in {', '.join(scan.selection.roots)}"
    return [scanned, *plan.messages]


def _failures(code: CodeCheck, allowlist: Allowlist) -> dict[str, Failures]:
    gates = [code.gates[name] for name in _gates_on(code.config)]
    return {gate.name: gate.failures(gate.find(code.scan(), allowlist)) for gate in gates}


def _files(file: ConfigFile, config: Config) -> str:
    return f"{file.path.name} and {config.label(config.allowlist)}"


def _scope(
    file: ConfigFile, config: Config, paths: Sequence[str], exclude: Sequence[str]
) -> Settings:
    """The settings that say what to scan, where the command line asks for any."""
    wanted = {"paths": [relative(path, config.root) for path in paths], "exclude": list(exclude)}
    changed = {
        key: value for key, value in wanted.items() if value and value != list(getattr(config, key))
    }
    if changed and config.file:
        key = next(iter(changed))
        message = f"already has gates config; set `{key}` there, and run `gates init` without it"
        raise GatesError(Problem(message, file.path.name))
    return changed


def _starting_config(here: Path) -> Config:
    config = load_config(here)
    own = here / "pyproject.toml"
    if config.root != here and own.exists() and not has_gates_table(own):
        return Config(here)  # A project inside another one gets its own config.
    if config.file or own.exists():
        return config
    return replace(config, root=_enclosing_project(here))


def _enclosing_project(here: Path) -> Path:
    """From a subfolder of a repository, the folder of its pyproject.toml."""
    top = repository_top(here, here)
    for folder in here.parents:
        if folder.is_relative_to(top) and (folder / "pyproject.toml").exists():
            return folder
    return here
