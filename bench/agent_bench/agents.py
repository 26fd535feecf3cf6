"""How each agent is set up and started against the scripted model."""

import json
import subprocess
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path

from . import dialects
from .dialects import Reply

TASK = "Run the commands."


@dataclass(frozen=True)
class Launch:
    arguments: list[str]
    environment: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Agent(ABC):
    program: Path

    @abstractmethod
    def name(self, home: Path) -> str:
        """With its version."""

    @abstractmethod
    def prepare(self, home: Path, origin: str) -> Launch: ...

    @abstractmethod
    def reply(self, turn: int, command: str | None) -> Reply: ...

    @abstractmethod
    def sandbox(self, stdout: str) -> str: ...


@dataclass(frozen=True)
class Baba(Agent):
    transport: str = "in-process"
    confinement: str = "auto"

    def name(self, home: Path) -> str:
        return "baba " + _printed(home, self.program, "--version")

    def prepare(self, home: Path, origin: str) -> Launch:
        model = ["--model", "mock", "--base-url", f"{origin}/v1"]
        tools = ["--tool-transport", self.transport, "--sandbox", self.confinement]
        return Launch(["run", ".", TASK, "--json", *model, *tools])

    def reply(self, turn: int, command: str | None) -> Reply:
        return dialects.baba_reply(turn, command)

    def sandbox(self, stdout: str) -> str:
        return str(json.loads(stdout)["sandbox"])


_CODEX_SANDBOX = "workspace-write"
# The model's name selects the prompt and the tools. The rest turns off all that calls home.
_CODEX_SETTINGS = """\
model = "gpt-5.5"
model_provider = "mock"
model_providers.mock.name = "mock"
model_providers.mock.base_url = "{origin}/v1"
model_providers.mock.wire_api = "responses"
chatgpt_base_url = "{origin}"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false
otel.exporter = "none"
otel.metrics_exporter = "none"

[features]
api_key_model_discovery = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
model_catalog_lookup = false
plugin_sharing = false
plugins = false
remote_plugin = false
system_proxy_fallback = false
unbounded_connection_retries = false
"""


class Codex(Agent):
    def name(self, home: Path) -> str:
        return "Codex " + _printed(home, self.program, "--version").split()[-1]

    def prepare(self, home: Path, origin: str) -> Launch:
        (home / ".codex").mkdir()
        (home / ".codex/config.toml").write_text(_CODEX_SETTINGS.format(origin=origin))
        return Launch(["exec", "--json", "--sandbox", _CODEX_SANDBOX, TASK])

    def reply(self, turn: int, command: str | None) -> Reply:
        return dialects.codex_reply(turn, command)

    def sandbox(self, stdout: str) -> str:
        return _CODEX_SANDBOX


class MiniSweAgent(Agent):
    def name(self, home: Path) -> str:
        ask = "from importlib.metadata import version; print(version('mini-swe-agent'))"
        return "mini-swe-agent " + _printed(home, self.program.with_name("python"), "-c", ask)

    def prepare(self, home: Path, origin: str) -> Launch:
        unattended = ["-y", "--exit-immediately"]
        settings = ["-c", "mini.yaml", "-c", f"model.model_kwargs.api_base={origin}/v1"]
        trajectory = ["-o", str(home / "trajectory.json")]
        return Launch(
            [*unattended, "-m", "openai/mock", *settings, "-t", TASK, *trajectory],
            {
                "MSWEA_CONFIGURED": "true",
                "MSWEA_COST_TRACKING": "ignore_errors",
                "LITELLM_LOCAL_MODEL_COST_MAP": "True",
                "LITELLM_TELEMETRY": "False",
                "OPENAI_API_KEY": "unused",
            },
        )

    def reply(self, turn: int, command: str | None) -> Reply:
        return dialects.mini_reply(turn, command)

    def sandbox(self, stdout: str) -> str:
        return "none"


def bare_environment(home: Path) -> dict[str, str]:
    return {"HOME": str(home), "PATH": "/usr/local/bin:/usr/bin:/bin", "LANG": "C.UTF-8"}


def _printed(home: Path, *command: str | Path) -> str:
    return subprocess.check_output(command, env=bare_environment(home), text=True).strip()
