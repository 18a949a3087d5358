"""What a tree is judged by: a config and an allowlist, today's or a commit's."""

import datetime
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from pytest_gates.code.allowlist.entries import Allowlist
from pytest_gates.code.allowlist.file import parse_allowlist
from pytest_gates.code.gates import Gates, sections_of
from pytest_gates.code.ratchet.metric import pin_section
from pytest_gates.code.scan.tree import Tree
from pytest_gates.core.config.finding import CONFIG_NAMES
from pytest_gates.core.config.loading import Config, parse_config
from pytest_gates.core.config.tables import TABLES
from pytest_gates.core.files.reading import decode


class Rules(NamedTuple):
    """With no `allowlist`, it is the one that the config names, as the checked tree has it."""

    config: Config
    allowlist: Allowlist | None = None


def rules_in(tree: Tree) -> Rules:
    """The rules that a commit had for the project at the tree's root, or else the defaults."""
    return Rules(config_in_tree(tree, tree.root) or Config(tree.root))


def config_in_tree(tree: Tree, hooks: Path) -> Config | None:
    """The config at the root of a commit's tree. Its metrics are those of the folder `hooks`."""
    for name in CONFIG_NAMES:
        text = decode(tree.content(name) or b"", name).text
        if text and (name == "gates.toml" or "gates" in text.lower()):
            config = parse_config(text, hooks / name, is_past=True)
            if config != Config(hooks, hooks / name):
                return replace(config, root=tree.root, file=tree.root / name)
    return None


def past_allowlist(tree: Tree, config: Config, gates: Gates) -> Allowlist:
    """A commit's allowlist as of today, with the entries of the gates that are still known."""
    label = f"{config.label(config.allowlist)} at the base"
    # Of a gate that is gone we say that its table was removed, and leave out its entries.
    gone = sorted(config.tables - {*gates, *TABLES})
    sections = [*sections_of(gates), *map(pin_section, gone)]
    file = decode(tree.content(config.allowlist) or b"", label)
    past = parse_allowlist(file, label, sections, datetime.date.max, takes_placeholders=True)
    entries = tuple(entry for entry in past.entries if entry.section.name in gates)
    return past._replace(entries=entries, today=datetime.date.today())
