"""Joins the rounds that backends took in turn into one entry of pytest-benchmark's JSON each."""

import statistics
from collections import defaultdict
from typing import Any

from pytest_benchmark.stats import Stats

Entry = dict[str, Any]


def join_rounds(rounds: list[Entry]) -> list[Entry]:
    groups: defaultdict[tuple[str, str], list[Entry]] = defaultdict(list)
    for entry in rounds:
        if entry["extra_info"].get("verified"):
            groups[entry["extra_info"]["backend"], entry["extra_info"]["workload"]].append(entry)
    return [_joined(*names, group) for names, group in groups.items()]


def _joined(backend: str, workload: str, rounds: list[Entry]) -> Entry:
    load_seconds = statistics.median(entry["extra_info"]["load_seconds"] for entry in rounds)
    per_round = {
        key: [entry["extra_info"][key] for entry in rounds]
        for key in ("converting_seconds", "cores", "reference_seconds")
    }
    return rounds[0] | {
        "group": workload,
        "name": f"{backend} on {workload}",
        "fullname": f"{backend} on {workload}",
        "params": {"backend": backend, "workload": workload},
        "param": backend,
        "extra_info": rounds[0]["extra_info"] | {"load_seconds": load_seconds} | per_round,
        "stats": _statistics([_seconds_per_colony(entry) for entry in rounds]),
    }


def _seconds_per_colony(entry: Entry) -> float:
    idle, busy = entry["stats"]["data"]
    whole = max(busy - entry["extra_info"]["converting_seconds"], 0) or busy
    # If noise swamps the difference, the whole time is the only honest figure.
    return float(
        (whole - idle if whole > idle else whole) / entry["extra_info"]["colonies_per_round"]
    )


def _statistics(times: list[float]) -> dict[str, Any]:
    stats = Stats()
    for seconds in times:
        stats.update(seconds)
    return dict(stats.as_dict(), data=times, iterations=1)
