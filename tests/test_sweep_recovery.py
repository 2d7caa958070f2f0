"""A sweep loses nothing: to runs that fail, to being killed, or to being split into shards."""
import contextlib
import csv
import os
import pty
import random
import re
import resource
import signal
import subprocess
import time

import pytest
from conftest import BUILD

MODEL = """
import java.io.*;
const int x = 0;
const int spin = 0;
module Bud;
float drawn;
int age;
protected void init() [ Axiom ==> Bud; ]
public void run() {
    drawn = random(0, 1);
    age++;
    PrintWriter log = new PrintWriter(new FileWriter("log.txt", true));
    log.println(drawn);
    log.close();
    println("x is " + x);
    for (int i = 0; i < spin; i++) drawn = (drawn * 3.7f) % 1;
    if (x == -1 && age == 2) age /= age - 2;
    while (x == -2 && !new File("go").exists()) {}
    for (int[][] hoard = new int[1000][]; x == -3; age++) hoard[age] = new int[1000000];
    while (x == -4) { [ Bud ==> Bud Bud; ] derive(); }
    if (x == -5) System.exit(0);
}
"""
SWEEP = "sweep", "Model.rgg", "--steps", "2", "--measure", "drawn"


@pytest.fixture(autouse=True)
def saved_model(model):
    model(MODEL)


def read(path):
    return list(csv.DictReader(path.read_text().splitlines()))


def files_of(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@contextlib.contextmanager
def started(folder, *arguments, **options):
    options.setdefault("stderr", subprocess.PIPE)
    with subprocess.Popen([BUILD / "xylem", *SWEEP, *arguments], cwd=folder, text=True, **options) as process:
        try:
            yield process
        finally:
            process.kill()


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.001)


def test_a_run_that_fails_is_a_row_with_its_reason(xylem, tmp_path):
    done = xylem(*SWEEP, "--vary", "x=1,-1,-3,-4,-5,2", "--max-memory", 20,
                 "--max-nodes", 5000, "-o", "out.csv",
                 "--summary", "summary.csv", status=1)
    rows = read(tmp_path / "out.csv")
    for row, reason in zip(rows, ["^ok$", r"^failed: Model.rgg:17:\d+: .*by zero", "^failed: .*20 MB",
                                  "^failed: .*5000 nodes", "^ok$", "^ok$"], strict=True):
        assert re.search(reason, row["status"]) and bool(row["drawn"]) == (row["status"] == "ok")
    assert "3 failed" in done.stderr and done.stdout == ""
    assert [line["failed"] for line in read(tmp_path / "summary.csv")] == list("011100")


def test_per_step_rows_last_up_to_a_failure_or_an_exit(xylem, tmp_path):
    xylem(*SWEEP, "--vary", "x=-1,-5,0", "--per-step", "-o", "out.csv", status=1)
    assert [(row["x"], row["step"], row["status"][:6]) for row in read(tmp_path / "out.csv")] == [
        ("-1", "0", "failed"), ("-1", "1", "failed"), ("-5", "0", "ok"), ("-5", "1", "ok"),
        ("0", "0", "ok"), ("0", "1", "ok"), ("0", "2", "ok")]


def test_a_run_past_its_time_is_given_up_and_can_be_retried(xylem, tmp_path):
    command = *SWEEP, "--vary", "x=-2", "-o", "out.csv"
    xylem(*command, "--time-limit", 0.1, status=1)
    assert read(tmp_path / "out.csv")[0]["status"].startswith("timeout: it took more than its 0.1 s")
    (tmp_path / "go").touch()
    xylem(*command, status=1)
    xylem(*command, "--retry")
    assert read(tmp_path / "out.csv")[0]["status"] == "ok"
    xylem(*command)


def test_each_run_has_a_folder(xylem, tmp_path):
    xylem(*SWEEP, "--vary", "x=1:10:1", "--replicates", 2, "-o", "out.csv")
    for row in read(tmp_path / "out.csv"):
        folder = tmp_path / "out.sweep/runs" / row["run"].zfill(2)
        assert (folder / "log.txt").read_text().split()[1:] == [row["drawn"]]
        assert (folder / "printed.txt").read_text() == f"x is {row['x']}\n" * 2
    assert not (tmp_path / "log.txt").exists()


def test_a_sweep_killed_at_random_moments_gives_the_same_bytes(xylem, tmp_path):
    design = "--vary", "x=-1:148:1", "--set", "spin=20000", "--per-step", "--threads", "3"
    xylem(*SWEEP, *design, "-o", "calm.csv", status=1)
    whole = (tmp_path / "calm.sweep/journal-1-of-1").stat().st_size
    journal, chance, cut_off = tmp_path / "out.sweep/journal-1-of-1", random.Random(1), 0
    for share in 0, 0, *sorted(chance.random() for _ in range(8)), 1:
        with started(tmp_path, *design, "-o", "out.csv") as process:
            wait_until(lambda: not share or journal.exists() and journal.stat().st_size >= share * whole)
            time.sleep(chance.random() * 0.004)
        cut_off += process.returncode == -signal.SIGKILL
        if (tmp_path / "out.csv").exists():
            assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "calm.csv").read_bytes()
    xylem(*SWEEP, *design, "-o", "out.csv", status=1)
    assert cut_off and journal.stat().st_size == whole
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "calm.csv").read_bytes()
    assert files_of(tmp_path / "out.sweep/runs") == files_of(tmp_path / "calm.sweep/runs")


