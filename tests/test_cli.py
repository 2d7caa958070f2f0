"""The commands run, check and params, as a user at a shell meets them."""
import os
import pty
import re
import subprocess

import pytest
from conftest import BUILD

PLANT = """\
const float LENGTH = 2;  // of a shoot
const float HALF = LENGTH / 2;
const int[] COUNTS = {1, 2};
const float[][] TABLE = {{1}, {2, 3}};
boolean loud = false;
String title = "fir";
long big = 5;
module Bud(int age);
protected void init() [ Axiom ==> Bud(0); ]
public void grow() [ Bud(age) ==> F(HALF) Bud(age + 1); ]
public void prune() [ F (* Bud *) ==> ; ]
public void draw() { println(random(0, 1)); }
"""
DOUBLING = """\
module A;
module Slow;
protected void init() [ Axiom ==> A Slow; ]
public void run() [
    Slow ==> F(1) Slow;
    A ==> A A;
]
"""


@pytest.fixture
def plant(model):
    return model(PLANT, "Plant.rgg")


def values(xylem, name, *arguments, expressions):
    return xylem("run", name, *arguments, *(f"--eval={text}" for text in expressions)).stdout.splitlines()


def test_check_names_the_methods_and_runs_nothing(xylem, model):
    done = xylem("check", model('static { println("ran"); } public void a() {} public void b() {}'))
    assert (done.stdout, done.stderr) == ("", "Model.rgg has no errors; it can run a, b\n")


def test_check_shows_the_place_of_an_error(xylem, model):
    done = xylem("check", model("module A;\npublic void run() [ A ==> Ru(3); ]\n"), status=1)
    first, line, caret = done.stderr.splitlines()
    assert first.startswith("Model.rgg:2:27: error: no module Ru") and caret.index("^") == line.index("Ru")


def test_check_lists_all_errors(xylem, model):
    name = model("public void run() {\n" + "".join(f"missing{i}();\n" for i in range(40)) + "}")
    assert xylem("check", name, status=1).stderr.count(": error: ") == 40


@pytest.mark.parametrize("rule, warning", [
    ("A ==> F(1), RU(30);", "what follows this comma is joined to nothing"),
    ("A ==> F(1).setColor(0xff);", "write F(...).(setColor(...))"),
    ("{ A[] n = {null}; } A ==> n[0];", "in backquotes"),
    ("a:A ==> a, x:A [a], ^ [A], A -EDGE_0-> a;", None),
])
def test_warnings_about_lost_nodes(rule, warning, xylem, model):
    messages = xylem("check", model(f"module A; public void run() [ {rule} ]")).stderr
    assert warning in messages if warning else "warning" not in messages


def test_params_lists_what_set_takes(xylem, plant):
    lines = xylem("params", plant, "--set", "LENGTH=5").stdout.splitlines()
    assert [" ".join(line.split()) for line in lines] == [
        "LENGTH = 5.0 # float: of a shoot", "HALF = 2.5 # float", "COUNTS = {1, 2} # int[]",
        "TABLE = {{1.0}, {2.0, 3.0}} # float[][]", "loud = false # boolean", 'title = "fir" # String',
        "big = 5 # long"]
    settings = [f"--set={line.split('#')[0].strip()}" for line in lines]
    assert xylem("params", plant, *settings).stdout.splitlines() == lines


@pytest.mark.parametrize("setting, expression, value", [
    ("LENGTH=7", "HALF", "3.5"), ("LENGTH = 1e-1f", "LENGTH", "0.1"), ("HALF=9", "LENGTH + HALF", "11.0"),
    ("COUNTS=4,5,6", "string(COUNTS)", "[4,5,6]"), ("COUNTS={}", "COUNTS.length", "0"),
    ("COUNTS=[0x10, -0x10, 3.0]", "string(COUNTS)", "[16,-16,3]"), ("TABLE={{},{4,5}}", "TABLE[1][1]", "5.0"),
    ("loud=True", "loud", "true"), ("title=a=b, c", "title", "a=b, c"), ("title=", "title.length()", "0"),
    ("big=9007199254740993", "big", "9007199254740993"), ("Plant.big=1", "big", "1"),
])
def test_set(setting, expression, value, xylem, plant):
    assert values(xylem, plant, "-n", 0, "--set", setting, expressions=[expression]) == [value]


