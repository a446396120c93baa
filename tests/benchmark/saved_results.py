"""Builds results files with chosen times, so that reports can be tested without timing anything."""

import csv
import json
from pathlib import Path

from support import DATA

import life_backends as life

SAMPLE = (DATA / "results-1.json").read_text()
GENERATIONS = 48


def describe_workload(name):
    """Describe a workload whose name is like "soup 64x64", "torus 64x64" or "soup 64x64, 2 threads"."""
    kind, size, *threads = name.replace(",", "").split()
    width, height = map(int, size.split("x"))
    return {
        "name": name, "fingerprint": name, "width": width, "height": height, "rule": "B3/S23",
        "kind": "fresh soup" if kind in ("soup", "fixed") else kind,
        "boundary": "torus" if kind == "torus" else "dead", "generations": GENERATIONS,
        "threads": int(threads[0]) if threads else None, "is_for_fixed_size": kind == "fixed",
    }  # fmt: skip


def report_of(outcomes, cores=2, baseline=None, spread=0.01, rounds=5, **section_keys):
    """Save results.json, and return its report.

    `outcomes[backend][workload]` is a time, a status, or "too-slow" and an estimated time.
    """
    document = json.loads(SAMPLE)
    section = document["life_backends"]
    document["machine_info"]["cpu"]["count"] = cores
    workloads = dict.fromkeys(name for found in outcomes.values() for name in found)
    section["workloads"] = [*map(describe_workload, workloads)]
    section["backends"] = [section["backends"][0] | {"name": name} for name in outcomes]
    section |= section_keys
    section["unranked"], document["benchmarks"] = [], []
    for backend, found in outcomes.items():
        for workload, outcome in found.items():
            names = {"backend": backend, "workload": workload}
            if isinstance(outcome, int | float):
                stats = {"median": outcome, "iqr": outcome * spread * 1.349, "rounds": rounds}
                entry = {"extra_info": names | {"verified": True}, "stats": stats}
                document["benchmarks"].append(entry)
            else:
                status, seconds = outcome if isinstance(outcome, tuple) else (outcome, None)
                entry = names | {"status": status, "reason": "A reason.", "seconds": seconds}
                section["unranked"].append(entry)
    Path("results.json").write_text(json.dumps(document))
    return life.report("results.json", baseline=baseline)


def csv_rows(report):
    report.save("out.csv")
    return list(csv.DictReader(Path("out.csv").read_text().splitlines()))


def words_of(report):
    return " ".join(str(report).split())
