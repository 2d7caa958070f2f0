"""DTD and MTG: reading, errors, growing on, and round trips."""
import random
import re

import numpy as np
import pytest

from conftest import ROOT
from turtle_files import read_nodes

DTD = "1 L100 ## D5\n2 L60 #1 V\n3 L40.5 #1 A70 W45 +\n"
CLASSES = "P\t1\nU\t2\nW\t2\nE\t3\nF\t3\n"


def mtg(body, features="", columns=3):
    """Features are `name:TYPE` words, and | stands for a tab."""
    pairs = [word.split(":") for word in features.split()]
    heading = "ENTITY-CODE" + "\t" * columns + "\t".join(name for name, _ in pairs)
    return (
        "CODE:\tFORM-A\nCLASSES:\nSYMBOL\tSCALE\n$\t0\n"
        + CLASSES
        + "DESCRIPTION:\nFEATURES:\nNAME\tTYPE\n"
        + "".join(f"{name}\t{kind}\n" for name, kind in pairs)
        + f"MTG:\n{heading}\n"
        + body.replace("|", "\t")
    )


MTG = mtg("/P1/U1/E1|||0|0|2.5\n|+W1/F1||1|0|2.5\n^<E2|||0|0|4\n", "XX:REAL YY:REAL ZZ:REAL")

LISTER = """
const String file = "";
static String label(Node n) { return n == null || n instanceof MeasuredPlant ? "" : n.getName(); }
static void list(Node n, String attributes) {
    Node parent = n.findAdjacent(true, false, successor | branch);
    String link = label(parent) == "" ? "" : n.getPredecessor() == null ? "+" : "<";
    Node whole = n.findAdjacent(true, false, refine);
    println(label(n) + "|" + link + label(parent) + "|" + label(whole) + attributes);
}
protected void init() {
    MeasuredPlant plant = new MeasuredPlant(file);
    [ Axiom ==> plant; ]
    derive();
    for ((* c:MeasuredComplex *)) {
        String all = "";
        for (String f : plant.getFeatures()) if (c.has(f)) all += "|" + f + "=" + c.text(f);
        list(c, all);
    }
    for ((* u:MeasuredUnit *)) {
        String all = "|base=" + location(u) + "|tip=" + endlocation(u);
        all += "|size=(" + u.diameter + ", " + u.color + ")";
        for (String f : plant.getFeatures()) for (int i : 0:u.observations - 1)
            if (u.text(f, i) != null) all += "|" + f + (i > 0 ? "@" + i : "") + "=" + u.text(f, i);
        list(u, all);
    }
}
"""


@pytest.fixture
def read(xylem, model, tmp_path):
    """Loads a file in a model. Gives each entity's link, complex and attributes by its name."""

    def load(name, text=None):
        if text is not None:
            (tmp_path / name).write_bytes(text.encode())
        entities = {}
        for line in xylem(
            "run", model(LISTER, "Lister.rgg"), "--steps", 0, "--set", f'file="{name}"'
        ).stdout.splitlines():
            label, link, whole, *rest = line.split("|")
            assert label not in entities
            entities[label] = {"link": link, "in": whole, **dict(pair.split("=", 1) for pair in rest)}
            for key in {"base", "tip", "size"} & set(entities[label]):
                entities[label][key] = pytest.approx(
                    [float(x) for x in entities[label][key].strip("()").split(",")], abs=2e-6, rel=2e-6
                )
        return entities

    return load


def links(entities):
    return {name: (entity["link"], entity["in"]) for name, entity in entities.items()}


def assert_keeps(before, after):
    assert set(before) <= set(after)
    for name, entity in before.items():
        plain = {
            key: getattr(value, "expected", value) for key, value in after[name].items() if key in entity
        }
        assert plain == entity, name


