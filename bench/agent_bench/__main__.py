"""Which agents run which scripts, and which tables come of it."""

import argparse
import os
import socket
import subprocess
import sys
from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path

from .agents import Agent, Baba, Codex, MiniSweAgent
from .measure import InvalidRunError, Sample, measure
from .model import ScriptedModel, serving
from .script import flooding_call, trivial_call
from .tables import FIRST_REQUEST, MEMORY, SENT_ON, START, TOTAL, TURN, comparison, size

CALLS = 20
FLOOD_BYTES = 1_000_000_000
# mini-swe-agent holds several copies of all that a command prints.
PEER_FLOOD_BYTES = 20_000_000
TRANSPORTS = ("in-process", "stdio", "http")


@dataclass(frozen=True)
class Trial:
    agent: Agent
    flood_bytes: int = 0

    def run(self, model: ScriptedModel, scratch: Path) -> Sample:
        if self.flood_bytes:
            calls = [flooding_call(self.flood_bytes)]
        else:
            calls = [trivial_call() for _ in range(CALLS)]
        return measure(self.agent, calls, model, scratch)


def interleave(trials: Iterable[Trial], runs: int, scratch: Path) -> dict[Trial, list[Sample]]:
    """Taking turns spreads a slow spell of the machine over all the agents."""
    samples: dict[Trial, list[Sample]] = {trial: [] for trial in trials}
    with serving() as model:
        print("warming up", file=sys.stderr)
        for trial in samples:
            if not trial.flood_bytes:
                trial.run(model, scratch)
        for number in range(1, runs + 1):
            print(f"run {number} of {runs}", file=sys.stderr)
            for trial, taken in samples.items():
                taken.append(trial.run(model, scratch))
    return samples


def report(baba: Baba, peers: list[Agent], runs: int, scratch: Path) -> str:
    names = {agent: agent.name(scratch) for agent in [baba, *peers]}
    agents = {name: Trial(agent) for agent, name in names.items()}
    agents["baba with `--sandbox none`"] = Trial(replace(baba, confinement="none"))
    transports = {f"`{name}`": Trial(replace(baba, transport=name)) for name in TRANSPORTS}
    floods = {f"{names[baba]}, {size(FLOOD_BYTES)}": Trial(baba, FLOOD_BYTES)} | {
        f"{name}, {size(PEER_FLOOD_BYTES)}": Trial(agent, PEER_FLOOD_BYTES)
        for agent, name in names.items()
    }
    samples = interleave([*agents.values(), *transports.values(), *floods.values()], runs, scratch)

    def rows(trials: dict[str, Trial]) -> list[tuple[str, list[Sample]]]:
        return [(label, samples[trial]) for label, trial in trials.items()]

    costs = [START, TURN, TOTAL, MEMORY]
    return "\n\n".join(
        [
            comparison(f"{CALLS} calls", rows(agents), [*costs, FIRST_REQUEST]),
            comparison("`--tool-transport`", rows(transports), costs),
            comparison("One command that prints", rows(floods), [MEMORY, SENT_ON]),
            conditions(runs),
        ]
    )


def conditions(runs: int) -> str:
    is_isolated = [name for _, name in socket.if_nameindex()] == ["lo"]
    network = "no network but loopback" if is_isolated else "more interfaces than loopback"
    cores = len(os.sched_getaffinity(0))
    return f"Medians of {runs} runs on {cores} {os.uname().machine} cores, with {network}."


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/agent")
    for supplied_by_entry in ("--baba", "--codex", "--mini", "--scratch"):
        parser.add_argument(supplied_by_entry, type=Path, required=True, help=argparse.SUPPRESS)
    parser.add_argument("--runs", type=int, default=5, help="for each median (default: 5)")
    options = parser.parse_args()
    if options.runs < 1:
        parser.error("--runs must be at least 1")
    peers = [Codex(options.codex), MiniSweAgent(options.mini)]
    try:
        print(report(Baba(options.baba), peers, options.runs, options.scratch))
    except (InvalidRunError, OSError, subprocess.SubprocessError) as error:
        sys.exit(f"error: {error}")


if __name__ == "__main__":
    main()
