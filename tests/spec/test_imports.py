import subprocess
import sys

import pytest
from spec_samples import SPEC

PROGRAMS = {
    "pytest": "import pytest; code = pytest.main(['--collect-only'])",
    "gates check": "from pytest_gates.cli.main import main; code = main(['check', 'complexity'])",
}


@pytest.mark.parametrize("name", PROGRAMS)
def test_a_run_that_gates_no_spec_does_not_import_the_package(tree, name):
    config = "[tool.gates.complexity]\n[tool.gates.spec]\nfiles = ['s.yaml']\n"
    tree.write({"pyproject.toml": config, "s.yaml": SPEC, "src/shop.py": "def pay():\n    pass\n"})
    program = (
        f"{PROGRAMS[name]}; import sys; print(int(code), 'pytest_gates.spec.gate' in sys.modules)"
    )
    process = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert process.stdout.endswith("0 False\n"), process.stdout + process.stderr