def test_a_journal_that_is_torn_anywhere_is_mended(xylem, tmp_path):
    command = *SWEEP, "--vary", "x=1:5:1", "-o", "out.csv"
    xylem(*command)
    journal, results = tmp_path / "out.sweep/journal-1-of-1", (tmp_path / "out.csv").read_bytes()
    whole, chance = journal.read_bytes(), random.Random(2)
    for tail in [b"", bytes(100), b"\xff" * 100] * 4:
        journal.write_bytes(whole[:chance.randrange(len(whole))] + tail)
        xylem(*command)
        assert (tmp_path / "out.csv").read_bytes() == results


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_after_an_interruption_only_the_missing_runs_are_done(xylem, tmp_path, number):
    command = "--vary", "x=1,2,-2,3", "--threads", "1", "-o", "out.csv"
    with started(tmp_path, *command) as process:
        wait_until((tmp_path / "out.sweep/runs/3/log.txt").exists)
        assert "another process" in xylem(*SWEEP, *command, status=1).stderr
        assert "another process" in xylem(*SWEEP, *command, "--restart", status=1).stderr
        process.send_signal(number)
        assert process.wait(60) == 130 and "2 runs left" in process.stderr.read()
    assert not (tmp_path / "out.csv").exists()
    (tmp_path / "go").touch()
    (tmp_path / "out.sweep/runs/1/log.txt").write_text("untouched")
    assert "2 of 4 runs were done before" in xylem(*SWEEP, *command).stderr
    assert [row["status"] for row in read(tmp_path / "out.csv")] == ["ok"] * 4
    assert (tmp_path / "out.sweep/runs/1/log.txt").read_text() == "untouched"


def test_results_of_another_model_or_design_are_never_mixed_in(xylem, model, tmp_path):
    command = *SWEEP, "--table", "table.csv", "-o", "out.csv"
    (tmp_path / "table.csv").write_text("x\n1\n2\n")
    xylem(*command)
    before = files_of(tmp_path)
    for change in "--seed=2", "--steps=3", "--replicates=2", "--set=spin=1", "--measure=age", "--per-step":
        assert "another design" in xylem(*command, change, status=1).stderr
    assert files_of(tmp_path) == before
    (tmp_path / "table.csv").write_text("x\n1\n3\n")
    assert "another design" in xylem(*command, status=1).stderr
    model(MODEL + "\n")
    assert "another model" in xylem(*command, status=1).stderr
    xylem(*command, "--restart")
    assert [row["x"] for row in read(tmp_path / "out.csv")] == ["1", "3"]


def test_shards_merge_to_the_same_bytes(xylem, tmp_path):
    design = *SWEEP, "--vary", "x=1:7:1", "--replicates", 2
    xylem(*design, "-o", "whole.csv")
    assert "nothing to merge" in xylem(*design, "-o", "out.csv", "--merge", status=1).stderr
    assert "from 1 to N" in xylem(*design, "-o", "out.csv", "--shard", "0/3", status=2).stderr
    for shard in "3/3", "1/3", "20/20":
        xylem(*design, "-o", "out.csv", "--shard", shard)
    assert "5 of 14 runs are missing" in xylem(*design, "-o", "out.csv", "--merge", status=1).stderr
    assert not (tmp_path / "out.csv").exists()
    for shard in "1/2", "2/2":
        xylem(*design, "-o", "out.csv", "--shard", shard)
    xylem(*design, "-o", "out.csv", "--merge")
    assert (tmp_path / "out.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()


def test_a_full_disk_stops_the_sweep_and_it_goes_on_later(xylem, tmp_path):
    command = "--vary", "x=1:100:1", "-o", "out.csv"
    with started(tmp_path, *command,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2000, 2000))) as process:
        assert process.wait(60) == 1 and "cannot write out.sweep/journal" in process.stderr.read()
    assert "were done before" in xylem(*SWEEP, *command).stderr
    assert [row["status"] for row in read(tmp_path / "out.csv")] == ["ok"] * 100


@pytest.mark.skipif(b"san.so" in (BUILD / "xylem").read_bytes(), reason="sanitizers map terabytes")
def test_threads_share_a_limited_address_space(tmp_path):
    with started(tmp_path, "--vary", "x=1:64:1", "--set", "spin=100000", "--threads", "8", "-o", "out.csv",
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 << 30, 2 << 30))) as process:
        assert process.wait(60) == 0, process.stderr.read()


def test_a_terminal_shows_the_time_left(tmp_path):
    ours, theirs = pty.openpty()
    command = "--vary", "x=1,-2", "-o", "out.csv"
    with started(tmp_path, *command, stderr=theirs), open(ours, "rb", 0) as terminal:
        os.close(theirs)
        for _ in range(600):
            if re.search(rb"\[#+\.+\] 1/2  runs  0:00:\d\d left", terminal.read(4096)):
                return
    pytest.fail("no progress bar")


def test_threads_go_on_while_their_code_is_compiled(xylem, tmp_path):
    design = *SWEEP, "--vary", "x=1:24:1", "--set", "spin=200000", "--threads", 3
    xylem(*design, "-o", "plain.csv")
    xylem(*design, "-o", "hot.csv", env={"XYLEM_NATIVE": "", "XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert (tmp_path / "hot.csv").read_bytes() == (tmp_path / "plain.csv").read_bytes()
