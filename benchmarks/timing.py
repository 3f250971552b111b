"""Times our code beside its peers', and prints the ratios as a Markdown table."""

import time
from collections.abc import Callable, Iterable, Mapping
from typing import NamedTuple

Job = Callable[[], object]


class Result(NamedTuple):
    """One workload, with the seconds that we and each peer took."""

    workload: str
    ours: float
    peers: dict[str, float]


def seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start


def race(workload: str, ours: Job, peers: Mapping[str, Job], *, budget: float = 1) -> Result:
    """The best time of each job. They take turns, so a busy moment hits them alike, for `budget` seconds each.

    Ours runs once beforehand, since loading its compiled code is measured separately, as start-up.
    """
    ours()
    jobs = [ours, *peers.values()]
    times: list[list[float]] = [[] for _ in jobs]
    for _ in range(200):
        for job, taken in zip(jobs, times, strict=True):
            if sum(taken) < budget:
                taken.append(seconds(job))
    best = [min(taken) for taken in times]
    return Result(workload, best[0], dict(zip(peers, best[1:], strict=True)))


def duration(value: float) -> str:
    scale, unit = (1, "s") if value >= 0.9995 else (1e3, "ms") if value >= 0.9995e-3 else (1e6, "µs")
    return f"{value * scale:.3g} {unit}"


def print_table(results: Iterable[Result]) -> None:
    print("| Workload | Ours | Peers | Ratio |\n| --- | --: | --- | --: |")
    for workload, ours, peers in results:
        ratio = f"{min(peers.values()) / ours:.2f}" if peers else ""
        others = ", ".join(f"{name} {duration(value)}" for name, value in peers.items())
        print(f"| {workload} | {duration(ours)} | {others} | {ratio} |", flush=True)