def test_dtd_places_units_as_worked_out_by_hand(read):
    units = read(
        "t.dtd",
        "1 L100 ## D5 E4\n2 L60 #1 V\n3 L40 #1 A70 W45 +\n4 L10 #1 I1 W90 R1\n5 L10 #1 A999 W90 -\n"
        "6 L20 #3 . W0 S90\n7 L20 #3 W45 R1\n8 l20 #7 w90 s90\n9 Q3 #2 V\n10 L1 #9.2 O0 (D2 1 1)\n",
    )
    half = 40 / 2**0.5
    tips = {
        "1": (0, 0, 100),
        "2": (0, 0, 160),
        "3": (half, 0, 70 + half),
        "4": (0, -10, 75),
        "5": (-10, 0, 100),
        "6": (half, 20, 70 + half),
        "7": (half, 0, 90 + half),
        "8": (half, -20, 90 + half),
        "9.1": (0, 0, 167.07),
        "9.2": (0, 0, 174.14),
        "9.3": (0, 0, 181.21),
        "10": (0, 0, 175.14),
    }
    assert {name: [x / 1000 for x in tip] for name, tip in tips.items()} == {
        n: u["tip"] for n, u in units.items()
    }
    assert [units[name]["link"] for name in ("1", "2", "3", "9.2", "10")] == ["", "<1", "+1", "<9.1", "<9.2"]
    assert [units[name]["size"] for name in ("1", "2", "10")] == [[0.005, 10], [0.001001, 10], [0.002, 10]]


@pytest.mark.parametrize(
    "directive, heights, turns",
    [
        ("", [100, 75, 50, 25, 0, 0], [180, 180]),
        ("\\phyllotaxy spiral,", [100, 75, 50, 25, 0, 0], [137.5, 137.5]),
        ("\\phyllotaxy opposite,", [100, 100, 75, 75, 50, 50], [180, 90]),
    ],
)
def test_dtd_leaves_stand_on_the_nodes(xylem, tmp_path, directive, heights, turns):
    (tmp_path / "t.dtd").write_text(f"{directive}\n\\leafarea 600, \\leaflength 30,\n1 L100 ## E4 B6\n")
    xylem("run", "t.dtd", "-o", "t.jsonl")
    leaves = [node for node in read_nodes(tmp_path / "t.jsonl") if node["type"] == "MeasuredLeaf"]
    assert [1000 * leaf["position"][2] for leaf in leaves] == pytest.approx(heights, abs=1e-4)
    heads = np.array([leaf["head"] for leaf in leaves])
    assert heads[:, 2] == pytest.approx(0.5**0.5)
    assert 2 * (heads[:2, :2] * heads[1:3, :2]).sum(axis=1) == pytest.approx(
        np.cos(np.radians(turns)), abs=1e-6
    )
    assert float(xylem("run", "t.dtd", "-e", "first((* MeasuredLeaf *).width)").stdout) == pytest.approx(0.02)


def answers(xylem, name, *questions):
    return xylem("run", name, *(word for question in questions for word in ("-e", question))).stdout.split()


def test_units_tell_their_options(xylem, tmp_path):
    (tmp_path / "t.dtd").write_text("a L9 ## G3 E4 B5 F6 J7 N0.5\nb L9 #a\n\\fruitobject {1, 2} x,\n")
    members = "generation internodes leaves fruits age needles order level".split()
    totals = answers(xylem, "t.dtd", *(f"sum((* MeasuredUnit *).{member})" for member in members))
    assert totals == ["7", "4", "5", "6", "7", "0.5", "1", "0"]
    assert "\\fruitobject is skipped" in xylem("run", "t.dtd").stderr


def test_complexes_tell_their_attributes(xylem, model, tmp_path):
    (tmp_path / "t.mtg").write_text(mtg("/P1/U1/E1\n^+W2|||1\n*|||2.5\n^/E2\n", "n:REAL"))
    name = model(
        'protected void init() { [ Axiom ==> MeasuredPlant("t.mtg"); ] derive();\n'
        '[ c:MeasuredComplex /> u:MeasuredUnit, (c.has("n")) ::> {\n'
        'print(c.symbol + c.level + c.order + c.observations + u.name + " " + c.text("n", 0) + " ");\n'
        'c.set("n", 2 * c.number("n")); print(c.text("n") + " " + location(c)); } ] }'
    )
    assert xylem("run", name, "--steps", 0).stdout.strip() == "W212E2 1 5.0 (0.0, 0.0, 1.0)"


