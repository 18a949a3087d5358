import re
import subprocess
import sys

import pytest

from pytest_gates.cli.main import COMMANDS, main

LOADED_COMMANDS = """
import sys
from pytest_gates.cli.main import COMMANDS, main
try:
    main(sys.argv[1:])
finally:
    modules = {name: f"pytest_gates.{module}" for name, (module, _) in COMMANDS.items()}
    print([name for name in modules if modules[name] in sys.modules], file=sys.stderr)
"""


def test_help_lists_each_command_once_under_its_task(capsys):
    with pytest.raises(SystemExit):
        main(["--help"])
    text = capsys.readouterr().out
    assert sorted(re.findall(r"^ +([a-z]+)  ", text, re.MULTILINE)) == sorted(COMMANDS)
    assert re.search(r"^in CI and review:\n  check .*\n  review .*\n\n", text, re.MULTILINE)


@pytest.mark.parametrize(("words", "loaded"), [([], []), (["tidy"], ["tidy"])])
def test_only_the_named_command_is_loaded(words, loaded):
    command = [sys.executable, "-c", LOADED_COMMANDS, *words, "--help"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert done.stderr == f"{loaded}\n"