@pytest.mark.parametrize("arguments, message", [
    ("--set LENGHT=1", "no parameter LENGHT; did you mean LENGTH?"),
    ("--set zzz=1", "`xylem params Plant.rgg` lists them"),
    ("--set LENGTH", "--set needs NAME=VALUE"),
    ("--set LENGTH=1,5", "write a decimal point"),
    ("--set LENGTH=1e99", "cannot be `1e99`"),
    ("--set COUNTS=1,2.5", "COUNTS is of type int[]"),
    ("--set COUNTS=3000000000", "COUNTS is of type int[]"),
    ("--set COUNTS={1,2", "COUNTS is of type int[]"),
    ("--set loud=1", "loud is of type boolean"),
    ("--steps gorw:2", "no method gorw to run; did you mean grow?"),
    ("--steps xyzzy", "there is grow, prune, draw"),
    ("--steps -1", "is no plan of steps"),
    ("--steps grow:", "is no plan of steps"),
    ("--steps 2.5", "is no plan of steps"),
    ("--steps 99999999999999999999", "is no plan of steps"),
    ("--steps", "--steps needs a value"),
    ("--stpes 3", "did you mean --steps?"),
    ("--stats=yes", "--stats takes no value"),
    ("--s 3", "run has no option --s"),
    ("-x", "run has no option -x"),
    ("--seed x", "--seed needs a whole number"),
    ("--threads 0", "--threads needs a whole number from 1"),
    ("Other.rgg", "`Other.rgg` is one argument too many"),
    ("-o plant.gbl", "gbl"),
    ("--eval count((*Bdu*))", "did you mean Bud?"),
])
def test_wrong_usage(arguments, message, xylem, plant):
    done = xylem("run", plant, *arguments.split(), status=2)
    assert message in done.stderr and not done.stdout


@pytest.mark.parametrize("plan, age, segments", [
    ("0", 0, 0), ("3", 3, 3), ("grow", 1, 1), ("grow:4,prune:2,grow", 5, 3),
    (" grow : 2 , prune:0 , 1", 3, 3),
])
def test_plans(plan, age, segments, xylem, plant):
    assert values(xylem, plant, "--steps", plan, expressions=["(* Bud *).age", "count((* F *))"]) == [
        str(age), str(segments)]


def test_without_a_plan_it_takes_five_steps_of_run_and_says_so(xylem, model):
    done = xylem("run", model('public void other() {} public void run() { print("x"); }'))
    assert done.stdout == "xxxxx" and "taking 5 steps of run" in done.stderr


def test_seeds(xylem, plant):
    def drawn(*arguments):
        return xylem("run", plant, "--steps", "draw", *arguments)
    assert drawn("--seed", 42).stdout == "0.7275637\n"  # java.util.Random(42).nextFloat()
    assert drawn().stdout == drawn("--seed", 1).stdout != drawn("--seed", -1).stdout
    chance = drawn("--seed", "random")
    assert drawn("--seed", chance.stderr.split()[1]).stdout == chance.stdout


def test_stats_count_matches_and_nodes_of_each_rule(xylem, model):
    done = xylem("run", model(DOUBLING), "--steps", 4, "--stats")
    rows = re.findall(r"(\d+) +(\d+) +[\d.]+  Model.rgg:(\d+)  (.*)", done.stderr)
    assert rows == [("1", "2", "3", "Axiom ==> A Slow;"), ("4", "8", "5", "Slow ==> F(1) Slow;"),
                    ("15", "30", "6", "A ==> A A;")]
    assert "22 nodes after 4 steps" in done.stderr and not done.stdout


def test_eval(xylem, plant):
    expressions = ["(* Bud *)", "1:2", "title + 1", "(* M *)", "location(first((* Bud *)))", "first((* M *))"]
    assert values(xylem, plant, "-n", 2, expressions=expressions) == [
        "Bud(2)", "1", "2", "fir1", "(0.0, 0.0, 2.0)", "null"]
    assert "division by zero" in xylem("run", plant, "-n", 0, "-e", "1 / count((* F *))", status=1).stderr