def test_mtg_links_climb_the_scales(read):
    found = read("t.mtg", mtg("/P1/U1/E1<<E3\n|+W2/F1\n|^<F2++F4\n^<U3\n|/E4\n|^<E5\n^<U4\n|/E6\n/P2\n"))
    assert links(found) == {
        "P1": ("", ""),
        "P2": ("", ""),
        "U1": ("", "P1"),
        "W2": ("+U1", "P1"),
        "U3": ("<U1", "P1"),
        "U4": ("<U3", "P1"),
        "E1": ("", "U1"),
        "E2": ("<E1", "U1"),
        "E3": ("<E2", "U1"),
        "E4": ("<E3", "U3"),
        "E5": ("<E4", "U3"),
        "E6": ("<E5", "U4"),
        "F1": ("+E3", "W2"),
        "F2": ("<F1", "W2"),
        "F3": ("+F2", "W2"),
        "F4": ("+F3", "W2"),
    }


def test_mtg_axes_written_in_their_stems_column_share_it(read):
    found = read("t.mtg", mtg("/P1/U1/E1\n^+U2\n|/F1\n^+U3\n|/F2\n^<E2\n"))
    assert [found[name]["link"] for name in ("U2", "U3", "F1", "F2", "E2")] == [
        "+U1",
        "+U1",
        "+E1",
        "+E1",
        "<E1",
    ]


def test_mtg_ranges_observations_and_aliases(read):
    found = read(
        "t.mtg",
        mtg(
            "/Scene0/P1/U1/E1<.<E3|||1\n^<E4<<E6|||2|here\n*|||3\n^<E7\n(here)+F1|||4 # note\n",
            "n:INT Alias:ALPHA",
        ),
    )
    assert [found[f"E{i}"].get("n") for i in range(1, 8)] == ["1", "1", "1", None, None, "2", None]
    assert (found["E6"]["n@1"], found["F1"]["link"], found["F1"]["n"]) == ("3", "+E6", "4")


def test_mtg_fills_in_places_and_diameters(read):
    found = read(
        "t.mtg",
        mtg(
            "/P1/U1|||1|1|1\n^/E1<E2\n|+F1|||||3\n^<E3|||7|1|10||0.5\n",
            "XX:REAL YY:REAL ZZ:REAL Length:REAL TopDia:REAL",
        ),
    )
    assert [found[f"E{i}"]["tip"] for i in (1, 2, 3)] == [[3, 1, 4], [5, 1, 7], [7, 1, 10]]
    assert (
        found["E1"]["base"] == [1, 1, 1]
        and found["E1"]["size"] == [0.5, 6]
        and found["F1"]["base"] == [5, 1, 7]
    )
    assert np.linalg.norm(np.subtract(found["F1"]["tip"].expected, [5, 1, 7])) == pytest.approx(3)


def test_units_can_be_set_and_odd_ones_are_pointed_out(xylem, tmp_path):
    (tmp_path / "t.mtg").write_text(mtg("/P1/U1|||50|30\n", "Length:REAL TopDiameter:REAL"))
    assert "set diameterUnit" in xylem("run", "t.mtg").stderr
    done = xylem(
        "run",
        "t.mtg",
        "--set",
        "lengthUnit=0.01",
        "--set",
        "diameterUnit=0.001",
        "-e",
        "(* F *).length",
        "-e",
        "(* F *).diameter",
    )
    assert done.stdout.split() == ["0.5", "0.03"] and "warning" not in done.stderr


@pytest.mark.parametrize("name, text", [("t.dtd", DTD), ("T.MTG", MTG)])
def test_files_read_the_same_however_they_were_saved(read, name, text):
    clean = read(name, text)
    for variant in [
        text.replace("\n", "\r\n") + "\x1a",
        text.replace("\n", "\r"),
        "\ufeff" + text.rstrip(),
        text.replace("\n", " \t\n\n"),
        text.replace(".5", ",5"),
        text.replace("\t", " \t "),
    ]:
        assert_keeps(clean, read(name, variant))


