"""Textbook L-systems and assignment files, against known values and a naive string rewriter."""
import json
import random
import re
import string

import numpy as np
import pytest
import rewriter
from conftest import ROOT
from pytest import approx

MODELS = sorted((ROOT / "models").glob("*.lsys"))
EXAMPLE = "angle: 22.5\nsteps: 5\naxiom: X\nX -> F-[[X]+X]+F[+FX]-X\nF -> FF\n"
ASSIGNMENT = "25.7\n2\nf\nf : f[+f]s[-G]F\n"


def read_segments(path):
    nodes = [node for node in map(json.loads, path.read_text().splitlines()) if "segment" in node]
    starts = np.array([node["position"] for node in nodes]).reshape(-1, 3)
    steps = np.array([np.multiply(node["head"], node["segment"]["length"]) for node in nodes]).reshape(-1, 3)
    return np.stack([starts, starts + steps], axis=1), [node["segment"]["diameter"] for node in nodes]


@pytest.fixture
def grow(xylem, tmp_path):
    """Runs a text, and gives its word, its lines and their widths."""
    def call(text, *options, name="plant.lsys"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        xylem("run", name, "-o", "word.txt", "-o", "graph.jsonl", *options)
        derived = (tmp_path / "word.txt").read_text().removesuffix("\n")
        return derived, *read_segments(tmp_path / "graph.jsonl")
    return call


@pytest.fixture
def word(grow):
    return lambda *arguments, **options: grow(*arguments, **options)[0]


def test_known_counts(word):
    assert word("steps: 5\naxiom: F\nF -> F[+F]F[-F]F").count("F") == 3125
    assert word("steps: 4\naxiom: F\nF -> FF-[-F+F+F]+[+F-F-F]").count("F") == 4096
    example = word(EXAMPLE)
    assert (example.count("F"), len(example)) == (1488, 6263)


def random_word(chance, letters, length, depth=0):
    return "".join("[" + random_word(chance, letters, 3, depth + 1) + "]"
                   if depth < 3 and chance.random() < 0.25 else chance.choice(letters)
                   for _ in range(chance.randint(0, length)))


def random_system(chance):
    letters = "".join(chance.sample("ABFf01", 3)) + "F"
    everything = letters * 2 + "".join(chance.sample("+-&^/\\|", 3))
    ignored = "".join(letter for letter in sorted(set(everything))
                      if chance.random() < 0.1 + 0.6 * (letter not in letters))
    seen = [letter for letter in everything if letter not in ignored] or ["Z"]
    has_contexts, rules = chance.random() < 0.7, {}
    for _ in range(chance.randint(1, 8)):
        before = "".join(chance.choices(seen, k=chance.choice([0, 0, 1, 1, 2]))) if has_contexts else ""
        after = random_word(chance, seen, 2, chance.choice([1, 3])) if has_contexts else ""
        rules[before, chance.choice(everything), after] = random_word(chance, everything, 5)
    axiom = random_word(chance, everything, 14) + "F"
    return axiom, [(*left, successor) for left, successor in rules.items()], ignored


@pytest.mark.parametrize("seed", range(150))
def test_random_systems_agree_with_a_string_rewriter(xylem, model, tmp_path, seed):
    chance = random.Random(seed)
    axiom, rules, ignored = random_system(chance)
    words, angle = [axiom], chance.choice([90, 60, 25.7])
    while len(words) < 7 and len(words[-1]) < 600:
        words.append(rewriter.derive(words[-1], rules, ignored))
    blank = chance.choice(["", " "])
    lines = [blank.join([before + "<" * bool(before), symbol, ">" * bool(after) + after,
                         chance.choice(["->", "=>", "=", "→"]), successor])
             for before, symbol, after, successor in rules]
    headers = f"angle: {angle}\nsteps: {len(words) - 1}\nignore: {ignored}\naxiom: {axiom}\n"
    name = model(headers + "\n".join(lines), "random.lsys")
    assert xylem("run", name, "--trace", "-o", "graph.jsonl").stdout.splitlines() == words
    assert read_segments(tmp_path / "graph.jsonl")[0] == approx(rewriter.segments(words[-1], angle), abs=1e-3)


def test_the_books_context_reaches_across_brackets(word):
    system = "steps: 1\naxiom: ABC[DE][SG[HI[JK]L]MNO]\n%s -> x"
    assert word(system % "BC < S > G[H]M") == "ABC[DE][xG[HI[JK]L]MNO]"
    assert word(system % "C > [D][S]") == "ABx[DE][SG[HI[JK]L]MNO]"
    for other in ["E < S", "S > GH", "C > D", "L > M", "C > [S]", "S > G[I]"]:
        assert "x" not in word(system % other)


def test_contexts_reach_over_long_stretches_of_ignored_symbols(word):
    chance = random.Random(1)
    rules = [("B", "A", "", "B"), ("", "F", "B", "+"), ("", "B", "", "C"), ("C", "+", "", "F")]
    expected = axiom = "".join(chance.choices(["F", "+", "[A]", "[FB]", "A", "B"], [40, 40, 9, 9, 1, 1],
                                              k=900))
    for _ in range(3):
        expected = rewriter.derive(expected, rules, "F+")
    assert word(f"steps: 3\nignore: F+\naxiom: {axiom}\nB<A=B\nF>B=+\nB=C\nC<+=F") == expected


def test_trace(xylem, model):
    words = xylem("run", ROOT / "models/algae.lsys", "--steps", 4, "--trace").stdout
    assert words == "b\na\nab\naba\nabaab\n"
    name = model("module A; void init() [Axiom ==> A;] public void run() [A ==> F(1) [A]; {println(7);}]")
    assert xylem("run", name, "--steps", 1, "--trace").stdout == "A\n7\nF(1) [ A ]\n"


def test_the_books_parametric_example(xylem, model):
    name = model("steps: 2\naxiom: B(2)A(4,4)\nA(x,y) : y <= 3 -> A(x*2, x+y)\n"
                 "A(x,y) : y > 3 -> B(x)A(x/y, 0)\n"
                 "B(x) : x < 1 -> C\nB(x) : x >= 1 -> B(x-1)", "book.lsys")
    assert xylem("run", name, "--trace").stdout.split() == ["B(2)A(4,4)", "B(1)B(4)A(1,0)", "B(0)B(3)A(2,1)"]


@pytest.mark.parametrize("formula, value", [
    ("1/2", 0.5), ("-2^2", -4), ("2^3^2", 512), ("010", 10), ("100000*100000", 1e10),
    ("(1+2)/(3+1)", 0.75),
    ("max(1,2)/round(4.2)", 0.5), ("7%4/2", 1.5), ("2--3", 5), ("- -1", 1), ("sqrt(k)", 3), ("1e-3", 0.001),
    ("0.1+0.2", 0.1 + 0.2), ("3000000000", 3e9), ("2000000000+2000000000", 4e9), ("cos(PI)", -1)])
def test_formulas_are_real(word, formula, value):
    assert float(word(f"const k = 9\nsteps: 0\naxiom: A({formula})")[2:-1]) == value


def test_conditions_contexts_and_arities(word):
    assert word("steps: 1\naxiom: A(0)A(1)A(2)\nA(t) : t = 0 | t > 1 & !(t = 3) = B") == "BA(1)B"
    rule = "A(x) < B(y) > C(z) : x+y+z > 10 -> E((x+y)/2)"
    assert word(f"steps: 1\naxiom: A(4)B(5)C(6)\n{rule}") == "A(4)E(4.5)C(6)"
    assert word("steps: 1\naxiom: FF(2)F(1,2)++(5)\nF -> a\nF(x) -> b\n+ -> c") == "abF(1,2)c+(5)"
    assert word("steps: 1\naxiom: A(1)A(5)\nA(t) -> B\nA(t) : t > 2 -> C") == "BC"
    assert word("steps: 1\naxiom: AB\n* < A > * : * --> ε\nB ==> C") == "C"
    assert word("steps: 1\naxiom: #A\n# ==== rules\n# A -> B\n# ->") == "A"


def test_any_symbol_and_any_name(word):
    symbols = string.ascii_letters + string.digits + "αß@'\"~%?_*`$;:#!.\\"
    rules = "".join(f"{symbol} -> {symbol}{symbol}\n" for symbol in symbols)
    assert word(f"steps: 1\naxiom: {' '.join(symbols)}\n{rules}") == "".join(2 * symbol for symbol in symbols)
    rules = "".join(f"Z < {symbol}({symbol}) -> {symbol}({symbol}+E)\n"
                    for symbol in string.ascii_letters.replace("E", ""))
    assert word(f"const E = 2\nsteps: 1\naxiom: Zf(1)ZE(1)ZP(1)\n{rules}") == "Zf(3)ZE(1)ZP(3)"


def test_a_parameter_does_not_change_the_angle(grow):
    lines = grow("angle: 90\nsteps: 1\naxiom: A(3, 2)\nA(angle, length) -> +F F(angle) F(length)")[1]
    assert lines[-1, 1] == approx([-6, 0, 0], abs=1e-6)


def test_constants_can_be_set(xylem, grow):
    text = "#define n 2\nconst half = n / 2  // of n\nsteps: 9\naxiom: A(n)\nA(t) : t > 0 -> +F(half) A(t-1)"
    word, lines, _ = grow(text, "--set", "n=3", "--set", "angle=0")
    assert word == "+F(1.5)+F(1.5)+F(1.5)A(0)"
    assert lines[-1, 1] == approx([0, 0, 4.5])
    assert re.search(r"half = 1.0 +# double: of n", xylem("params", "plant.lsys").stdout)
    assert xylem("run", "plant.lsys", "--eval", "count((* F *))").stdout == "2\n"
    assert re.search(r" 2 +6 .*plant.lsys:5  A\(t\) : t > 0 -> \+F\(half\) A\(t-1\)\n",
                     xylem("run", "plant.lsys", "--stats").stderr)


@pytest.mark.parametrize("rules, shares", [
    ("X -> a\nX -> b\nX -> c", [1 / 3] * 3), ("X 0.1 -> a\nX 0.6 -> b\nX .3 -> c", [0.1, 0.6, 0.3]),
    ("X 3 = a\nX 0 = b\nX = c", [0.75, 0, 0.25]), ("X 1/4 -> a\nX 3/4 -> b\nX 0 -> c", [0.25, 0.75, 0]),
    ("X -> c\nX > X 0.2 -> a\nX > X 0.8 -> b", [0.2, 0.8, 0])])
def test_weights(word, rules, shares):
    text = f"steps: 13\naxiom: A(12)\nA(n) : n > 1 -> A(n-1)A(n-1)\nA(n) -> XX\n{rules}"
    result = word(text)
    assert [result.count(letter) / 4096 for letter in "abc"] == approx(shares, abs=0.03)
    assert result == word(text) != word(text, "--seed", 2)


def test_headers_choose_the_turtle(grow):
    lines = grow("angle: 30\nlength: 2\nplus: right\ndraw: F, R, L\nmove: G\nsteps: 0\naxiom: R+LGf-F&F")[1]
    assert lines == approx(rewriter.segments("R-LG+F&F", 30, 2, "FRL", "G"), abs=1e-6)


def test_arguments_of_the_turtle(grow):
    lines = grow("steps: 0\naxiom: +(30)F(2)-(60)f(1)F(1)&(30)/(30)F(1)^(60)\\(30)|(180)F(1)")[1]
    assert lines[1:] == approx(rewriter.segments("+FF--fF&/F^^\\|F", 30)[2:], abs=1e-6)


def test_jitter(grow):
    lines = grow("angle: 20<5>\nsteps: 0\naxiom: " + "[+F][-(20)F]" * 200)[1]
    turns = np.degrees(np.arctan2(-lines[:, 1, 0], lines[:, 1, 2]))
    for side in turns[::2], -turns[1::2]:
        assert 15 <= side.min() < 15.5 and 24.5 < side.max() <= 25


def test_widths_and_colours(xylem, grow, tmp_path):
    assert grow("steps: 0\naxiom: F#F[##F]!F!!F#F!(2.5)F#(4)F")[2] == [1, 2, 4, 1, 0, 1, 2.5, 4]
    grow("color: 1\nsteps: 0\naxiom: F;F[;;F]+::F;(6)F", "-o", "plant.svg")
    assert re.findall('stroke="#(\\w+)"', (tmp_path / "plant.svg").read_text()) == [
        "0000aa", "00aa00", "aa0000", "000000", "aa5500"]


def mesh_of(path):
    """The corners of the triangles of a binary STL file."""
    triangle = np.dtype([("normal", "3f4"), ("corners", "(3,3)f4"), ("unused", "u2")])
    return np.frombuffer(path.read_bytes(), triangle, offset=84)["corners"]


@pytest.mark.parametrize("axiom, area", [
    ("{.f.+f.+f.}", 1), ("{f+f+f+f}", 1), ("{.f(2).+f.+f.-f.+f.}", 3), ("&(33)/(12)f{.[f(2).][+f(3).]}", 3),
    ("[{.f.]+f.}", 0.5), ("{.f.[{.f(2).-f(2).}]+f.}", 2.5), ("{.f.+f.+f.}{}{.}", 1)])
def test_polygons(grow, tmp_path, axiom, area):
    grow(f"steps: 0\naxiom: {axiom}", "-o", "plant.stl")
    a, b, c = mesh_of(tmp_path / "plant.stl").transpose(1, 0, 2)
    assert np.linalg.norm(np.cross(b - a, c - a), axis=1).sum() / 2 == approx(area, rel=1e-5)


def test_a_shape_shows_where_its_symbol_is(grow, tmp_path):
    word = grow("steps: 1\naxiom: PfB\nB -> f(2)K(0.5)\nshape K(r): P(12) [M(1)] Box(2 * r, r, r)",
                "-o", "plant.stl")[0]
    corners = mesh_of(tmp_path / "plant.stl").reshape(-1, 3)
    assert word == "Pff(2)K(0.5)"
    assert np.ptp(corners, axis=0) == approx([0.5, 0.5, 1]) and corners[:, 2].min() == approx(3)


def test_assignment_files(grow):
    word, lines, _ = grow(ASSIGNMENT, name="plant.txt")
    rules = [("", "f", "", "f[+f]s[-G]F")]
    assert word == rewriter.derive(rewriter.derive("f", rules), rules)
    assert lines == approx(rewriter.segments(word, 25.7, 5, "fFgG", "sS"), abs=1e-4)
    word, lines, _ = grow("90<0>\n1\nf]g\ng 0 : S\ng 2.5: ][+f]]f", name="plant.txt")
    assert word == "f]][+f]]f"
    assert grow("90\n1\n# the axiom\n#f\n# : !", name="plant.txt")[0] == "!f"
    assert lines[:, 1] == approx(np.array([[0, 0, 5], [-5, 0, 5], [0, 0, 10]]), abs=1e-6)


@pytest.mark.parametrize("text, name", [(EXAMPLE.replace("steps: 5", "steps: 2"), "plant.lsys"),
                                        (ASSIGNMENT, "plant.txt")])
def test_files_as_people_save_them(grow, text, name):
    word, lines, _ = grow(text, name=name)
    for variant in [text.replace("\n", "\r\n"), text.replace("\n", "\r"), "\ufeff" + text,
                    text.encode("utf-16"),
                    "\n \n" + text.replace("\n", "\n\n"), text.replace("\n", " \t\n  "),
                    text.replace(" ", ""),
                    text.replace("[", " [\u00a0"), text.rstrip(), "# A title\n// and -> more\n" + text,
                    text.replace("axiom", "AXIOM ").replace("-[", "−[").replace(".5", ".5°")]:
        other = grow(variant, name=name)
        assert other[0] == word and (other[1] == lines).all()


@pytest.mark.parametrize("text, place, cause", [
    ("F -> FF", "1:1", "no axiom"), ("axiom: F\nF -> F[+F", "2:7", "never closed"),
    ("axiom: F]", "1:9", "closes no branch"), ("axiom: F\nFF -> F", "2:1", "one symbol"),
    ("angel: 20\naxiom: F", "1:1", "did you mean `angle`"),
    ("angle: 22,5\naxiom: F", "1:10", "decimal point"),
    ("axiom: F\nF 0,3 -> F", "2:4", "decimal point"), ("axiom: F\nsteps: 2.5", "2:8", "whole number"),
    ("axiom: F\naxiom: G", "2:1", "line 1"), ("My plant\naxiom: F", "1:1", "neither a rule"),
    ("axiom: A(1)\nA(t) -> F(2*size)", "2:13", "size"),
    ("axiom: A(1)\nA(t) -> F(t", "2:12", "`)` is missing"),
    ("axiom: A(1)\nA(0) -> F", "2:3", "only names"),
    ("axiom: A(1)\nA(t) : t + 1 -> F", "2:10", "boolean"),
    ("axiom: A\nA 0 -> F", "2:3", "weights"), ("axiom: A\nratio = 3", "2:1", "const ratio"),
    ("axiom: K\nshape K: Sphear(1)", "2:10", "Sphere"),
    ("axiom: A\nconst in = 2", "2:7", "reserved"),
    ("axiom: F\nF -> F, G", "2:7", "cannot stand here"), ("axiom: F\ndraw: G\nmove: G", "3:7", "both"),
    ("axiom: F(" + "(" * 5000, "1:1", "too deeply"), ("axiom: F\0", "1:9", "control character"),
    ("axiom: A(0)\n\n  A(t) -> F(1/t)", "3:3", "infinite"), ("axiom: A\nA -> {.F.", "2:", "has no }"),
    ("steps: 40\naxiom: F\nF -> FF", "3:1", "nodes")], ids=lambda value: value[:30])
def test_errors_point_into_the_file(xylem, model, text, place, cause):
    errors = xylem("run", model(text, "bad.lsys"), "--max-nodes", 9999, "-o", "bad.svg", status=1).stderr
    assert errors.startswith(f"bad.lsys:{place}") and cause in errors.splitlines()[0]
    assert "module" not in errors and "==>" not in errors


@pytest.mark.parametrize("text, place, cause", [
    ("My plant\n" + ASSIGNMENT, "1:1", "angle here"), (EXAMPLE, "1:1", ".lsys"), ("20\n3\n", "3:1", "axiom"),
    ("20\nf\nf : ff", "2:1", "number of steps"), ("20\n3\nf:ff", "3:1", "axiom here"),
    ("20\n3\nf\nfff", "4:1", "no rule")])
def test_errors_in_assignment_files(xylem, model, text, place, cause):
    errors = xylem("run", model(text, "bad.txt"), status=1).stderr
    assert errors.startswith(f"bad.txt:{place}: error:") and cause in errors.splitlines()[0]


@pytest.mark.parametrize("rule, cause", [
    ("F -> FF # doubles", "comment"), ("F(x) -> FF", "never applies"), ("F 0.3 -> FF", "always applies"),
    ("F2 -> FF", "weight"), ("+ < F -> FF", "ignored")])
def test_likely_mistakes_are_warned_of(xylem, model, rule, cause):
    warning = xylem("check", model(f"axiom: F\nignore: +\n{rule}", "odd.lsys")).stderr.splitlines()[0]
    assert re.match(r"odd.lsys:3:\d+: warning:", warning) and cause in warning


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.stem)
def test_the_translation_grows_the_same_plant(xylem, tmp_path, path):
    assert not xylem("convert", path, "-o", "Plant.rgg", "-o", "first.svg").stderr
    steps = re.search(r"--steps (\d+)", (tmp_path / "Plant.rgg").read_text())[1]
    xylem("run", "Plant.rgg", "--steps", steps, "-o", "second.svg")
    drawing = (tmp_path / "first.svg").read_text()
    assert drawing == (tmp_path / "second.svg").read_text() and re.search("<path|<circle", drawing)


