"""Prints how sweeps scale, what a run costs, and whether a sweep survives being killed.

usage: sweep.py [XYLEM]
"""
import os
import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parents[2]
XYLEM = str(Path(sys.argv[1] if sys.argv[1:] else ROOT / "build/xylem").resolve())
TINY = """
const float growth = 1;
module Bud(float x);
protected void init() [ Axiom ==> Bud(1); ]
public void run() [ Bud(x) ==> F(x) Bud(x * growth); ]
"""
SPRUCES = [str(ROOT / "models/spruce.rgg"), "--steps=10", "--vary=whorl_angle=30:60:5",
           "--vary=twig_angle=40,50", "--replicates=20", "--measure=units=count((* Unit *))",
           "--measure=height=max(endlocation((* Unit *)).z)"]


class Cost(NamedTuple):
    seconds: float
    processor_seconds: float
    megabytes: float


def tiny(runs: int) -> list[str]:
    return ["Tiny.rgg", "--steps=3", f"--vary=growth=1:{runs}:1", "--measure=n=count((* F *))"]


def processor_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def sweep(arguments: list[str], threads: int) -> Cost:
    # A child's peak starts at its parent's, so the small `time` measures it and not Python.
    start, used = time.perf_counter(), processor_seconds()
    done = subprocess.run(["/usr/bin/time", "--format=%M", XYLEM, "sweep", *arguments, f"--threads={threads}",
                           "--restart", "-o", "calm.csv"], check=True, capture_output=True)
    return Cost(time.perf_counter() - start, processor_seconds() - used, int(done.stderr.split()[-1]) / 1024)


def report_scaling(name: str, arguments: list[str]) -> None:
    costs = [sweep(arguments, threads) for threads in (1, 2) * 5]
    one, two = min(costs[::2]), min(costs[1::2])
    print(f"{name}: {one.seconds:.2f} s on one thread, {two.seconds:.2f} s on two: "
          f"{one.seconds / two.seconds:.2f} times as fast (target 1.8; by processor time "
          f"{2 * one.processor_seconds / two.processor_seconds:.2f})")


def report_overhead() -> None:
    few, many = sweep(tiny(1000), 1), sweep(tiny(100_000), 1)
    print(f"100,000 tiny runs on one thread: {many.seconds / 100:.3f} ms each (target 0.2), "
          f"{many.megabytes:.1f} MB at most, against {few.megabytes:.1f} MB for 1,000")


def report_kills() -> bool:
    arguments, chance, kills = tiny(30_000), random.Random(1), 0
    longest = sweep(arguments, 2).seconds / 10
    while True:
        try:
            subprocess.run([XYLEM, "sweep", *arguments, "-o", "killed.csv"], capture_output=True, check=True,
                           timeout=chance.random() * longest * (1 + kills / 10))
            break
        except subprocess.TimeoutExpired:
            kills += 1
    is_same = Path("killed.csv").read_bytes() == Path("calm.csv").read_bytes()
    print(f"30,000 runs killed at {kills} random moments: {'the same' if is_same else 'OTHER'} bytes")
    return is_same


with tempfile.TemporaryDirectory() as folder:
    os.chdir(folder)
    Path("Tiny.rgg").write_text(TINY)
    print(f"Sweeps, with a load of {os.getloadavg()[0]:.1f} on {os.cpu_count()} processors beforehand")
    report_scaling("280 spruces, best of 5", SPRUCES)
    report_overhead()
    sys.exit(not report_kills())