def test_several_outputs_and_one_for_each_step(xylem, plant, tmp_path):
    xylem("run", plant, "-n", 10, "-o", "w{step}.txt", "-o", "last.TXT", "--output=last.jsonl")
    assert sorted(path.name for path in tmp_path.glob("w*")) == [f"w{step:02}.txt" for step in range(11)]
    assert (tmp_path / "w01.txt").read_text() == "F(1) Bud(1)\n"
    assert (tmp_path / "w10.txt").read_text() == (tmp_path / "last.TXT").read_text()
    assert len((tmp_path / "last.jsonl").read_text().splitlines()) == 12


@pytest.mark.parametrize("path", ["missing/a.txt", "missing/a{step}.txt", "folder.txt", "Plant.rgg/a.glb"])
def test_an_unwritable_path_is_found_before_the_run(path, xylem, plant, tmp_path):
    (tmp_path / "folder.txt").mkdir()
    done = xylem("run", plant, "--steps", "draw", "-o", "good.txt", "-o", path, status=1)
    assert path.split("/")[0] in done.stderr and not done.stdout
    assert sorted(os.listdir(tmp_path)) == ["Plant.rgg", "folder.txt"]


def test_a_failed_run_keeps_the_old_output(xylem, model, tmp_path):
    (tmp_path / "a.txt").write_text("old")
    name = model("int n = 2;\nint share() { return 1 / --n; }\npublic void run() [\n  Axiom ::> share();\n]")
    done = xylem("run", name, "-n", 3, "-o", "a.txt", status=1)
    assert done.stderr.startswith("Model.rgg:2:24: error: division by zero")
    assert "called at Model.rgg:4" in done.stderr and "in step 2, of run" in done.stderr
    assert (tmp_path / "a.txt").read_text() == "old"


def start(tmp_path, *arguments, **streams):
    return subprocess.Popen([BUILD / "xylem", *arguments], cwd=tmp_path, **streams)


def test_a_full_disk_is_an_error(plant, tmp_path):
    with open("/dev/full", "w") as full:
        process = start(tmp_path, "run", plant, "-n", "draw", stdout=full, stderr=subprocess.PIPE, text=True)
    assert "No space left on device" in process.communicate(timeout=60)[1] and process.returncode == 1


