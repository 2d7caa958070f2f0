"""Designs and outputs of `xylem sweep`, and --params."""
import csv
import hashlib
import itertools
import json
import math
import random
import shlex
import statistics
from decimal import Decimal
from xml.etree import ElementTree

import numpy
import pytest
from PIL import Image

MODEL = r"""
const float size = 1;  // m
const double rate = 2;
const double twice = 2 * rate;
const int count = 3;
const long big = 0;
const boolean leafy = false;
const String label = "a # \"b\"";
const int[] angles = {1, 2};
String unset;
module Bud;
protected void init() [ Axiom ==> Bud; ]
public void run() [ Bud ==> F(size * random(1, 2), 0.2) Bud; ]
"""
HEIGHT = "sum((* F *).length)"


def read(path):
    with open(path, newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def sweep(xylem, model, tmp_path):
    def call(*arguments, status=0):
        done = xylem("sweep", model(MODEL), "--steps", 3, "-o", "out.csv",
                     "--restart", *arguments, status=status)
        return done.stderr if status else read(tmp_path / "out.csv")
    return call


def column(rows, name):
    return [row[name] for row in rows]


def test_a_grid_crosses_its_factors_and_each_row_can_be_reproduced(sweep, xylem):
    rows = sweep("--vary", "size=1:2:0.5", "--vary", "count=4,5", "--replicates", 3, "--seed", 9,
                 "--measure", f"height={HEIGHT}", "--measure", "n=count")
    assert list(rows[0]) == ["run", "seed", "status", "size", "count", "height", "n"]
    seeds = column(rows[:3], "seed")
    assert seeds[0] == "9" and len(set(seeds)) == 3
    assert [(row["size"], row["count"], row["seed"]) for row in rows] == list(
        itertools.product(["1", "1.5", "2"], "45", seeds))
    assert column(rows, "run") == [str(n) for n in range(1, 19)]
    assert column(rows, "n") == column(rows, "count")
    for row in rows[::4]:
        done = xylem("run", "Model.rgg", "--steps", 3, "--seed", row["seed"], "--set", f"size={row['size']}",
                     "--eval", HEIGHT)
        assert (row["status"], row["height"]) == ("ok", done.stdout.strip())


def test_replicates_draw_independent_numbers_from_the_first_on(sweep):
    rows = sweep("--steps", 1, "--replicates", 400, "--measure", f"first={HEIGHT}")
    draws = numpy.array(column(rows, "first"), float)
    assert len(set(column(rows, "seed"))) == 400
    assert numpy.histogram(draws, 4, (1, 2))[0].min() > 70
    assert abs(numpy.corrcoef(draws[1:], draws[:-1])[0, 1]) < 0.15


def test_grids_count_in_decimals(sweep):
    chance = random.Random(1)
    for _ in range(12):
        unit = Decimal(10) ** chance.randint(-9, 2)
        first, step = chance.randint(-300, 300) * unit, chance.choice([1, 3, 7, -11, 25]) * unit
        count = chance.randint(1, 40)
        last = first + step * (count - 1) + chance.choice([0, 0, step / 2])
        rows = sweep("--vary", f"rate={first}:{last}:{step}")
        assert [Decimal(value) for value in column(rows, "rate")] == [first + i * step for i in range(count)]


def test_lists_hold_values_of_any_type(sweep):
    rows = sweep("--vary", 'label=plain,"a,b",=1+1', "--vary", "angles={1,2}, {3,4,5}",
                 "--vary", "leafy=true",
                 "--measure", "text=label", "--measure", "n=angles.length", "--measure", "is=leafy")
    assert [(row["text"], row["n"], row["is"]) for row in rows] == list(
        itertools.product(["plain", "a,b", "'=1+1"], "23", ["true"]))
    assert rows[-1]["label"] == "'=1+1"


def test_a_latin_hypercube_has_one_value_in_each_stratum(sweep):
    arguments = "--vary size=1:3 --vary leafy=true,false --vary rate=-5:5 --vary count=1:10".split()
    rows = sweep(*arguments, "--latin", 50, "--measure", "twice")
    assert column(rows, "leafy") == ["true", "false"] * 50
    sizes, rates = (numpy.array(column(rows[::2], name), float) for name in ("size", "rate"))
    assert sorted((sizes - 1) // 0.04) == sorted((rates + 5) // 0.2) == list(range(50))
    assert abs(numpy.corrcoef(sizes, rates)[0, 1]) < 0.4
    assert sorted(map(int, column(rows[::2], "count"))) == sorted([*range(1, 11)] * 5)
    assert list(map(float, column(rows[::2], "twice"))) == list(2 * rates)
    assert column(sweep(*arguments, "--latin", 50, "--seed", 2), "size") != column(rows, "size")


@pytest.mark.parametrize("table", [
    b"size,count,leafy,label\n1.5,4,true,Buche\n0.25,1000,false,L\xc3\xa4rche\n",
    b"\xef\xbb\xbfSize;COUNT;leafy;label\r\n1,5;4;TRUE;Buche\r\n;;;\r\n\r\n"
    b"0,25;1.000;FALSE;L\xc3\xa4rche\r\n",
    b"My design\n\nsize\tcount\tleafy\tlabel\n1.50\t4.0\ttrue\tBuche\n2.5e-1\t1e+03\tfalse\tL\xe4rche",
    b'"","size","count","leafy","label"\n"1",1.5,4,TRUE,"Buche"\n"2",0.25,1000,FALSE,"L\xc3\xa4rche"\n',
], ids=["clean", "spreadsheet", "titled", "r"])
def test_tables_as_they_are_saved(sweep, tmp_path, table):
    (tmp_path / "table.csv").write_bytes(table)
    rows = sweep("--table", "table.csv", "--measure", 'all=size + " " + count + " " + leafy + " " + label')
    assert [list(row.values())[3:] for row in rows] == [
        ["1.5", "4", "true", "Buche", "1.5 4 true Buche"],
        ["0.25", "1000", "false", "Lärche", "0.25 1000 false Lärche"]]


def test_a_table_can_give_seeds_and_be_crossed(sweep, tmp_path):
    (tmp_path / "table.csv").write_text("seed,big\n5,9007199254740993\n-6,1\n")
    rows = sweep("--table", "table.csv", "--vary", "count=1,2", "--measure", "is=big")
    assert [(row["seed"], row["is"], row["count"]) for row in rows] == [
        ("5", "9007199254740993", "1"), ("5", "9007199254740993", "2"), ("-6", "1", "1"), ("-6", "1", "2")]


@pytest.mark.parametrize("arguments, table, message", [
    ("--vary sise=1,2", "", "did you mean size?"),
    ("--vary size", "", "write NAME=VALUES"),
    ("--vary size=1:2", "", "a range needs a step"),
    ("--vary size=2:1:0.5", "", "steps of 0.5 do not lead from 2 to 1"),
    ("--vary size=1:2:0", "", "steps of 0 do not lead"),
    ("--vary size=0,5:2:0,5", "", "with decimal points"),
    ("--vary size=1,,2", "", "a value is missing"),
    ("--vary count=1:3:0.5", "", "count is of type int, which cannot be `1.5`"),
    ("--vary size=1,2 --vary size=3", "", "size is varied twice"),
    ("--vary size=1,2 --set size=3", "", "size is both set and varied"),
    ("--vary size=0:1:1e-9", "", "more than the limit of 100000000 runs"),
    ("--vary size=1,2 --latin 5", "", "--latin needs a range"),
    ("--measure n=count((*Bad*))", "", "Bad"),
    ("--measure seed=1", "", "have a column seed already"),
    ("--steps grow:2", "", "no method grow"),
    ("--seed random", "", "give --seed a number"),
    ("-o plant.glb", "", "put {run} in the name"),
    ("-o plant{run}.xyz", "", "names no format"),
    ("-o chart.svg", "", "needs both"),
    ("-o sheet.png --size 8000x8000 --replicates 4", "", "--size is that of one plant"),
    ("--summary out.csv", "", "a file of its own"),
    ("--time-limit 1,5", "", "--time-limit needs seconds"),
    ("--sbatch=--time=1", "", "need --slurm"),
    ("--slurm --sbatch time", "", "--sbatch needs options"),
    ("--table t.csv --summary t.csv", "size\n1\n", "t.csv is an input"),
    ("--table t.csv", "size,colour\n1,2\n", "t.csv:1: no parameter colour"),
    ("--table t.csv", "size,count\n1,2\n\n2,\n", 't.csv:4: column "count" is empty'),
    ("--table t.csv", "size,count\n1,2\n2,2.5\n", "t.csv:3: count is of type int"),
    ("--table t.csv", "size;count\n1,234;2\n", "could be 1234 or 1.234"),
    ("--table t.csv", "size;angles\n1;2,5\n", "could be a decimal one"),
    ("--table t.csv", "size,count\n", "no rows"),
    ("--params t.csv", "size,count\n1,2\n3,4\n", "a header and one row, not 2"),
    ("--params t.csv", "size = 1\n\nrate = 1,5\n", "t.csv:3: rate is of type double"),
    ("--params t.csv", "# nothing\n", "t.csv has no values"),
    ("--params t.csv", "size = 1\nrate 2\n", "t.csv:2: `rate 2` is not NAME = VALUE"),
])
def test_mistakes_are_found_before_the_first_run(sweep, tmp_path, arguments, table, message):
    (tmp_path / "t.csv").write_text(table)
    told = sweep(*arguments.split(), status=2)
    assert message in told and told.count("error:") == 1
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Model.rgg", "t.csv"]


def test_params_reads_what_params_prints(xylem, model, tmp_path):
    changed = xylem("params", model(MODEL), "--set", "rate=0.1", "--set", "angles=7,8,9", "--set",
                    'label="x // \\" #\ny"').stdout
    (tmp_path / "saved.txt").write_bytes(b"\xef\xbb\xbf# mine\r\n" + changed.replace("\n", "\r\n").encode())
    assert xylem("params", "Model.rgg", "--params", "saved.txt").stdout == changed
    (tmp_path / "row.csv").write_text("rate;label\n0,75;007\n")
    done = xylem("run", "Model.rgg", "--set", "count=8", "--params", "saved.txt", "--params", "row.csv",
                 "--eval", 'rate + " " + label + " " + count + " " + angles[2] + " " + (unset == null)')
    assert done.stdout == "0.75 007 8 9 true\n"


def test_a_varied_value_goes_before_a_saved_one(sweep, tmp_path):
    (tmp_path / "saved.txt").write_text("rate = 5;\ncount = 7 // buds\n")
    rows = sweep("--params", "saved.txt", "--vary", "rate=1,2", "--measure", "x=rate * count")
    assert column(rows, "x") == ["7.0", "14.0"]


def test_any_number_of_threads_gives_the_same_bytes(sweep, tmp_path):
    found = set()
    for threads in 1, 2, 7:
        sweep("--vary", "size=1:40:1", "--replicates", 5, "--per-step", "--measure", HEIGHT,
              "--threads", threads,
              "--summary", "summary.csv", "-o", "chart.svg")
        found.add(tuple((tmp_path / name).read_bytes()
                        for name in ("out.csv", "summary.csv", "chart.svg", "out.record.json")))
    assert len(found) == 1


@pytest.mark.parametrize("keys", [["size"], ["size", "step"]])
def test_the_summary_has_mean_and_deviation(sweep, tmp_path, keys):
    rows = sweep("--vary", "size=1,10", "--replicates", 6, "--measure", f"h={HEIGHT}",
                 "--summary", "summary.csv",
                 *["--per-step"] * ("step" in keys))
    summary = read(tmp_path / "summary.csv")
    assert [line.get("step") for line in summary] == (list("01230123") if "step" in keys else [None] * 2)
    for line in summary:
        heights = [float(row["h"]) for row in rows if all(row[key] == line[key] for key in keys)]
        assert (line["runs"], line["failed"], len(heights)) == ("6", "0", 6)
        assert float(line["h_mean"]) == pytest.approx(statistics.mean(heights))
        assert float(line["h_sd"]) == pytest.approx(statistics.stdev(heights), rel=1e-5)


def test_the_record_repeats_the_sweep(sweep, xylem, tmp_path):
    sweep("--vary", "label=it's,$HOME", "--measure", f"h={HEIGHT}")
    record = json.loads((tmp_path / "out.record.json").read_text())
    results = (tmp_path / "out.csv").read_bytes()
    assert record["model_sha256"] == hashlib.sha256(MODEL.encode()).hexdigest()
    assert record["version"] in xylem("--version").stdout and (record["runs"], record["failed"]) == (2, 0)
    (tmp_path / "out.csv").unlink()
    xylem(*shlex.split(record["command"])[1:], "--restart")
    assert (tmp_path / "out.csv").read_bytes() == results


def test_each_run_has_its_exports(sweep, xylem, tmp_path):
    sweep("--vary", "size=1:10:1", "-o", "plant{run}.txt", "-o", "frame{run}-{step}.obj")
    xylem("run", "Model.rgg", "--steps", 3, "--set", "size=7", "-o", "alone.txt")
    assert (tmp_path / "plant07.txt").read_text() == (tmp_path / "alone.txt").read_text()
    assert len(list(tmp_path.glob("plant*.txt"))) == 10
    assert len(list(tmp_path.glob("frame??-[0-3].obj"))) == 40


@pytest.mark.parametrize("design", ["size=1,3,2", "size=1:3 --latin 30"])
def test_each_measure_is_charted_against_each_parameter(sweep, tmp_path, design):
    sweep("--vary", *design.split(), "--vary", "label=<b>,&", "--replicates", 2,
          "--measure", f"height={HEIGHT}",
          "--measure", "a<b=count", "-o", "chart.svg")
    drawing = ElementTree.parse(tmp_path / "chart.svg")
    panels = [set(panel.itertext()) for panel in drawing.iterfind("{*}g/{*}svg")]
    wanted = [{"height", "size"}, {"height", "label", "<b>", "&"}, {"a<b", "size"}, {"a<b", "label"}]
    assert len(panels) == 4 and all(texts <= panel for texts, panel in zip(wanted, panels))


def test_the_contact_sheet_has_one_scale(xylem, model, tmp_path):
    name = model("const float size = 1; protected void init() [ Axiom ==> P(12) F(size, 0.3); ]")
    xylem("sweep", name, "--vary", "size=2,4,8", "-o", "out.csv", "-o", "sheet.png", "--size", "60x160",
          "--camera", "0,0", "--samples", 2)
    pixels = numpy.asarray(Image.open(tmp_path / "sheet.png").convert("RGB"), int)
    red = pixels[..., 0] > 2 * pixels[..., 1] + 10
    heights = [tile.any(axis=1).sum() for tile in numpy.array_split(red, 3, axis=1)]
    assert heights[2] > 100
    assert math.isclose(heights[2] / heights[1], 2, rel_tol=0.1)
    assert math.isclose(heights[1] / heights[0], 2, rel_tol=0.1)