BAD_DTD = [
    ("#1 V", "#7 V", 2, "the mother `7` is unknown"),
    ("#1 V", "#3 V", 2, "the mother `3` is unknown"),
    ("#1 V", "V", 2, "needs #mother"),
    ("L60 ", "", 2, "needs either a length L"),
    ("3 L40", "2 L40", 3, "also called `2`"),
    ("W45", "W4x", 3, "`W4x` needs a number"),
    ("W45", "Z45", 3, "`Z45` is no option"),
    ("L60", "L-6", 2, "L needs a size"),
    ("W45", "W45 W2", 3, "W is given twice"),
    ("W45", "B1e9", 3, "B needs a whole number"),
    ("W45", "{ oh", 3, "no closing }"),
    ("L60", "L1,250", 2, "`L1,250` needs a number"),
    ("2 L", "\\phyllotaxy odd,\n2 L", 2, "alternate, spiral or opposite"),
    ("\n3", "\n\0", 3, "a zero byte"),
    (DTD, "\n", 1, "describes no plant"),
]
BAD_MTG = [
    ("FORM-A", "FORM-B", 1, "only the code FORM-A"),
    ("\t", ";", 1, "separated by tabs"),
    ("+W1", "+X1", 19, "class `X` is not declared"),
    ("+W1/F1", "/U7", 19, "cannot be a component of E1"),
    ("\t+W1", "\t^+W1", 19, "same column, and there is none"),
    ("<E2", "<<E1", 20, "a range must rise"),
    ("<E2", "<<E99999999999", 20, "at most 5000000"),
    ("\t4", "\tfour", 20, "ZZ needs a plain number"),
    ("\t4", "\t4\t5", 20, "no feature's name above it"),
    ("YY\tZZ", "YY\tZ", 17, "`Z` is not declared"),
    ("/P1/U1", "+U1", 18, "links U1 to nothing"),
    ("^<E2", "(a)<E2", 20, "no earlier row has the Alias `a`"),
    ("U\t2", "U\ttwo", 6, "a scale is a whole number"),
]


@pytest.mark.parametrize(
    "name, text, old, new, line, cause",
    [("t.dtd", DTD, *bad) for bad in BAD_DTD] + [("t.mtg", MTG, *bad) for bad in BAD_MTG],
    ids=[bad[3] for bad in BAD_DTD + BAD_MTG],
)
def test_a_bad_line_gets_file_line_and_cause(xylem, model, tmp_path, name, text, old, new, line, cause):
    (tmp_path / name).write_text(text.replace(old, new))
    assert re.match(rf"{name}:{line}:\d+: error: .*{re.escape(cause)}", xylem("run", name, status=1).stderr)
    loader = model(f'protected void init() [ Axiom ==> MeasuredPlant("{name}"); ]')
    assert re.search(
        rf"{name}:{line}: .*{re.escape(cause)}", xylem("run", loader, "--steps", 0, status=1).stderr
    )


def test_a_model_loads_only_what_the_file_policy_allows(xylem, model):
    loader = model('protected void init() [ Axiom ==> MeasuredPlant("../t.dtd"); ]')
    assert "may not read" in xylem("run", loader, "--steps", 0, status=1).stderr


def random_dtd(rng):
    lines = []
    for i in range(60):
        if rng.random() < 0.1:
            lines.append(
                rng.choice(["\\phyllotaxy spiral,", "\\phyllotaxy opposite,", f"\\leafarea {i + 1},"])
            )
        options = [
            f"A{rng.uniform(0, 90):.1f}",
            "V",
            f"O{rng.randrange(4)}",
            f"W{rng.randrange(-90, 180)}",
            "$",
            ".",
            "K",
            f"S{rng.uniform(0, 360):.2f}",
            f"D{rng.uniform(1, 9):.2f}",
            f"N{rng.random():.3f}",
            f"I{rng.randrange(3)}",
            *(f"{letter}{rng.randrange(1, 9)}" for letter in "EBFCGJP"),
        ]
        mother = f"#u-{rng.randrange(i)}" if i and rng.random() < 0.97 else "##"
        lines.append(
            f"u-{i} L{rng.uniform(1, 99):.2f} {mother} " + " ".join(o for o in options if rng.random() < 0.4)
        )
    return "\n".join(lines)