def test_a_closed_pipe_ends_the_run_quietly(model, tmp_path):
    name = model('public void run() { while (true) println("more"); }')
    with start(tmp_path, "run", name, "-n", "1", stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"more\n"
        process.stdout.close()
        assert (process.wait(timeout=60), process.stderr.read()) == (1, b"")


SLOW_STEP = ("public void run() { long end = System.currentTimeMillis() + 150;"
             " while (System.currentTimeMillis() < end) {} }")


def shown_on_terminal(folder, *arguments):
    ours, theirs = pty.openpty()
    assert start(folder, *arguments, stderr=theirs).wait(timeout=60) == 0
    os.write(theirs, b"end")
    shown = b""
    while not shown.endswith(b"end"):
        shown += os.read(ours, 4096)
    os.close(ours)
    os.close(theirs)
    return shown


def test_a_trace_has_no_progress_bar_in_its_way(model, tmp_path):
    assert shown_on_terminal(tmp_path, "run", model(SLOW_STEP), "-n", "5", "--trace") == b"end"


def test_a_long_run_shows_progress_on_a_terminal_only(xylem, model, tmp_path):
    name = model(SLOW_STEP)
    shown = shown_on_terminal(tmp_path, "run", name, "-n", "5")
    assert b"[########################] 5/5  2 nodes" in shown and shown.endswith(b"\r\033[Kend")
    assert xylem("run", name, "-n", 5).stderr == ""


@pytest.mark.parametrize("option, limit", [("--max-nodes", 10000), ("--max-memory", 16)])
def test_runaway_growth_names_the_rule(option, limit, xylem, model):
    message = xylem("run", model(DOUBLING), "-n", 40, option, limit, status=1).stderr
    assert message.startswith("Model.rgg:6:5: error: ")
    assert option in message and "this rule has grown most" in message


@pytest.mark.parametrize("text, message", [
    ("int f(int n) { return f(n + 1) + 1; }\npublic void run() { f(0); }", "again and again"),
    ("int* f(int n) { yield f(n + 1); }\npublic void run() { count(f(0)); }", "again and again"),
    ("module A { Node n = new A(); }\npublic void run() { new A(); }", "Model.rgg:1:"),
    ('public void run() { String s = "x"; while (true) s += s; }', "--max-memory"),
    ("public void run() [ Axiom ==> while (true) (F); ]", "--max-"),
    ("module A; public void run() { [ Axiom ==> A; ] for (applyUntilFinished()) [ A ==> A A; ] }", "--max-"),
])
def test_endless_work_is_stopped(text, message, xylem, model):
    done = xylem("run", model(text), "-n", 1, "--max-memory", 32, status=1)
    assert message in done.stderr and len(done.stderr.splitlines()) < 20


@pytest.mark.parametrize("encoding, line_end", [
    ("utf-8", "\r\n"), ("utf-8", "\r"), ("utf-8-sig", "\n"), ("latin-1", "\r\n"), ("utf-16", "\r\n"),
])
def test_sources_as_editors_save_them(encoding, line_end, xylem, tmp_path):
    text = '// Länge\npublic void run() {\n    println("Größe"); // é\n    println(1 / "".length());\n}\n'
    (tmp_path / "Saved.rgg").write_bytes(text.replace("\n", line_end).encode(encoding))
    done = xylem("run", "Saved.rgg", "-n", 1, status=1)
    assert done.stdout == "Größe\n" and done.stderr.startswith("Saved.rgg:4:15: error: division by zero")


def test_help_and_version(xylem):
    assert re.fullmatch(r"xylem \d+\.\d+\.\d+\n", xylem("--version").stdout)
    overview = xylem("--help").stdout
    assert xylem(status=2).stderr == overview == xylem("help").stdout
    commands = re.findall(r"^  ([a-z]+)  ", overview, re.MULTILINE)
    assert {"run", "check", "params"} <= set(commands)
    for command in commands:
        text = xylem(command, "--help").stdout
        assert text.startswith(f"usage: xylem {command} ") and text == xylem("help", command).stdout


@pytest.mark.parametrize("arguments, status, message", [
    ("rnu", 2, "did you mean run?"), ("Plant.rgg", 2, "`xylem run Plant.rgg`"), ("run", 2, "xylem run MODEL"),
    ("run Missing.rgg", 1, "Missing.rgg"), ("params Missing.rgg", 1, "Missing.rgg"),
    ("check Missing.rgg", 1, "Missing.rgg"),
])
def test_wrong_commands(arguments, status, message, xylem):
    assert message in xylem(*arguments.split(), status=status).stderr


# Recursion along these graphs would overflow the stack, and a scan of the siblings would not end in time.
@pytest.mark.parametrize("word, size", [("A(i)", 1000000), ("[A(i)]", 100000)])
def test_a_long_axis_and_a_wide_whorl(word, size, xylem, model, tmp_path):
    name = model(f"""
        module A(int i);
        module B(int i);
        protected void init() [ Axiom ==> F(1) for (int i : 1:{size}) ({word}); ]
        public void run() {{
            [ A(i), (i % 2 == 0) ==> ; A(i) ==> B(i); ]
            derive();
            [ B(i), (i % 4 == 1) ==> ; b:B ==> b M(1); ]
            derive();
            println(count((* ^ (-->)+ B *)) + " " + count((* F -descendants-> M *)));
            println(count((* M -ancestor-> B *)) + " " + sum(location((* M *)).z > 0 ? 1 : 0));
        }}
        public void fell() [ F ==>> ; ]""")
    done = xylem("run", name, "-n", "run,fell", "-o", "{step}.txt", "-e", "count((* Node *))")
    assert done.stdout.split() == [str(size // 4)] * 4 + ["1"]
    assert (tmp_path / "0.txt").read_text().count("A") == size
    assert (tmp_path / "1.txt").read_text().count("M") == size // 4
