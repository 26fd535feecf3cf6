"""The model's replies, in the API and with the shell tool that each agent expects."""

import json
from dataclasses import dataclass
from typing import Any

Json = dict[str, Any]

LAST_WORDS = "Done."


@dataclass(frozen=True)
class Reply:
    content_type: str
    body: bytes


def baba_reply(turn: int, command: str | None) -> Reply:
    """Chat Completions, streamed. With no command, the reply ends the run."""
    if command is None:
        delta: Json = {"role": "assistant", "content": LAST_WORDS}
    else:
        delta = _chat_call(turn, "run_shell", command)
    ending = {"index": 0, "delta": {}, "finish_reason": "tool_calls" if command else "stop"}
    chunks = [
        {"choices": [{"index": 0, "delta": delta}]},
        {"choices": [ending], "usage": _CHAT_USAGE},
    ]
    return _stream([*map(json.dumps, chunks), "[DONE]"])


def mini_reply(turn: int, command: str | None) -> Reply:
    """Chat Completions, not streamed. This agent is ended by a command."""
    message = _chat_call(turn, "bash", command or "echo COMPLETE_TASK_AND_SUBMIT_FINAL_OUTPUT")
    completion = {
        "id": f"reply_{turn}",
        "object": "chat.completion",
        "created": 0,
        "model": "mock",
        "choices": [{"index": 0, "message": message, "finish_reason": "tool_calls"}],
        "usage": _CHAT_USAGE,
    }
    return Reply("application/json", json.dumps(completion).encode())


def codex_reply(turn: int, command: str | None) -> Reply:
    """Responses, streamed."""
    if command is None:
        content = [{"type": "output_text", "text": LAST_WORDS}]
        item: Json = {"type": "message", "role": "assistant", "content": content}
    else:
        # By default it answers after 10 s, even if the command is still running.
        arguments = {"cmd": command, "yield_time_ms": 30_000}
        item = {
            "type": "function_call",
            "call_id": f"call_{turn}",
            "name": "exec_command",
            "arguments": json.dumps(arguments),
        }
    response = {"id": f"reply_{turn}"}
    events = [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]
    return _stream([json.dumps(event) for event in events])


_CHAT_USAGE = {"prompt_tokens": 1000, "completion_tokens": 20, "total_tokens": 1020}


def _chat_call(turn: int, tool: str, command: str) -> Json:
    function = {"name": tool, "arguments": json.dumps({"command": command})}
    call = {"index": 0, "id": f"call_{turn}", "type": "function", "function": function}
    return {"role": "assistant", "content": None, "tool_calls": [call]}


def _stream(events: list[str]) -> Reply:
    return Reply("text/event-stream", "".join(f"data: {event}\n\n" for event in events).encode())