@pytest.mark.parametrize("seed", range(6))
def test_a_dtd_comes_back_from_dtd_and_from_mtg(xylem, read, tmp_path, seed):
    before = read("a.dtd", random_dtd(random.Random(seed)))
    xylem("run", "a.dtd", "-o", "b.dtd", "-o", "b.mtg", "-o", "a.jsonl")
    xylem("run", "b.mtg", "-o", "c.dtd")
    for name in ("b.dtd", "c.dtd"):
        after = read(name)
        assert len(after) == len(before)
        assert_keeps(before, after)
    xylem("run", "b.dtd", "-o", "b.jsonl")
    frames = [
        [node["left"] + node["position"] for node in read_nodes(tmp_path / name)]
        for name in ("a.jsonl", "b.jsonl")
    ]
    assert np.array(frames[1]) == pytest.approx(np.array(frames[0]), abs=1e-5)


def random_mtg(rng):
    """The text, in which every row starts from an alias, and the links that it must give."""
    rows, expected, ends = [], {}, []

    def add(symbols, link, whole):
        name = f"{rng.choice(symbols)}{len(expected)}"
        expected[name] = (link, whole)
        return name

    for i in range(80):
        relation = rng.choice("<+")
        start = rng.choice(ends) if i and rng.random() < 0.96 else None
        if not start:
            plant = add("P", "", "")
            unit = add("UW", "", plant)
            code = f"/{plant}/{unit}/"
        elif rng.random() < 0.4:
            above = expected[start][1]
            unit = add("UW", relation + above, expected[above][1])
            code = f"({start}){relation}{unit}/"
        else:
            unit, code = expected[start][1], f"({start}){relation}"
        ends.append(add("EF", relation + start if start else "", unit))
        place = "|".join(f"{rng.uniform(-1, 1):.3f}" for _ in range(3)) if rng.random() < 0.6 else "||"
        rows.append(
            f"{code}{ends[-1]}|{ends[-1]}|{place}|{rng.choice(['', '0.01', '0.025'])}|"
            + rng.choice(["", "a b", '"no. #1"', "01/02/24", "1e+05", "größer"])
        )
        if rng.random() < 0.1:
            rows.append("*||||||later")
    return mtg("\n".join(rows), "Alias:ALPHA XX:REAL YY:REAL ZZ:REAL TopDia:REAL Note:STRING", 1), expected


@pytest.mark.parametrize("seed", range(6))
def test_an_mtg_comes_back_with_all_its_scales(xylem, read, seed):
    text, expected = random_mtg(random.Random(seed))
    before = read("a.mtg", text)
    assert links(before) == expected
    xylem("run", "a.mtg", "-o", "b.mtg")
    after = read("b.mtg")
    assert len(after) == len(before)
    assert_keeps(before, after)


GROWN = """
module Bud(int depth);
module Wood(super.length, int year, String note) extends F(length, 0.02);
protected void init() [ Axiom ==> [ Bud(0) ] Translate(2, 0, 0) Bud(0); ]
public void run() [
    Bud(d) ==> Wood(random(0.2, 1), d, "a#b")
        [ M(-0.1) RH(random(0, 360)) RU(random(20, 160)) Scale(0.9) Bud(d + 1) ]
        if (probability(0.2)) (M(0.3)) RL(random(-20, 20)) Bud(d + 1);
]
"""


def segments(path):
    """Base, tip and diameter of each segment that has a thickness, in a fixed order."""
    rows = []
    for node in read_nodes(path):
        if node.get("segment", {}).get("diameter"):
            head = np.array(node["head"])
            rows.append(
                [
                    *node["position"],
                    *(node["position"] + head * node["segment"]["length"]),
                    node["segment"]["diameter"] * np.linalg.norm(head),
                ]
            )
    return np.array(sorted(rows, key=lambda row: row[3] + 2 * row[4] + 3 * row[5]))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("name", ["t.dtd", "t.mtg"])
