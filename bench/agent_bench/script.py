"""The shell calls that the model asks for."""

import secrets
from dataclasses import dataclass


@dataclass(frozen=True)
class Call:
    command: str
    proof: str
    """Printed last, and not spelled in the command, so only running it can produce this."""


def trivial_call() -> Call:
    nonce = secrets.token_hex(4)
    return Call(f"printf 'ran-%s\\n' {nonce}", f"ran-{nonce}")


def flooding_call(size: int) -> Call:
    last = trivial_call()
    flood = f"yes 'one more line of a very long build log' | head -c {size}"
    return Call(f"{flood} && {last.command}", last.proof)
