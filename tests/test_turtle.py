"""The turtle's frames, state and colours, against worked examples and a turtle written with matrices."""
import random

import numpy as np
import pytest
from pytest import approx
from turtle_files import read_nodes, read_surfaces

YELLOW = "FFFF55"
STRAIGHT = ((0, 0, 1), (1, 0, 0))

# The word; the position, head and left at its end; its segments' lengths and diameters; its colours.
EXAMPLES = [
    ("F0", (0, 0, 100), *STRAIGHT, [100, 0.1], [YELLOW]),
    ("RU(30) F(2)", (1, 0, 1.732051), (0.5, 0, 0.866025), (0.866025, 0, -0.5), [2, 0.1], [YELLOW]),
    ("RL(30) F(2)", (0, -1, 1.732051), (0, -0.5, 0.866025), (1, 0, 0), [2, 0.1], [YELLOW]),
    ("RH(90) RU(45) F(1) RL(-60) F(1)", (-0.866025, 1.06066, 1.06066), (-0.866025, 0.353553, 0.353553),
     (0, 0.707107, -0.707107), [1, 0.1, 1, 0.1], [YELLOW]),
    ("L(10) D(1) Ll(3) DlAdd(2) DlAdd(0.5) F0 F0", (0, 0, 13), *STRAIGHT, [3, 1.5, 10, 1], [YELLOW]),
    ("L(10) Ll(4) M0 FMul(0.5) FAdd(1)", (0, 0, 23), *STRAIGHT, [2, 0.1, 11, 0.1], [YELLOW]),
    ("L(10) F(4) MRel(0.25)", (0, 0, -3.5), *STRAIGHT, [4, 0.1], [YELLOW]),
    ("L(8) [ LMul(0.5) P(4) RU(90) F0 ] Pl(1) F0 F0", (0, 0, 16), *STRAIGHT, [4, 0.1, 8, 0.1, 8, 0.1],
     ["AA0000", "0000AA", YELLOW]),
    ("P(0x336699) F(1) F(1,0.5,0x336699) P(20) F(1) P(20.0) F(1)", (0, 0, 4), *STRAIGHT,
     [1, 0.1, 1, 0.5, 1, 0.1, 1, 0.1], ["336699", "5555FF", "000014", "AA0000"]),
    ("Sphere(1) F(1) Box(2,3,4) P(2) Sphere(1)", (0, 0, 3),
     *STRAIGHT, [1, 0.1], ["808080", YELLOW, "00AA00"]),
    ("RL(50) RH(15) RU(45) AdjustLU F(1)", (0.683013, -0.424037, 0.594715), (0.683013, -0.424037, 0.594715),
     (0.527451, 0.849586, 0), [1, 0.1], [YELLOW]),
    ("RU(60) RV(0.5) F(1)", (1, 0, 0), (1, 0, 0), (0, 0, -1), [1, 0.1], [YELLOW]),
    ("V(0.2) Vl(1) RU(90) RV0 F(1) RV0 F(1)", (1.321903, 0, -1.495793), (0.614796, 0, -0.788686),
     (-0.788686, 0, -0.614796), [1, 0.1, 1, 0.1], [YELLOW]),
    ("RV(0.9) F(1) RG F(3)", (0, 0, -2), (0, 0, -1), (1, 0, 0), [1, 0.1, 3, 0.1], [YELLOW]),
    ("RD(new Vector3d(2,0,0),0.25) F(1)", (0.479426, 0, 0.877583), (0.479426, 0, 0.877583),
     (0.877583, 0, -0.479426), [1, 0.1], [YELLOW]),
    ("RU(30) RO(new Vector3d(0,0,1),0.5) F(1)", (0.817243, 0, 0.576293), (0.817243, 0, 0.576293),
     (0.576293, 0, -0.817243), [1, 0.1], [YELLOW]),
    ("M(1) RP(new Point3d(0,4,4),0.5) F(1)", (0, 0.389418, 1.921061), (0, 0.389418, 0.921061), (1, 0, 0),
     [1, 0.1], [YELLOW]),
    ("Rotate(90,45,30) Translate(1,2,3) Scale(2) F(1)", (3.4408, -3.630268, 2.232051),
     (1.414214, -1.414214, 0),
     (1.224745, 1.224745, 1), [1, 0.1], [YELLOW]),
    ("RU(20) HDir(90) F(1)", (1, 0, 0), (1, 0, 0), (0, 0, -1), [1, 0.1], [YELLOW]),
    ("HDir(90) Plus(30) Minus(30) F(1)", (0, -1, 0), (0, -1, 0), (1, 0, 0), [1, 0.1], [YELLOW]),
    ("L(3) D(2) P(1) L0 D0 P0 F0", (0, 0, 100), *STRAIGHT, [100, 0.1], [YELLOW]),
    ("P(RED) F(1) Pl(BLUE) F(1) F(1).(setColor(0x123456)) Sphere", (0, 0, 3), *STRAIGHT, [1, 0.1] * 3,
     ["FF0000", "0000FF", "123456"]),
    ("Sphere.(setShader(RED)) F(1) P(2.0) Sphere", (0, 0, 1), *STRAIGHT, [1, 0.1], ["FF0000", YELLOW]),
    ("Line(1, 0, 0, true) Line(0, 5, 0) F(1)", (1, 0, 1), *STRAIGHT, [1, 0.1], ["000000", YELLOW]),
]


