"""Limits, and runs that go wrong from outside: no memory, no disk, no reader, Ctrl-C."""
import os
import resource
import signal
import struct
import subprocess
import time
import zipfile
from random import Random

import pytest
from conftest import BUILD, ROOT
from PIL import Image
from test_projects import TEXTURED_BOX, file_item, folder, project, unzipped

GB = 1 << 30
# AddressSanitizer reserves terabytes of address space before main.
IS_SANITIZED = b"__asan_init" in (BUILD / "xylem").read_bytes()
needs_address_limit = pytest.mark.skipif(IS_SANITIZED, reason="AddressSanitizer cannot start under ulimit -v")
# What only the frames own that a passed limit unwinds is lost, as guard.h says.
UNWINDING = {**os.environ, "ASAN_OPTIONS": os.environ.get("ASAN_OPTIONS", "") + " detect_leaks=0"}


def run(folder, *arguments, program=BUILD / "xylem", env=None, stdout=subprocess.PIPE, **limits):
    """Runs under limits such as AS=bytes, and always under a cap on processor time."""
    def restrict():
        for name, value in {"CPU": 60, **limits}.items():
            resource.setrlimit(getattr(resource, "RLIMIT_" + name), (value, value))
    return subprocess.run([program, *map(str, arguments)], cwd=folder, stdout=stdout, stderr=subprocess.PIPE,
                          text=True, errors="replace", preexec_fn=restrict, env={**UNWINDING, **(env or {})},
                          timeout=300)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def sparse(size):
    def write(path):
        with open(path, "wb") as file:
            file.truncate(size)
    return write


def archive(count, stated_size=None):
    def write(path):
        with zipfile.ZipFile(path, "w") as packed:
            for number in range(count):
                packed.writestr(f"{number}.rgg", "")
        if stated_size:
            whole = path.read_bytes()
            at = whole.index(b"PK\1\2") + 24
            path.write_bytes(whole[:at] + struct.pack("<I", stated_size) + whole[at + 4:])
    return write


def doing(code, declarations=""):
    return {"M.rgg": f"{declarations}\npublic void run() {{ {code} }}"}


def numbered(form, count, between=""):
    return between.join(form.format(number, number + 1) for number in range(count))


