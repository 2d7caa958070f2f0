"""Times whole runs of the command: against the C baseline, and against the same job at ten times the size.

usage: engine.py [WORKLOAD]...
"""
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent.parent
BUILD = Path(os.environ.get("XYLEM_BUILD", ROOT / "build"))
PAIRS = 5

# name: the model, its arguments, what it must print, the baseline's workload, and the target ratio.
AGAINST_BASELINE = {
    "Bush": ("Bush", "--steps run:7,report", "2097152", "bush", 1.5),
    "Tree": ("Tree", "--steps run:21,report", "2097151", "tree", 0.6),
    "Stand": ("Stand", "--steps run:200,report", "556316 178990", "stand", 0.3),
    "Physiology": ("Physiology", "--steps run:100,report", "166081 178096", "physiology", 0.55),
    "Pipe": ("Pipe", "--steps grow:18,run:20,report", "2621440", "pipe", 0.9),
    "Sparse": ("Sparse", "--steps grow:19,run:500,report", "524287 500", "tree", 0.3),
    "Crowding": ("Crowding", "--steps run:8,report", "18858", "tree", 0.2),
    "Canopy": ("Canopy", "--steps run,report", "7283", "tree", 1.6),
    "Export": ("Bush", "--steps run:5,report -o bush.obj", "32768", "tree", 0.4),
    "Start": ("Bush", "--steps run,report", "8", "tree", 0.02),
}

# name: the model, its arguments, and its usual size. It prints the same at any size.
AT_TWO_SIZES = {
    "Contexts": ("Contexts", "--steps run:20,report", 200),
    "GraphRules": ("GraphRules", "--steps run:10,report", 200),
    "Automaton": ("Automaton", "--steps run:50,report", 200),
    "Closures": ("Closures", "--steps run:10,report", 20),
    "Books": ("Books", "--steps run:10,report", 20),
    "Chain": ("Chain", "--steps run:5,report", 10),
    "Shade": ("Shade", "--steps run:7,report", 100),
    **{f"Instances.{kind}": ("Instances", f"--steps report -o out.{kind}", 5)
       for kind in "png svg glb obj ply stl txt jsonl csv dot mtg".split()},
}


def timed(command):
    """Seconds, peak megabytes, and the numbers that it printed."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as child:
        printed = child.stdout.read()
        _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))}")
    return time.perf_counter() - start, usage.ru_maxrss / 1024, printed


def command_for(model, arguments):
    path = model if "." in model else HERE / "models" / f"{model}.rgg"
    return [BUILD / "xylem", "run", path, *arguments.split()]


def warm_up(command):
    """Returns the time with an empty cache, and waits for the builds that the run has started."""
    seconds = timed(command)[0]
    deadline = time.monotonic() + 30
    while any(Path("xylem").glob("*.c")) and time.monotonic() < deadline:
        time.sleep(0.1)
    return seconds


def compare(ours, theirs):
    pairs = [(timed(ours), timed(theirs)) for _ in range(PAIRS)]
    return (statistics.median(a[0] for a, _ in pairs), statistics.median(a[0] / b[0] for a, b in pairs),
            pairs[0][0], pairs[0][1])


def against_baseline(name):
    model, arguments, expected, baseline, target = AGAINST_BASELINE[name]
    ours = command_for(model, arguments)
    first = warm_up(ours)
    seconds, ratio, (_, megabytes, printed), _ = compare(ours, [BUILD / "baseline", baseline])
    tolerance = 0.01 if name == "Canopy" else 0
    for got, wanted in zip(printed.split(), expected.split(), strict=True):
        if abs(float(got) - float(wanted)) > tolerance * float(wanted):
            sys.exit(f"{name} printed {printed}, not {expected}")
    print(f"{name:16}{first:8.3f}{seconds:9.3f}{megabytes:7.0f}{ratio:10.3f}{target:8}"
          f"{'  missed' if ratio > target else ''}", flush=True)


def at_two_sizes(name, small, large):
    warm_up(large)
    seconds, ratio, (_, more, printed), (_, less, printed_small) = compare(large, small)
    if printed != printed_small:
        sys.exit(f"{name} printed {printed_small} and then {printed}")
    print(f"{name:16}{seconds / ratio:8.3f}{seconds:9.3f}{more:7.0f}{ratio:10.1f}{more / less:8.1f}",
          flush=True)


def long_model(lines):
    """A model of modules, constants, methods and rules, ten lines to each organ."""
    organs = range(lines // 10)
    text = "".join(f"const float rate{i} = {i}.5;\nmodule Organ{i}(float mass) extends F(mass) {{\n"
                   f"    int age;\n    float growth(float light) {{\n        if (age++ > 9) return 0;\n"
                   f"        return rate{i} * Math.sqrt(light) / (1 + mass);\n    }}\n}}\n"
                   f"void grow{i}() [\n    o:Organ{i}(m) ==> F(1) [ RU(30) Organ{i}(m + o.growth(2)) ]; ]\n"
                   for i in organs)
    Path(f"Long{lines}.rgg").write_text(text)
    return command_for(f"Long{lines}.rgg", "--steps 0")


def signal_lsystem(symbols):
    rules = f"S(n) : n > 0 -> {'[' + '+a' * 250 + ']'} S(n-1)\nB < a -> B\n"
    Path(f"signal{symbols}.lsys").write_text(f"ignore: +\naxiom: B {'S(10)' * (symbols // 5000)}\n{rules}")
    return command_for(f"signal{symbols}.lsys", "--steps 20")


def measured_plant(size):
    timed(command_for("Instances", f"--steps 0 --set size={size} -o plant{size}.mtg"))
    return command_for(f"plant{size}.mtg", "--steps 0")


def main(wanted):
    print(f"{'':16}{'first s':>8}{'later s':>9}{'MB':>7}{'/baseline':>10}{'target':>8}")
    for name in AGAINST_BASELINE:
        if not wanted or name in wanted:
            against_baseline(name)
    print(f"\n{'':16}{'usual s':>8}{'10x s':>9}{'10x MB':>7}{'time x':>10}{'MB x':>8}")
    for name, (model, arguments, size) in AT_TWO_SIZES.items():
        if not wanted or name in wanted:
            small, large = (command_for(model, f"{arguments} --set size={n}") for n in (size, 10 * size))
            at_two_sizes(name, small, large)
    for name, make, size in ("Compiling", long_model, 10000), ("Signal.lsys", signal_lsystem, 100000), \
            ("Import.mtg", measured_plant, 20):
        if not wanted or name in wanted:
            at_two_sizes(name, make(size), make(10 * size))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        os.environ["XDG_CACHE_HOME"] = folder
        main(sys.argv[1:])
