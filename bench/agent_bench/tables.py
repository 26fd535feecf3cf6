"""Medians and ratios as Markdown."""

from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

from .measure import Sample


def duration(seconds: float) -> str:
    milliseconds = seconds * 1000
    return f"{milliseconds:,.1f} ms" if milliseconds < 100 else f"{milliseconds:,.0f} ms"


def size(count: float) -> str:
    if count >= 1e9:
        return f"{count / 1e9:.3g} GB"
    return f"{count / 1e6:.0f} MB" if count >= 1e6 else f"{count / 1e3:.1f} kB"


@dataclass(frozen=True)
class Metric:
    heading: str
    read: Callable[[Sample], float]
    show: Callable[[float], str]

    def median(self, samples: list[Sample]) -> float:
        return median(map(self.read, samples))


START = Metric("Start to first request", lambda sample: sample.start_seconds, duration)
TURN = Metric("Per turn", lambda sample: sample.turn_seconds, duration)
TOTAL = Metric("Whole run", lambda sample: sample.total_seconds, duration)
MEMORY = Metric("Peak memory", lambda sample: sample.peak_bytes, size)
FIRST_REQUEST = Metric("First request", lambda sample: sample.first_request_bytes, size)
SENT_ON = Metric("Sent to the model", lambda sample: sample.last_growth_bytes, size)


def comparison(corner: str, rows: list[tuple[str, list[Sample]]], metrics: list[Metric]) -> str:
    """Each figure below the first row comes with its ratio to that row's."""
    lines = [
        _line([corner, "Sandbox", *(metric.heading for metric in metrics)]),
        "|" + "---|" * (len(metrics) + 2),
    ]
    _, baseline = rows[0]
    for label, samples in rows:
        cells = [label, ", ".join(sorted({sample.sandbox for sample in samples}))]
        for metric in metrics:
            figure = metric.median(samples)
            ratio = "" if samples is baseline else f" ({figure / metric.median(baseline):.2f}×)"
            cells.append(metric.show(figure) + ratio)
        lines.append(_line(cells))
    return "\n".join(lines)


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