def test_hilberts_curve_fills_its_cube(grow):
    lines = grow((ROOT / "models/hilbert.lsys").read_text())[1]
    points = np.unique(np.round(lines.reshape(-1, 3)), axis=0)
    assert (len(lines), len(points), *np.ptp(points, axis=0)) == (511, 512, 7, 7, 7)


def test_a_curve_is_one_path_unless_it_is_a_thick_tangle(xylem, tmp_path):
    for width, paths in [(0.02, 1), (0.3, 2 * 511)]:
        xylem("run", ROOT / "models/hilbert.lsys", "--set", f"width={width}", "-o", "curve.svg")
        assert (tmp_path / "curve.svg").read_text().count("<path") == paths


def test_convert_takes_no_steps_of_xl_and_spares_its_input(xylem, model, tmp_path):
    name = model("void init() [Axiom ==> F(1);] public void run() [F(x) ==> F(x) F(x);]")
    xylem("convert", name, "-o", "word.txt")
    assert (tmp_path / "word.txt").read_text() == "F(1)\n"
    assert "only an L-system" in xylem("convert", name, "-o", "Other.rgg", status=2).stderr
    (tmp_path / "link.rgg").symlink_to(model(ASSIGNMENT, "plant.txt"))
    for output in "plant.txt", "link.rgg":
        assert "input itself" in xylem("convert", "plant.txt", "-o", output, status=2).stderr
    xylem("run", "plant.txt", "-o", "plant.txt", status=2)
    assert (tmp_path / "plant.txt").read_text() == ASSIGNMENT
