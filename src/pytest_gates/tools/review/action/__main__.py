"""`python -m pytest_gates.tools.review.action STEP`, which only action.yml runs."""

import sys

from pytest_gates.core.console import run_command
from pytest_gates.tools.review.action.steps import STEPS

sys.exit(run_command(STEPS[sys.argv[1]]))
