"""Sweeps on a real Slurm. `make test-slurm` runs these, and `make test` does not."""
import re

import pytest
from cluster import MAX_ARRAY_SIZE, ask, cluster, end_jobs, is_idle, wait_for

MODEL = """
const float x = 1;
const String label = "";
float drawn;
public void run() {
    while (x == 3 && !new java.io.File("go").exists()) {}
    drawn = x * random(0, 1);
    if (x == 7) throw new RuntimeException("seven");
}
"""
HOSTILE = "it's $(touch gotcha) `touch gotcha`"


@pytest.fixture(scope="module", autouse=True)
def slurm():
    with cluster():
        yield


@pytest.fixture
def sweep(xylem, model):
    def call(values, *more, output="100% results.csv", status=0):
        return xylem("sweep", model(MODEL), "--steps", 1, "--vary", f"x={values}",
                     "--set", f"label={HOSTILE}",
                     "--measure", "drawn", "--measure", "label", "-o", output, *more, status=status).stderr
    yield call
    end_jobs()


def job_ids(message):
    return re.findall(r"job (\d+)", message)


def test_the_cluster_gives_the_bytes_of_one_machine(sweep, tmp_path):
    array, merge = job_ids(sweep("4:9:1", "--replicates", 5, "--summary", "summary.csv", "--slurm",
                                 "--sbatch", "--partition=other --comment='two words'", "--sbatch=--time=7"))
    tasks, merging = ask("scontrol", "show", "job", array), ask("scontrol", "show", "job", merge)
    for job in tasks, merging:
        assert "Partition=other" in job and "Comment=two words" in job and "TimeLimit=00:07:00" in job
    wait_for(is_idle, "the sweep")
    assert len(list(tmp_path.glob("100% results.sweep/slurm/runs-*.log"))) == MAX_ARRAY_SIZE
    # The runs with x = 7 fail, and the merging job tells.
    assert "ExitCode=1:0" in ask("scontrol", "show", "job", merge)
    sweep("4:9:1", "--replicates", 5, "--summary", "local summary.csv", output="local.csv", status=1)
    assert (tmp_path / "100% results.csv").read_bytes() == (tmp_path / "local.csv").read_bytes()
    assert (tmp_path / "summary.csv").read_bytes() == (tmp_path / "local summary.csv").read_bytes()
    assert HOSTILE in (tmp_path / "local.csv").read_text() and not (tmp_path / "gotcha").exists()


def test_only_what_is_missing_is_submitted_again(sweep, tmp_path):
    array, merge = job_ids(sweep("1:6:1", "--slurm"))
    wait_for(lambda: ask("squeue", "--noheader", "--array", f"--jobs={array}", "--format=%K %t") == "2 R\n",
             "all tasks but the one that hangs")
    for again in ["--slurm"], ["--slurm", "--restart"], []:
        assert "still at work" in sweep("1:6:1", *again, status=1)
    ask("scancel", f"{array}_2")
    wait_for(is_idle, "the merging job")
    assert "1 of 6 runs are missing" in (tmp_path / f"100% results.sweep/slurm/merge-{merge}.log").read_text()
    assert not (tmp_path / "100% results.csv").exists()

    (tmp_path / "go").touch()
    message = sweep("1:6:1", "--slurm")
    assert "runs: 1, tasks: 1" in message
    assert "ArrayTaskId=2 " in ask("scontrol", "show", "job", job_ids(message)[0])
    wait_for(is_idle, "the second submission")
    merged = (tmp_path / "100% results.csv").read_bytes()
    assert "nothing is submitted" in sweep("1:6:1", "--slurm") and is_idle()
    sweep("1:6:1", output="local.csv")
    assert merged == (tmp_path / "local.csv").read_bytes()


def test_a_refusal_by_sbatch_is_passed_on(sweep):
    message = sweep("1,2", "--slurm", "--sbatch=--partition=nowhere", status=1)
    assert "invalid partition" in message and "sbatch has failed" in message and is_idle()