BALL = {"M.rgg": "protected void init() [ Axiom ==> PointLight Sphere(1); ]"}
DOUBLING = {"M.rgg": "module A;\nprotected void init() [ Axiom ==> A; ]\npublic void run() [ A ==> A [A]; ]"}
MTG = (ROOT / "tests/fuzz/seeds/places.mtg").read_text()
# The files, of which the first is the model, the options, and what the refusal says.
PAST_LIMITS = {
    "source": ({"M.rgg": sparse(17 << 20)}, "", "limit of 16 MB"),
    "nesting": (doing("int x = " + "(" * 100000 + "1" + ")" * 100000 + ";"), "", "200"),
    "blocks": (doing("if (true) " * 100000 + ";"), "", "limit"),
    "chain": (doing("int x = 1; x = x" + " + x" * 100000 + ";"), "", "1000 links"),
    "dimensions": (doing("int" + "[]" * 101 + " x;"), "", "at most 100 dimensions"),
    "parameters": (doing("", f"void f({numbered('int p{}', 251, ', ')}) {{}}"), "", "at most 250 parameters"),
    "fields": (doing("", f"module A {{ {numbered('double f{};', 2001)} }}"), "", "fields"),
    "superclasses": (doing("", numbered("class C{} extends C{} {{}}", 5000) + "class C5000 {}"), "",
                     "200 superclasses"),
    "classes": (doing("", numbered("class C{} {{}}", 60001)), "", "at most 60000 classes"),
    "pattern": (doing("count((* " + "F " * 101 + "*));"), "", "at most 100 nodes"),
    "variables": (doing(numbered("int v{};", 100000)), "", "at most 5000 variables"),
    "calls": (doing("f();", "void f() { f(); }"), "", "calls are nested more than"),
    "instantiation": ({"M.rgg": "module A ==> F A;\nprotected void init() [ Axiom ==> A; ]"},
                      "-o a.glb", "1000"),
    "nodes": (DOUBLING, "--steps 99 --max-nodes 100000", "past 100000 nodes; --max-nodes"),
    "memory of nodes": (DOUBLING, "--steps 99 --max-memory 20", "its 20 MB of memory; --max-memory"),
    "memory of text": (doing('for (String s = "x";;) s += s;'), "--max-memory 20", "--max-memory"),
    "memory of changes": (doing("F f = new F(); for (;;) f[length] := 1;"),
                          "--max-memory 20", "--max-memory"),
    "array": (doing("double[] a = new double[2000000000];"), "", "2000000000 elements needs 15258 MB"),
    "dataset": (doing('dataset("a").getCell(100000, 100000);'), "", "at most 100000000 cells"),
    "archive": ({"P.gsz": sparse(513 << 20)}, "", "limit of 512 MB"),
    "unpacked archive": ({"P.gsz": archive(1, 513 << 20)}, "", "limit of 512 MB"),
    "files in an archive": ({"P.gsz": archive(50001)}, "", "more than 50000 files"),
    "picture": (BALL, "-o a.png --size 8193x10", "from 1 to 8192"),
    "samples": (BALL, "-o a.png --samples 1025", "from 1 to 1024"),
    "sides": (BALL, "-o a.glb --sides 1025", "3 to 1024 sides"),
    "threads": (BALL, "--threads 1025", "1024"),
    "rays": (doing("new LightModel(10000000001L, 5).compute();"), "", "1 to 10000000000 rays"),
    "reflections": (doing("new LightModel(1000, 10001).compute();"), "", "0 to 10000"),
    "channels": (doing("FluxLightModel m = new FluxLightModel(9, 1);"
                       "m.setMeasureMode(FluxLightModelTracer.MeasureMode.FULL_SPECTRUM);"
                       "m.setSpectralBuckets(513); m.compute();"), "", "1 to 512"),
    "image": ({**doing('new Terrain("a.png", 1, 1);'),
               "a.png": lambda path: Image.new("1", (8193, 8192)).save(path)}, "", "8193"),
    "file": ({**doing('new FileReader("a");'), "a": sparse(257 << 20)}, "", "limit of 256 MB"),
    "table": ({**doing('new CsvTable("a");'), "a": sparse(257 << 20)}, "", "limit of 256 MB"),
    "grid file": ({**doing('new Terrain("a");'), "a": sparse(513 << 20)}, "", "limit of 512 MB"),
    "grid": ({**doing('new Terrain("a");'), "a": "ncols 4098 nrows 4097 cellsize 1 0"},
             "", "more than the limit"),
    "scattered points": (doing("new Terrain(100, 1, 1).scatter(0.001);"), "", "5000000"),
    "measured plant": ({"a.mtg": MTG.replace("^<E2", "^<E2<<E5000009")}, "", "at most 5000000 parts"),
    "measured file": ({"a.dtd": sparse(513 << 20)}, "", "limit of 512 MB"),
    "brackets of a word": ({"a.lsys": "axiom: " + "[" * 100 + "F" + "]" * 100}, "", "nested 99 deep"),
    "parameter file": ({**BALL, "a": sparse(17 << 20)}, "--params a", "limit of 16 MB"),
}


@pytest.mark.parametrize("limit", PAST_LIMITS)
def test_past_a_limit_comes_a_quick_refusal(limit, tmp_path):
    files, options, message = PAST_LIMITS[limit]
    for name, content in files.items():
        content(tmp_path / name) if callable(content) else (tmp_path / name).write_text(content)
    caps = {} if IS_SANITIZED else {"AS": GB, "CPU": 5}
    done = run(tmp_path, "run", next(iter(files)), *options.split(), **caps)
    assert done.returncode in (1, 2), done.stderr
    assert message in done.stderr.partition("error: ")[2].splitlines()[0], done.stderr
    assert sorted(path.name for path in tmp_path.iterdir()) == sorted(files)