def test_a_grown_plant_keeps_its_segments(xylem, model, tmp_path, name, seed):
    done = xylem("run", model(GROWN), "--steps", 6, "--seed", seed, "-o", name, "-o", "a.jsonl")
    assert ("named gap" in done.stderr) == ("no place for year, note" in done.stderr) == (name == "t.dtd")
    xylem("run", name, "-o", "b.jsonl")
    assert segments(tmp_path / "b.jsonl") == pytest.approx(segments(tmp_path / "a.jsonl"), abs=1e-5)
    if name == "t.mtg":
        questions = [
            'sum((* MeasuredUnit *).number("year"))',
            'first((* MeasuredUnit *).text("note"))',
            "count((* MeasuredUnit +> MeasuredUnit *))",
            "count((* MeasuredComplex *))",
        ]
        found = answers(xylem, name, *questions)
        assert found == [str(2.0 * sum(year * 2**year for year in range(6))), "a#b", "62", "2"]


def test_instantiated_wood_is_linked_through_its_modules(xylem, model, read):
    name = model(
        "module Part(super.length) extends M(length) ==> [ RU(90) F(0.5, 0.1) ] Cylinder(length, 0.1);\n"
        "protected void init() [ Axiom ==> Part(1) Part(2); ]"
    )
    xylem("run", name, "--steps", 0, "-o", "t.dtd")
    units = read("t.dtd")
    assert [(units[n]["link"], units[n]["tip"]) for n in "234"] == [
        ("", [0, 0, 1]),
        ("+2", [0.5, 0, 1]),
        ("<2", [0, 0, 3]),
    ]


def test_what_grows_on_an_mtg_joins_its_complex(xylem, model, read, tmp_path):
    (tmp_path / "t.mtg").write_text(MTG)
    name = model(
        'protected void init() { [ Axiom ==> MeasuredPlant("t.mtg"); ] derive();\n'
        '[ u:MeasuredUnit, (u.symbol.equals("F")) ==>> u F(2, 0.1) { u.set("seen", 3); }; ] }'
    )
    xylem("run", name, "--steps", 0, "-o", "b.mtg")
    found = read("b.mtg")
    assert (found["F2"]["link"], found["F2"]["in"], found["F2"]["tip"]) == ("<F1", "W1", [3, 0, 2.5])
    assert found["F1"]["seen"] == "3"


def test_a_plant_without_wood_is_not_written(xylem, model, tmp_path):
    done = xylem(
        "run", model("protected void init() [ Axiom ==> Sphere(1); ]"), "--steps", 0, "-o", "t.mtg", status=1
    )
    assert "no segments" in done.stderr and not (tmp_path / "t.mtg").exists()


def test_a_long_chain_of_branches_gives_a_narrow_table(xylem, model, tmp_path):
    name = model(
        "module A;\nprotected void init() [ Axiom ==> A; ]\n"
        "public void run() [ A ==> F(1) [ RU(1) A ] F(0.5); ]"
    )
    xylem("run", name, "--steps", 10000, "-o", "t.mtg", "-o", "t.dtd")
    assert max(line.count("\t") for line in (tmp_path / "t.mtg").read_text().splitlines()) < 40
    for file in ("t.mtg", "t.dtd"):
        assert xylem("run", file, "-e", "max((* MeasuredUnit *).order)").stdout == "9999\n"


def test_the_example_grows_on_without_moving_what_was_measured(xylem):
    question = ["-e", "sum(endlocation((* MeasuredUnit *)).z)", "-e", "count((* F *))"]
    measured = xylem("run", ROOT / "models/sapling.dtd", *question).stdout.split()
    report, *grown = xylem(
        "run", ROOT / "models/measured_tree.rgg", "--steps", 3, *question
    ).stdout.splitlines()
    assert report == "25 shoots with 74 leaves were measured"
    assert float(grown[0]) == pytest.approx(float(measured[0])) and int(grown[1]) > 100
