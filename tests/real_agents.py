"""Runs the real coding agents on a scripted model, with an empty home and only loopback."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest

import scripted_model
from scripted_model import DONE, URL

PROMPT = "Add an invoice total."
SUBAGENT_PROMPT = "List the callers of the total."

# The process namespace ends whatever an agent leaves running.
_ISOLATED = shlex.split("unshare --map-root-user --net --pid --fork --kill-child --mount-proc")
_TIMEOUT_SECONDS = 240
_GIT_CONFIG = "[user]\nname = Agent\nemail = agent@example.invalid\n"


def call(name, /, **arguments):
    return {"name": name, "arguments": arguments}


@dataclass
class Session:
    """What the user saw, each request to the model as JSON, and the agent's own records."""

    shown: str
    requests: list[str]
    subagent_requests: list[str]
    records: list[Path]

    @property
    def heard(self):
        """The last request holds the whole conversation."""
        return self.requests[-1]


class Cli:
    """How one agent is started, and the calls with which its model does each thing."""

    name: str
    package: str
    arguments: str
    records: str
    # The reply with which a subagent ends.
    returns = DONE

    def __init__(self, project, home):
        if not shutil.which(self.name):
            pytest.skip(f"`{self.name}` is not on the PATH; npm has it as {self.package}")
        if not shutil.which("unshare") or subprocess.call([*_ISOLATED, "true"]):
            pytest.skip("`unshare` cannot make a namespace here, and agents get no real network")
        self.project, self.home = project, home

    def configure(self):
        """Writes the user's settings, and gives the agent's environment variables."""
        raise NotImplementedError

    def run(self, *replies, subagent=(), flags=(), has_gates=True):
        """The model says that it is done whenever it has no replies left."""
        assert self.project.gates("hook", "install", "--agent", self.name, *flags).code == 0
        self.project.commit()
        self.save("script.json", json.dumps({PROMPT: replies, SUBAGENT_PROMPT: subagent}))
        self.save(".gitconfig", _GIT_CONFIG)
        folders = [os.path.dirname(shutil.which("node")), "/usr/bin", "/bin"]
        if has_gates:
            folders.insert(0, os.path.dirname(sys.executable))
        environment = {"HOME": str(self.home), "PATH": os.pathsep.join(folders)}

        command = [*_ISOLATED, sys.executable, scripted_model.__file__, self.home]
        command += [shutil.which(self.name), *shlex.split(self.arguments), PROMPT]
        done = subprocess.run(
            command,
            cwd=self.project.root,
            env=environment | self.configure(),
            input="",
            capture_output=True,
            encoding="utf-8",
            timeout=_TIMEOUT_SECONDS,
        )
        shown = done.stdout + done.stderr
        assert done.returncode == 0, shown
        records = sorted(self.home.glob(self.records))
        return Session(shown, self.requests(PROMPT), self.requests(SUBAGENT_PROMPT), records)

    def save(self, name, text):
        path = self.home / name
        path.parent.mkdir(exist_ok=True)
        path.write_text(text, "utf-8")

    def requests(self, prompt):
        lines = (self.home / "requests.jsonl").read_text("utf-8").splitlines()
        return [line for line in lines if json.loads(line)["prompt"] == prompt]

    def writes_by_shell(self, path, text):
        """No hook sees this as an edit, so only the end of the turn can catch it."""
        return self.runs(f"printf %s {shlex.quote(text)} > {path}")


class Claude(Cli):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    arguments = "--allowedTools Bash,Write,Agent,EnterWorktree --permission-mode acceptEdits -p"
    records = ".claude/projects/**/*.jsonl"
    task_notice = "<status>completed</status>"

    def configure(self):
        return {
            "ANTHROPIC_BASE_URL": URL,
            "ANTHROPIC_API_KEY": "unused",
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_TMPDIR": str(self.home),
            "DISABLE_AUTOUPDATER": "1",
            "DISABLE_TELEMETRY": "1",
        }

    def writes(self, path, text):
        return call("Write", file_path=str(self.project.root / path), content=text)

    def runs(self, command):
        return call("Bash", command=command)

    def runs_in_background(self, command):
        return call("Bash", command=command, run_in_background=True)

    def delegates(self):
        return call("Agent", description="Find callers", prompt=SUBAGENT_PROMPT)


class Codex(Cli):
    name = "codex"
    package = "@openai/codex"
    # Its own sandbox allows no commit, and nobody is there to approve the hooks.
    arguments = "exec --sandbox danger-full-access --dangerously-bypass-hook-trust"
    records = ".codex/sessions/**/*.jsonl"

    def configure(self):
        settings = f"""
            model = "gpt-5.5"
            model_provider = "scripted"
            check_for_update_on_startup = false
            allow_login_shell = false
            analytics.enabled = false
            feedback.enabled = false
            features.plugins = false
            model_providers.scripted = {{ name = "scripted", base_url = "{URL}/v1" }}
            projects."{self.project.root}".trust_level = "trusted"
        """
        self.save(".codex/config.toml", settings)
        return {}

    def writes(self, path, text):
        added = "".join(f"+{line}\n" for line in text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {path}\n{added}*** End Patch\n"
        return {"name": "apply_patch", "arguments": patch}

    def runs(self, command):
        return call("exec_command", cmd=command)

    def delegates(self):
        return call("spawn_agent", message=SUBAGENT_PROMPT) | {"namespace": "multi_agent_v1"}


class Copilot(Cli):
    name = "copilot"
    package = "@github/copilot"
    arguments = "--allow-all-tools --prompt"
    records = ".copilot/session-state/*/events.jsonl"
    task_notice = "has completed successfully"

    def configure(self):
        self.save(".copilot/config.json", json.dumps({"trustedFolders": [str(self.project.root)]}))
        return {
            "COPILOT_PROVIDER_BASE_URL": f"{URL}/v1",
            "COPILOT_MODEL": "gpt-4.1",
            # This also turns off its telemetry.
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
        }

    def writes(self, path, text):
        return call("create", path=str(self.project.root / path), file_text=text)

    def runs(self, command):
        return call("bash", command=command, description="Run it")

    def runs_in_background(self, command):
        return call("bash", command=command, description="Start it", mode="async")

    def delegates(self):
        task = {"name": "callers", "description": "Find callers", "prompt": SUBAGENT_PROMPT}
        return call("task", agent_type="general-purpose", mode="sync", **task)


class Gemini(Cli):
    name = "gemini"
    package = "@google/gemini-cli"
    arguments = "--model gemini-2.5-flash --approval-mode yolo --prompt"
    records = ".gemini/tmp/*/chats/**/*.json*"
    returns = call("complete_task", result={"response": DONE})

    def configure(self):
        settings = {
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "privacy": {"usageStatisticsEnabled": False},
            "general": {"enableAutoUpdate": False, "enableAutoUpdateNotification": False},
        }
        self.save(".gemini/settings.json", json.dumps(settings))
        return {
            "GOOGLE_GEMINI_BASE_URL": URL,
            "GEMINI_API_KEY": "unused",
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }

    def writes(self, path, text):
        return call("write_file", file_path=path, content=text)

    def runs(self, command):
        return call("run_shell_command", command=command)

    def delegates(self):
        return call("invoke_agent", agent_name="generalist", prompt=SUBAGENT_PROMPT)
