"""Runs mined tasks with two scripted models whose results are known beforehand."""

import json
import secrets
import subprocess
import sys
import threading
from pathlib import Path

from .dialects import Reply, baba_reply, mini_reply
from .model import ScriptedModel

_AGENTS = ("baba", "mini-swe-agent")
_TRUE_PATCH, _IDLE = "true-patch", "idle"


class Oracle(ScriptedModel):
    """As the model `true-patch` it applies the task's own patch. As any other it does nothing."""

    def __init__(self, tasks: Path) -> None:
        super().__init__()
        records = map(json.loads, tasks.read_text(encoding="utf-8").splitlines())
        self.patches = {task["problem_statement"]: task["patch"] for task in records}

    def answer(self, body: bytes) -> Reply:
        request = json.loads(body)
        reply = baba_reply if request.get("stream") else mini_reply
        messages = request["messages"]
        if request["model"] != _TRUE_PATCH or any(it["role"] == "tool" for it in messages):
            return reply(len(messages), None)
        prompt = next(it["content"] for it in messages if it["role"] == "user")
        statement = max((text for text in self.patches if text in prompt), key=len)
        return reply(0, f"git apply <<'END_OF_PATCH'\n{self.patches[statement]}END_OF_PATCH")


def is_calibrated(baba: str, repository: Path) -> bool:
    is_right = True
    with Oracle(repository / "eval/tasks.jsonl") as oracle:
        threading.Thread(target=oracle.serve_forever, daemon=True).start()
        for agent in _AGENTS:
            for model in (_TRUE_PATCH, _IDLE):
                command = [baba, "eval", "run", "--json", "--agent", agent, "--check", ""]
                command += ["--test-timeout", "30"]
                command += ["--model", model, "--base-url", f"{oracle.origin}/v1", "--price", "0,0"]
                command += ["--arm", f"{agent}-{model}-{secrets.token_hex(3)}"]
                ran = subprocess.run(command, cwd=repository, stdout=subprocess.PIPE, check=True)
                tally = json.loads(ran.stdout)
                passed, total = tally["passed"], tally["total"]
                print(f"{repository.name}: {agent} with {model} passes {passed} of {total}")
                is_right &= passed == (total if model == _TRUE_PATCH else 0)
        oracle.shutdown()
    return is_right


if __name__ == "__main__":
    outcomes = [is_calibrated(sys.argv[1], Path(name).resolve()) for name in sys.argv[2:]]
    sys.exit(0 if outcomes and all(outcomes) else 1)