@pytest.mark.parametrize("word, position, head, left, segments, colors", EXAMPLES,
                         ids=[e[0] for e in EXAMPLES])
def test_worked_example(xylem, model, tmp_path, word, position, head, left, segments, colors):
    source = model(f"module End; protected void init() [ Axiom ==> {word} End; ]")
    xylem("run", source, "--steps", 0, "-o", "graph.jsonl", "-o", "scene.obj")
    nodes = read_nodes(tmp_path / "graph.jsonl")
    end, = (node for node in nodes if node["type"] == "End")
    assert end["position"] + end["head"] + end["left"] == approx([*position, *head, *left], abs=1e-6)
    assert [size for node in nodes for size in node.get("segment", {}).values()] == approx(segments)
    assert list(read_surfaces(tmp_path / "scene.obj")) == colors


def rotation(axis, degrees):
    matrix, (a, b) = np.eye(4), [(1, 2), (2, 0), (0, 1)][axis]
    matrix[a, a] = matrix[b, b] = np.cos(np.radians(degrees))
    matrix[b, a] = np.sin(np.radians(degrees))
    matrix[a, b] = -matrix[b, a]
    return matrix


def translation(*by):
    matrix = np.eye(4)
    matrix[:3, 3] = by
    return matrix


def random_word(chance, probes, frame, length, order, size):
    """Appends what each Probe should find to `probes`."""
    word, local = [], length
    for _ in range(size):
        x, name = chance.choice([0.5, 0.75, 1, 1.25, 2]), chance.choice("RRRFF0MTSLl[PP")
        if name == "R":
            axis, degrees = chance.randrange(3), chance.randrange(-180, 180)
            word.append(f"R{'LUH'[axis]}({degrees})")
            frame = frame @ rotation(axis, degrees)
        elif name in "F0M":
            advance = {"F": x, "0": local, "M": length * (x - 1)}[name]
            word.append({"F": f"F({x})", "0": "F0", "M": f"MRel({x})"}[name])
            frame, local = frame @ translation(0, 0, advance), local if name == "M" else length
        elif name == "T":
            word.append(f"Translate({x}, 1, -2)")
            frame = frame @ translation(x, 1, -2)
        elif name == "S":
            word.append(f"Scale({x}, 1, 1)")
            frame = frame @ np.diag([x, 1, 1, 1])
        elif name == "L":
            word.append(f"LAdd({x})")
            length = local = length + x
        elif name == "l":
            word.append(f"LlMul({x})")
            local = length * x
        elif name == "[":
            branch = random_word(chance, probes, frame, length, order + 1, size // 5)
            word.append(f"[ Ll({length}) {branch} ]")
        else:
            word.append(f"Probe({len(probes)})")
            probes.append([*frame[:3, 3], *frame[:3, 2], length, order])
    return " ".join(word)


@pytest.mark.parametrize("seed", range(6))
def test_queries_and_export_agree_with_matrices(xylem, model, tmp_path, seed):
    probes = []
    word = random_word(random.Random(seed), probes, np.eye(4), 100, 0, 120)
    source = model(f"""module Probe(int n); protected void init() [ Axiom ==> {word}; ]
        public void run() [ p:Probe(n) ::> {{ Point3d l = location(p); Vector3d h = direction(p);
            println(n + " " + l.x + " " + l.y + " " + l.z + " " + h.x + " " + h.y + " " + h.z
                + " " + length(p) + " " + order(p)); }} ]""")
    printed = xylem("run", source, "--steps", 1, "-o", "graph.jsonl").stdout
    asked = sorted([float(number) for number in line.split()] for line in printed.splitlines())
    assert np.array(asked)[:, 1:] == approx(np.array(probes), rel=1e-9, abs=1e-7)
    written = sorted([node["fields"]["n"], *node["position"], *node["head"]]
                     for node in read_nodes(tmp_path / "graph.jsonl") if node["type"] == "Probe")
    assert written == [row[:7] for row in asked]


RESTLESS = """
module Bud(int age);
module Lamp;
TMatrix4d matrix = new TMatrix4d();
void report(Node n) {
    println(location(n) + " " + enddirection(n) + " " + length(n) + " " + diameter(n)
        + " " + generativeDistance(n)
        + " " + relPosition(n) + " " + color(n) + " " + distance(n, first((* Lamp *))));
}
protected void init() [
    Axiom ==> [ Translate(3, 4, 50) Lamp ] [ Null.(setTransform(matrix)) F(1) Bud(5) ] L(2) Bud(0);
]
public void run() [
    b:Bud(age) ==> { report(b); } LMul(random(0.8, 1.1)) f:F0 { report(f); }
        if (probability(0.4)) ( [ MRel(0.5) RL(random(20, 70)) P(irandom(0, 15)) DAdd(1) Bud(age + 1) ] )
        if (probability(0.3)) ( RN(first((* Lamp *)), 0.1) ) RH(137.5) RV(0.1) Bud(age + 1);
    r:RL, (probability(0.2)) ::> r[angle] += 5;
    m:LMul, (probability(0.05)) ::> m[argument] :*= 1.01;
    f:F0 ::> {
        report(f);
        if (probability(0.03)) f.setScale(random(0.9, 1.1));
        if (probability(0.1)) f.setColor(0xFF);
        if (probability(0.1)) matrix.m03 += 1;
    }
    t:Translate ::> t[translateX] += 1;
    MRel(q), (probability(0.1)) ==> MRel(q * 0.9);
]
"""


@pytest.mark.parametrize("seed", range(3))
def test_cached_answers_equal_plain_ones_while_everything_changes(xylem, model, seed):
    arguments = "run", model(RESTLESS), "--steps", 13, "--seed", seed
    cached = xylem(*arguments).stdout
    assert cached.count("\n") > 500
    assert cached == xylem(*arguments, env={"XYLEM_PLAIN": "1"}).stdout


def test_long_chain_and_wide_fan(xylem, model, tmp_path):
    """Quadratic time, or recursion along the graph, would not get through this."""
    source = model("""module Tip;
        protected void init() [ Axiom ==> for ((1:100000)) ( [ RU(90) M(2) Tip ] )
            for ((1:500000)) ( LAdd(1) M(1) ); ]
        public void run() {
            println((long) sum(location((* M *)).z) + " " + max(length((* M *)))
                + " " + sum((long) order((* M *))));
            println(Math.round(sum(location((* Tip *)).x)));
            [ m:M ::> m.setColor(location(m).z > 9 ? 0xFF : 0); ]
        }""")
    printed = xylem("run", source, "--steps", 1, "-o", "word.txt", "-o", "scene.stl").stdout
    assert printed.split() == [str(499999 * 500000 // 2), "500100.0", "100000", "200000"]
    word = "[ RU(90) M(2) Tip ] " * 100000 + "LAdd(1) M(1) " * 500000
    assert (tmp_path / "word.txt").read_text().split() == word.split()


def test_tropisms_that_aim_past_each_other_are_not_exponential(xylem, model):
    source = model("""module Tip;
        protected void init() [ Axiom ==> RU(10) F(1) Tip; ]
        public void run() [ t:Tip ==> RN(t.getPredecessor(), 0.1) F(1) Tip; ]
        public void report() { println(Math.round(1000 * distance(location(first((* Tip *))), ORIGIN))); }""")
    for plain in ({}, {"XYLEM_PLAIN": "1"}):
        assert xylem("run", source, "--steps", "run:200,report", env=plain).stdout == "201000\n"


@pytest.mark.parametrize("rule, cause", [
    ("A ==> Sphere(1 / zero);", "cannot draw Sphere: its size is NaN or infinite"),
    ("A ==> RU(zero / zero);", "because of a RU before it"),
    ("A ==> RO(HEAD, 1);", "RO cannot bend a head that points along its vector"),
    ("A ==> Endless;", "nested more than 1000 deep at Endless"),
    ("A ==> Broken;", "cannot draw Box, which Broken instantiates"),
    ("A ==> MeshNode(new PolygonMesh().(setIndexData(new IntList(new int[] {0, 1, 2}))));", "names vertex 0"),
])
def test_what_cannot_be_drawn_is_traced_to_its_rule(xylem, model, tmp_path, rule, cause):
    source = model(f"""module A; module Endless ==> F(1) Endless; module Broken ==> Box(1 / zero);
        static float zero; protected void init() [ Axiom ==> A F(1); ]
        public void run() [
            {rule}
        ]""")
    message = xylem("run", source, "--steps", 1, "-o", "scene.obj", status=1).stderr
    assert cause in message and "Model.rgg:4:" in message
    assert not (tmp_path / "scene.obj").exists()
