"""Running git."""

import subprocess
from pathlib import Path

from pytest_gates.core.errors import GatesError


def run_git(folder: Path, *arguments: str) -> "subprocess.CompletedProcess[bytes]":
    """Raises GatesError only if git cannot be started."""
    try:
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, stdin=subprocess.DEVNULL
        )
    except OSError as error:
        raise GatesError(f"this needs git, which cannot be run: {error.strerror}") from error


def git_answer(folder: Path, failure: str, *arguments: str) -> bytes:
    """What git prints. If it fails, raises GatesError with `failure` and git's own words."""
    done = run_git(folder, *arguments)
    if done.returncode:
        raise GatesError(f"{failure}: {complaint_of(done)}")
    return done.stdout


def look_up_commit(folder: Path, ref: str) -> "subprocess.CompletedProcess[bytes]":
    """Git prints the commit's id, or fails. A ref that starts with a dash is no option."""
    options = "--verify", "--quiet", "--end-of-options"
    return run_git(folder, "rev-parse", *options, f"{ref}^{{commit}}")


def complaint_of(done: "subprocess.CompletedProcess[bytes]") -> str:
    return done.stderr.decode(errors="replace").strip().partition("\n")[0]
