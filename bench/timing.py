"""Wall-clock timing that works for every framework."""

import statistics
import time
from collections.abc import Callable, Mapping


def median_seconds(
    work: Callable[[], object], wait: Callable[[object], object] = id, *, calls: int = 1, repeats: int = 7
) -> float:
    """Time `calls` calls and a `wait` for the last result, after one such round as a warm-up."""
    times = []
    for _ in range(repeats + 1):
        start = time.perf_counter()
        for _ in range(calls - 1):
            work()
        wait(work())
        times.append((time.perf_counter() - start) / calls)
    return statistics.median(times[1:])


def in_turns(
    works: Mapping[str, Callable[[], object]], seconds_of: Callable[[Callable[[], object]], float]
) -> dict[str, float]:
    """Average timings in the given order and in reverse, so that a card that heats up slows all alike."""
    first = {name: seconds_of(work) for name, work in works.items()}
    second = {name: seconds_of(works[name]) for name in reversed(first)}
    return {name: (first[name] + second[name]) / 2 for name in works}


def seconds_within(work: Callable[[], object], budget: float) -> float:
    """Take the median of the calls that fit the budget. The first is a warm-up, unless it takes seconds."""
    times: list[float] = []
    while not times or (times[0] < 3 and (len(times) < 2 or sum(times) < budget)):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times[1:] or times)
