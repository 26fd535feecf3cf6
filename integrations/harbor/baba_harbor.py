"""`baba run` as an agent of Harbor's: `harbor run --agent baba_harbor:Baba`."""

import json
import shlex
import shutil
from pathlib import Path

from harbor.agents.capabilities import AgentCapabilities
from harbor.agents.installed.base import BaseInstalledAgent
from harbor.agents.options import InstalledAgentOptions
from harbor.environments.base import BaseEnvironment
from harbor.models.agent.context import AgentContext

_PROGRAM = "/installed-agent/baba"
_TASK = "/installed-agent/task.md"
_KEY_VARIABLES = {
    "openrouter": "OPENROUTER_API_KEY",
    "openai": "OPENAI_API_KEY",
    "anthropic": "ANTHROPIC_API_KEY",
    "gemini": "GEMINI_API_KEY",
    "ollama": "BABA_API_KEY",
    "llamacpp": "BABA_API_KEY",
    "vllm": "BABA_API_KEY",
    "compatible": "BABA_API_KEY",
}


class BabaOptions(InstalledAgentOptions):
    binary: str = "baba"
    """A build that runs in the task's image: a path, or a name on this machine's PATH."""
    flags: str = ""
    """More flags for `baba run`, as a shell would take them."""


class Baba(BaseInstalledAgent):
    capabilities = AgentCapabilities(atif=True)
    options_model = BabaOptions
    options: BabaOptions

    @staticmethod
    def name() -> str:
        return "baba"

    def get_version_command(self) -> str:
        return f"{_PROGRAM} --version"

    def parse_version(self, stdout: str) -> str:
        return stdout.split()[-1]

    async def install(self, environment: BaseEnvironment) -> None:
        binary = shutil.which(self.options.binary)
        if binary is None:
            raise FileNotFoundError(f"there is no {self.options.binary}; give --ak binary=PATH")
        await self.ensure_system_dependencies(environment, ("git", "bash"))
        await environment.upload_file(Path(binary).resolve(), _PROGRAM)
        await self.exec_as_root(environment, f"chmod 755 {_PROGRAM} && {_PROGRAM} --version")

    async def run(
        self, instruction: str, environment: BaseEnvironment, context: AgentContext
    ) -> None:
        provider, _, model = (self.model_name or "").partition("/")
        if provider not in _KEY_VARIABLES or not model:
            raise ValueError(f"give the model as PROVIDER/NAME, with one of {list(_KEY_VARIABLES)}")
        variable = _KEY_VARIABLES[provider]
        key = self._get_env(variable)
        await self._upload_config_text(
            environment,
            content=self.render_instruction(instruction),
            remote_path=_TASK,
            filename="task.md",
        )
        # The container is the sandbox, and the verifier looks at the container itself.
        words = [_PROGRAM, "run", ".", "-", "--in-place", "--sandbox", "none", "--yes", "--plain"]
        words += ["--provider", provider, "--model", model, *shlex.split(self.options.flags)]
        logs = shlex.quote(str(self.environment_logs_dir))
        try:
            # Exit 1 is an ending short of done, which is for the verifier to judge.
            await self.exec_as_agent(
                environment,
                f"{shlex.join(words)} <{_TASK} 2>&1 | tee {logs}/baba.txt || [ $? = 1 ]",
                env={variable: key} if key else None,
            )
        finally:
            await environment.exec(
                f"{_PROGRAM} runs trajectory >{logs}/trajectory.json || rm {logs}/trajectory.json;"
                f" mv .agent/runs .agent/state.json {logs}"
            )

    def populate_context_post_run(self, context: AgentContext) -> None:
        trajectory = self.logs_dir / "trajectory.json"
        if not trajectory.exists():
            return
        totals = json.loads(trajectory.read_text(encoding="utf-8"))["final_metrics"]
        context.n_input_tokens = totals["total_prompt_tokens"]
        context.n_cache_tokens = totals["total_cached_tokens"]
        context.n_output_tokens = totals["total_completion_tokens"]
        context.cost_usd = totals.get("total_cost_usd")
