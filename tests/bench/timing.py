"""Timing, and the report's tables."""

import math
import time
from collections.abc import Callable, Sequence
from typing import Any

Rows = list[tuple[Any, ...]]


def milliseconds(seconds: float) -> str:
    return f"{seconds * 1000:,.{2 if seconds < 0.001 else 1 if seconds < 0.1 else 0}f}"


def seconds_of(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def best_time(contender: Callable[[], object], runs: int) -> float:
    """The best time in seconds, of at least `runs` runs and of as many more as fit in a few seconds.

    A short query so outlasts the just-in-time compiling of the servers, and what the last contender left running.
    """
    times: list[float] = []
    while len(times) < runs or sum(times) < 3:
        times.append(seconds_of(contender))
    return min(times)


def best_times(contenders: Sequence[Callable[[], object]], runs: int) -> list[float]:
    return [best_time(contender, runs) for contender in contenders]


def same_cell(got: Any, expected: Any) -> bool:
    if isinstance(expected, float):
        return math.isclose(float(got), expected, rel_tol=1e-9)
    return str(got) == str(expected)


def same_rows(got: Rows, expected: Rows) -> bool:
    return len(got) == len(expected) and all(
        len(a) == len(b) and all(map(same_cell, a, b)) for a, b in zip(got, expected, strict=True)
    )


def require_same_rows(sql: str, got: Rows, expected: Rows) -> None:
    if not same_rows(got, expected):
        raise SystemExit(f"Wrong answer to {sql}\n  got      {got[:5]}\n  expected {expected[:5]}")


def checked(run: Callable[[str], Rows], sql: str, expected: Rows) -> Callable[[], None]:
    """A contender for which a wrong answer is never a fast run."""
    return lambda: require_same_rows(sql, run(sql), expected)


class Report:
    """Prints Markdown tables, and remembers the targets that were missed."""

    def __init__(self) -> None:
        self.misses: list[str] = []

    def table(self, title: str, *headings: str) -> None:
        print(f"\n{title}\n")
        self.row(*headings)
        self.row(*["---"] * len(headings))

    def row(self, *cells: str) -> None:
        print("| " + " | ".join(cells) + " |", flush=True)

    def hold(self, is_met: bool, target: str) -> None:
        if not is_met:
            self.misses.append(target)

    def finish(self) -> None:
        if self.misses:
            raise SystemExit("\nMissed: " + "; ".join(self.misses))
