"""Runs the fuzz targets: for --seconds each, or else a fixed number of times from a fixed seed."""
import argparse
import io
import os
import re
import shutil
import subprocess
import sys
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from random import Random
from typing import Callable, NamedTuple

from library_calls import library_calls

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build/fuzz"
PROJECT_FILES = ["project.gs", "graph.xml", "Model.rgg", "META-INF/MANIFEST.MF"]


def files(*patterns: str) -> Callable[[], list[bytes]]:
    return lambda: [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def noise(count: int, size: int) -> Callable[[], list[bytes]]:
    return lambda: [Random(seed).randbytes(size) for seed in range(count)]


def archives() -> list[bytes]:
    """The seed projects, zipped without compression so that changes reach their text."""
    found = []
    for project in files("tests/fuzz/seeds/*.project")():
        with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
            for name, text in zip(PROJECT_FILES, project.split(b"\f")):
                archive.writestr(zipfile.ZipInfo(name), text)
        found.append(packed.getvalue())
    return found


class Target(NamedTuple):
    seeds: Callable[[], list[bytes]]
    short_runs: int
    longest: int = 8000


TARGETS = {
    "xl": Target(files("models/*.rgg", "tests/language/*/*.rgg", "tests/fuzz/found/*.rgg"), 600),
    "library": Target(library_calls, 300),
    "model": Target(noise(40, 300), 100, 600),
    "native": Target(noise(1, 600), 2, 1000),
    "lsys": Target(files("models/*.lsys", "tests/fuzz/found/*.lsys"), 500),
    "assignment": Target(files("tests/fuzz/*/*.txt"), 500),
    "dtd": Target(files("models/*.dtd", "tests/fuzz/*/*.dtd"), 500),
    "mtg": Target(files("tests/fuzz/*/*.mtg"), 500),
    "grid": Target(files("tests/fuzz/*/*.asc"), 200),
    "table": Target(files("tests/fuzz/*/*.csv"), 300),
    "project": Target(files("tests/fuzz/*/*.project"), 500, 16000),
    "archive": Target(archives, 500, 16000),
}


def fuzz(name: str, seconds: int) -> bool:
    """A long run goes on from the corpus of earlier ones."""
    target, folder = TARGETS[name], BUILD / ("long" if seconds else "short") / name
    if not seconds:
        shutil.rmtree(folder, ignore_errors=True)
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    seeds = target.seeds()
    if not seconds and len(seeds) > target.short_runs:
        seeds = Random(1).sample(seeds, target.short_runs)
    for number, seed in enumerate(seeds):
        (folder / f"corpus/seed{number}").write_bytes(seed)
    length = [f"-max_total_time={seconds}"] if seconds else [f"-runs={target.short_runs}", "-seed=1"]
    start = time.monotonic()
    with open(folder / "log", "w") as log:
        status = subprocess.call([str(BUILD / "fuzzer"), *length, f"-max_len={target.longest}",
                                  "-len_control=0", "-timeout=300", "-print_final_stats=1", "-print_funcs=0",
                                  f"-artifact_prefix={folder}/", str(folder / "corpus")],
                                 cwd=folder, stderr=log, env={**os.environ, "XYLEM_FUZZ": name})
    said = (folder / "log").read_text(errors="replace")
    runs = re.findall(r"number_of_executed_units: (\d+)", said) or ["?"]
    print(f"{name:10} {runs[0]:>8} runs in {time.monotonic() - start:4.0f} s", flush=True)
    if status:
        print(re.sub(r"(?m)^(#\d|INFO|stat::|.* in fuzzer::).*\n", "", said), flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    parser.add_argument("targets", nargs="*", metavar="|".join(TARGETS))
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        return not all(list(pool.map(lambda name: fuzz(name, options.seconds), options.targets or TARGETS)))


if __name__ == "__main__":
    sys.exit(main())
