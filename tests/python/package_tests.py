"""The Python package. test_embedding.py runs these in a process that has it installed."""
import ctypes
import gc
import io
import json
import math
import os
import signal
import subprocess
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy
import pytest
import xylem
from PIL import Image
from xylem import _library

TEXT = """
const double size = 1;  // m
const double twice = 2 * size;
const long big = 0;
const boolean leafy = false;
const String label = "";
const float[] shares = {1};
module Bud;
module Unit(super.length, int age, boolean old, double end) extends F(length, 0.5);
protected void init() [ Axiom ==> Bud; ]
public void run() [ Bud ==> Unit(size * random(1, 2), 7, true, 0.1) [RU(40) Bud] RL(20) Bud; ]
public void crash() { int zero = 0; println(1 / zero); }
public void hang() { println("hanging"); while (true) {} }
public void box() [ Bud ==> Box(2, 3, 4).(setShader(new RGBAShader(1, 0, 0))); ]
"""


@pytest.fixture
def model():
    return xylem.Model("Tree.rgg", TEXT)


def test_the_structs_are_those_of_the_header(tmp_path):
    lines = ["#include <stddef.h>", "#include <xylem.h>"]
    for name, struct in vars(_library).items():
        if name.startswith("Xylem"):
            lines.append(f'_Static_assert(sizeof({name}) == {ctypes.sizeof(struct)}, "");')
            lines += [f'_Static_assert(offsetof({name}, {field}) == {getattr(struct, field).offset}, "");'
                      for field, _ in struct._fields_]
    subprocess.run("cc $(pkg-config --cflags xylem) -fsyntax-only -xc -", shell=True, check=True,
                   input="\n".join(lines), text=True)


def test_parameters_go_both_ways(model):
    assert model.parameters[0] == xylem.Parameter("size", "double", "m")
    assert model.methods[:2] == ["run", "crash"]
    values = {"size": 0.1, "big": 2**62 + 1, "leafy": True, "label": 'ä {"\\}\n', "shares": [0.5, math.inf]}
    tree = model.simulation(values)
    assert {name: tree[name] for name in values} == values and tree["twice"] == 0.2
    tree["shares"], tree["big"] = numpy.arange(3), numpy.int64(4)
    assert (tree["shares"], tree["big"]) == ([0, 1, 2], 4)


def test_expressions_give_python_values(model):
    tree = model.simulation().run(2).step()
    found = map(tree.evaluate, ["count((* Unit *))", "size", "!leafy", '"12"', "(* Sphere *)"])
    assert list(map(repr, found)) == ["7", "1.0", "True", "'12'", "None"]
    assert tree.values("(* Bud *)") == ["Bud"] * 8 and tree.steps == 3
    assert math.isnan(tree.evaluate("0.0 / 0"))


def test_nodes_agree_with_the_command(model, tmp_path):
    (tmp_path / "Tree.rgg").write_text(TEXT)
    subprocess.run("xylem run Tree.rgg --steps 5 --seed 3 -o tree.jsonl".split(), cwd=tmp_path, check=True)
    nodes = [json.loads(line) for line in (tmp_path / "tree.jsonl").read_text().splitlines()]
    units = {node["id"]: node for node in nodes if node["type"] == "Unit"}
    parents = {child: node["id"] for node in nodes for ends in node["edges"].values() for child in ends}
    tree = model.simulation(seed=3).run(5)
    arrays = tree.nodes("Unit")
    assert list(arrays["id"]) == list(units) and list(arrays["parent"]) == [parents[id] for id in units]
    for name in "position", "head":
        assert numpy.allclose(arrays[name], [unit[name] for unit in units.values()])
    assert numpy.allclose(arrays["length"], [unit["fields"]["length"] for unit in units.values()])
    assert numpy.allclose(arrays["end"], arrays["position"] + arrays["head"] * arrays["length"][:, None])
    assert [repr(arrays[name][30].item()) for name in ("age", "old", "field.end")] == ["7", "True", "0.1"]
    assert len(tree.nodes()["id"]) == len(nodes) == tree.node_count and len(tree.nodes("F")["id"]) == 31
    assert tree.nodes("Sphere")["position"].shape == (0, 3)