@needs_address_limit
@pytest.mark.parametrize("files", [DOUBLING, doing("int[] a = new int[100000000];")], ids=["graph", "array"])
def test_a_refusal_names_the_address_limit(files, tmp_path):
    (tmp_path / "M.rgg").write_text(files["M.rgg"])
    done = run(tmp_path, "run", "M.rgg", "--steps", 99, AS=GB // 4)
    assert done.returncode == 1 and "`ulimit -v` sets" in done.stderr, done.stderr


def test_recursion_is_refused_on_a_small_stack(model, tmp_path):
    done = run(tmp_path, "run", model(doing("f();", "void f() { f(); }")["M.rgg"]), STACK=1 << 19)
    assert done.returncode == 1 and "calls are nested more than" in done.stderr


LIT = """
module Bud(int order);
protected void init() [ Axiom ==> [M(9) PointLight] Bud(0); ]
public void run() {
    [ Bud(n) ==> F(1, 0.1) [RU(30) Bud(n + 1)] RH(90) [Parallelogram(1, 1)] Bud(n); ]
    LightModel light = new LightModel(20000, 3);
    light.compute();
    println(sum(light.getAbsorbedPower3d((* F *)).x));
}"""


@needs_address_limit
@pytest.mark.parametrize("gigabytes", [1, 2, 4])
@pytest.mark.parametrize("name, steps", [(ROOT / "models/spruce.rgg", 10), ("Model.rgg", 8)],
                         ids=["spruce", "light"])
def test_ordinary_models_run_under_a_clusters_address_limit(name, steps, gigabytes, model, tmp_path):
    model(LIT)
    # As many threads as a cluster's node has processors.
    command = ["run", name, "--steps", steps, "--size", "160x120", "--threads", 128,
               "-o", "a.png", "-o", "a.glb"]
    free = run(tmp_path, *command)
    expected = contents(tmp_path)
    (tmp_path / "a.png").unlink(), (tmp_path / "a.glb").unlink()
    limited = run(tmp_path, *command, AS=gigabytes * GB)
    assert (limited.returncode, limited.stdout) == (0, free.stdout), limited.stderr
    assert contents(tmp_path) == expected


@needs_address_limit
def test_a_sweep_runs_under_a_clusters_address_limit(model, tmp_path):
    done = run(tmp_path, "sweep", model(LIT), "--steps", 4, "--replicates", 32, "--threads", 32, "--measure",
               "n=count((* F *))", "-o", "a.csv", AS=2 * GB)
    assert done.returncode == 0, done.stderr


OUTPUTS = ["a." + extension for extension in "png svg glb obj ply stl txt jsonl csv dot dtd mtg html".split()]
SMALL = """
module Bud(int n);
protected void init() [ Axiom ==> Bud(new CsvTable("in.csv").getRowCount()); ]
public void run() {
    [ Bud(n) ==> F(1, 0.1) [RU(30) Bud(n + 1)] Bud(n); ]
    dataset("d").addRow().set(0, sum(location((* F *)).z));
}"""
SMALL_RUN = ["run", "Model.rgg", "--steps", 3, "--size", "48x48", "--threads", 1, "--data", ".",
             *(word for name in OUTPUTS for word in ("-o", name))]


@pytest.fixture
def results(model, tmp_path):
    """What the small run leaves. Each of its outputs is then replaced by an earlier one."""
    model(SMALL)
    model("x\n1\n", "in.csv")
    inputs = contents(tmp_path)
    assert run(tmp_path, *SMALL_RUN).returncode == 0
    whole = contents(tmp_path)
    for name in whole.keys() - inputs.keys():
        (tmp_path / name).write_text("earlier")
    return whole


def check_whole_or_earlier(done, folder, results):
    now = contents(folder)
    assert now.keys() == results.keys()
    if done.returncode == 0:
        assert now == results
    else:
        assert done.returncode == 1 and "error: " in done.stderr, done.stderr
    for name in now:
        # The data of a run that has failed is saved as far as it goes.
        is_partial_data = name == "d.csv" and results[name].startswith(now[name])
        assert now[name] in (results[name], b"earlier") or is_partial_data
        if name not in ("Model.rgg", "in.csv"):
            (folder / name).write_text("earlier")


@pytest.mark.parametrize("lasting", [False, True], ids=["once", "from then on"])
def test_failed_allocations_spoil_nothing(lasting, results, tmp_path):
    """XYLEM_ROUNDS=1000 tries every allocation."""
    program = BUILD / "tests/limits/xylem"
    count = int(run(tmp_path, *SMALL_RUN, program=program).stderr.split()[-1])
    failures, tries = 0, min(count, 10 * int(os.environ.get("XYLEM_ROUNDS", 4)))
    for number in Random(lasting).sample(range(1, count + 1), tries):
        done = run(tmp_path, *SMALL_RUN, program=program,
                   env={"FAIL_FROM": str(number), "FAIL_TO": str(10 ** 9 if lasting else number)})
        assert done.returncode == 0 or "out of memory" in done.stderr, (number, done)
        check_whole_or_earlier(done, tmp_path, results)
        failures += done.returncode
    assert failures > 20


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_full_disk_leaves_the_earlier_file(name, results, tmp_path):
    before = contents(tmp_path)
    done = run(tmp_path, *SMALL_RUN[:8], "-o", name, FSIZE=len(results[name]) - 1)
    assert done.returncode == 1 and f"cannot write {name}" in done.stderr
    assert contents(tmp_path) == before


def test_a_full_device_is_an_error(model, tmp_path):
    with open("/dev/full", "w") as full:
        done = run(tmp_path, "run", model(doing("println(1);")["M.rgg"]), stdout=full)
    assert done.returncode == 1 and "No space left" in done.stderr


@pytest.mark.parametrize("code", ["for (;;) println(1);", "println(1);"], ids=["endless", "short"])
def test_a_closed_pipe_ends_the_run_quietly(code, model, tmp_path):
    reader, writer = os.pipe()
    os.close(reader)
    done = run(tmp_path, "run", model(doing(code)["M.rgg"]), "--steps", 1, stdout=writer)
    os.close(writer)
    assert (done.returncode, done.stderr) == (1, "")


def wait_until_writing(process, folder):
    while process.poll() is None:
        for descriptor in os.scandir(f"/proc/{process.pid}/fd"):
            try:
                if os.readlink(descriptor).startswith(str(folder)) and os.stat(descriptor).st_size > 100000:
                    return
            except OSError:
                continue
        time.sleep(0.005)


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_export_leaves_the_earlier_files(how, model, tmp_path):
    model("protected void init() [ Axiom ==> for (int i : 1:3000) (M(1) Sphere(1)); ]")
    model("earlier", "a.obj"), model("earlier", "a.mtl")
    before = contents(tmp_path)
    with subprocess.Popen([BUILD / "xylem", "run", "Model.rgg", "--sides", "64", "-o", "a.obj"], cwd=tmp_path,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as process:
        wait_until_writing(process, tmp_path)
        process.send_signal(how)
    assert process.returncode == -how and contents(tmp_path) == before


READER = """const int N = 1;
protected void init() { new FileReader("%s").close(); dataset("d").addRow().set(0, 1); [ Axiom ==> F(1); ] }
public void run() {}"""


@pytest.mark.parametrize("read, command", [
    ("in.csv", "run -o in.csv"), ("in.csv", "run -o link.txt"), ("in.csv", "run -o ./in.csv"),
    ("a0.txt", "run -o a{step}.txt"), ("a.mtl", "run -o a.obj"), ("a.html", "run -o a.html"),
    ("d.csv", "run --data ."), ("in.csv", "run --params p.csv -o p.csv"), ("in.csv", "run -o model.obj"),
    ("a.mtl", "convert -o a.obj"),
    ("in.csv", "sweep --vary N=1,2 -o in.csv"), ("a1.txt", "sweep --vary N=1 -o r.csv -o a{run}.txt"),
])
def test_an_output_never_replaces_an_input(read, command, model, tmp_path):
    model(READER % read), model("input", read), model("N\n2\n", "p.csv")
    (tmp_path / "link.txt").symlink_to(read)
    (tmp_path / "model.mtl").symlink_to("Model.rgg")
    before = contents(tmp_path)
    done = run(tmp_path, command.split()[0], "Model.rgg", *command.split()[1:])
    assert done.returncode in (1, 2) and "choose another name for the output" in done.stderr, done.stderr
    assert before.items() <= contents(tmp_path).items()


def test_the_texture_of_an_obj_never_replaces_an_input(tmp_path):
    Image.new("RGB", (4, 4), "red").save(tmp_path / "a_texture1.png")
    text = f"protected void init() [ Axiom ==> {TEXTURED_BOX}; ]"
    before = contents(unzipped(tmp_path, project(text, folder("images", file_item("a", "a_texture1.png")))))
    done = run(tmp_path, "run", "project.gs", "-o", "a.obj")
    assert "a_texture1.png is the model itself" in done.stderr and contents(tmp_path) == before