def test_a_mesh_encloses_its_shapes(model):
    assert model.simulation().mesh()["triangles"].shape == (0, 3)
    tree = model.simulation().step("box")
    mesh = tree.mesh()
    corners = mesh["vertices"][mesh["triangles"]]
    assert numpy.linalg.det(corners).sum() / 6 == pytest.approx(24)
    assert (((mesh["vertices"] - [0, 0, 1]) * mesh["normals"]).sum(axis=1) > 0).all()
    assert (mesh["colors"] == [1, 0, 0]).all() and set(mesh["node"]) == set(tree.nodes("Box")["id"])


def test_a_picture_is_that_of_an_export(model, tmp_path):
    tree = model.simulation().run(3)
    options = {"size": (40, 30), "camera": (10, 20), "samples": 2, "color_by": "length"}
    picture = tree.picture(**options)
    tree.export(tmp_path / "tree.png", **options)
    assert picture._repr_png_() == (tmp_path / "tree.png").read_bytes()
    assert (numpy.asarray(Image.open(tmp_path / "tree.png").convert("RGBA")) == picture.pixels).all()


def test_errors_are_exceptions(model):
    with pytest.raises(xylem.ModelError, match="Bad.rgg:2") as caught:
        xylem.Model("Bad.rgg", "int a;\nint b = c;")
    assert (caught.value.path, caught.value.line, caught.value.column) == ("Bad.rgg", 2, 9)
    with pytest.raises(xylem.ModelError, match="Missing.rgg"):
        xylem.Model("Missing.rgg")
    tree = model.simulation().run(2)
    for mistake in (lambda: tree["sise"], lambda: tree.__setitem__("big", 0.5), lambda: tree.run("grow"),
                    lambda: tree.evaluate("1 +"), lambda: tree.evaluate("(* Bud *)"),
                    lambda: tree.nodes("Unti"), lambda: tree.mesh(sides=1),
                    lambda: tree.picture(size=(0, 9)), lambda: tree.export("a.xyz")):
        with pytest.raises(xylem.UsageError):
            mistake()
    with pytest.raises(xylem.ModelError, match="by zero") as caught, tree:
        tree.run(1).step("crash")
    assert caught.value.line == 12
    with pytest.raises(xylem.UsageError, match="closed"):
        tree.run(1)


def test_a_simulation_keeps_its_model():
    tree = xylem.Model("Tree.rgg", TEXT).simulation()
    gc.collect()
    assert tree.run(2).evaluate("count((* Bud *))") == 4


class Alarm(io.StringIO):
    """An output that acts as soon as the model prints."""

    def __init__(self, action):
        super().__init__()
        self.write = lambda text: "hanging" in text and action()


def test_threads_run_at_the_same_time_and_can_be_cancelled(model):
    hangs = threading.Event()
    tree = model.simulation(output=Alarm(hangs.set))

    def grow(seed):
        return model.simulation(seed=seed).run(6).evaluate("sum((* Unit *).length)")

    with ThreadPoolExecutor(4) as threads:
        alone = list(map(grow, range(20)))
        hanging = threads.submit(tree.step, "hang")
        try:
            assert hangs.wait(60)
            assert list(threads.map(grow, range(20))) == alone
            with pytest.raises(xylem.UsageError, match="busy"):
                tree.close()
        finally:
            tree.cancel()
    assert isinstance(hanging.exception(), xylem.Cancelled)


def test_ctrl_c_ends_a_run(model):
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        model.simulation(output=Alarm(lambda: os.kill(os.getpid(), signal.SIGINT))).step("hang")
