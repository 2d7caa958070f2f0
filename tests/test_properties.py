"""Seeded random models against independent answers. XYLEM_ROUNDS sets how many are tried."""
import operator
import os
import re
from random import Random

import numpy as np
import pytest
from naive_rewriter import BRANCH, DECLARATIONS, SIDE, SUCCESSOR, Graph, Open, random_case

ROUNDS = range(int(os.environ.get("XYLEM_ROUNDS", 4)))
PLAIN = {"XYLEM_PLAIN": "1"}
CASES, STEPS, MAX_NODES = 50, 4, 60


def case_text(start, rules):
    block = "\n        ".join(rule.text(number) for number, rule in enumerate(rules))
    return f"""
    reset();
    println("case");
    [ {{ int step = 0; }} Axiom ==> {" ".join(map(str, start))}; ]
    derive();
    for (int step = 1; step <= {STEPS} && count((* Part *)) < {MAX_NODES}; step++) {{
        [ {block} ]
        derive();
        dump();
    }}"""


def compare_step(graph, rules, step, lines):
    def rows(word):
        return [line[1:] for line in lines if line[0] == word]
    for number, rule in enumerate(rules):
        seen = [tuple(map(int, row[1:])) for row in rows("match") if int(row[0]) == number]
        matches = graph.matches(rule)
        assert set(seen) <= set(matches) and len(set(seen)) == len(seen)
        if rule.kinds in (["A"], ["B"], ["C"]):
            assert seen == [match for match in matches if match in seen]
        # The order of siblings, and so of longer matches, is the engine's to choose.
        for match in seen + [match for match in matches if match not in seen]:
            graph.apply(rule, match, step)
    graph.derive()
    assert {(int(a), int(b), 1 << bit) for a, b, bits in rows("edge") for bit in range(32)
            if int(bits) >> bit & 1} == graph.edges
    for kind in "ABC":
        assert ([int(label) for label, its in rows("node") if its == kind] ==
                [label for label, its in graph.kinds.items() if its == kind])


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_rules_agree_with_a_naive_rewriter(seed, xylem, model):
    random = Random(seed)
    cases = [random_case(random) for _ in range(CASES)]
    name = model(f"{DECLARATIONS}public void run() {{{''.join(case_text(*case) for case in cases)}}}")
    printed = xylem("run", name, "--steps", 1).stdout
    compared = 0
    for (start, rules), text in zip(cases, printed.split("case\n")[1:], strict=True):
        try:
            graph = Graph(start)
            for step, lines in enumerate(text.split("end\n")[:-1], 1):
                compare_step(graph, rules, step, [line.split() for line in lines.splitlines()])
                compared += 1
        except Open:
            continue
        except AssertionError as error:
            raise AssertionError(f"in step {step} of {case_text(start, rules)}") from error
    assert compared > CASES * STEPS // 2
    assert xylem("run", name, "--steps", 1, env=PLAIN).stdout == printed


# Queries on random graphs, whatever node the planner starts from.

TOKENS = {">": (SUCCESSOR, "along"), "<": (SUCCESSOR, "against"), "+>": (BRANCH, "along"),
          "<+": (BRANCH, "against"), "-->": (-1, "along"), "<--": (-1, "against"), "--": (-1, "either"),
          "<-->": (-1, "both"), "-EDGE_0->": (SIDE, "along"),
          "-(EDGE_0 | branch)-": (SIDE | BRANCH, "either")}
COUNTS = {"*": (0, 99), "+": (1, 99), "?": (0, 1), "{2}": (2, 2), "{1,3}": (1, 3), "{2,}": (2, 99)}


def path_ends(edges, token, least, most, path):
    """The last node of each path that goes on from this one and visits no node twice."""
    mask, way = TOKENS[token]
    along = {b for a, b, bit in edges if a == path[-1] and bit & mask}
    against = {a for a, b, bit in edges if b == path[-1] and bit & mask}
    if len(path) > least:
        yield path[-1]
    for node in {"along": along, "against": against, "either": along | against, "both": along & against}[way]:
        if len(path) <= most and node not in path:
            yield from path_ends(edges, token, least, most, [*path, node])


def random_query(random, kinds, edges):
    """Returns the pattern, the number of its nodes, and its matches."""
    def has(node, kind):
        return kind in ("Node", kinds.get(node)) or kind == "Part" and node in kinds
    kind = random.choice(["A", "Part", "Node", "Node"])
    text, matches = f"n0:{kind}", [(node,) for node in (0, *kinds) if has(node, kind)]
    for i in range(1, random.randint(2, 4)):
        origin, token = random.randrange(i), random.choice(list(TOKENS))
        kind, count = random.choice(["A", "B", "Part", "Node"]), random.choice([*COUNTS, *[""] * 9])
        text += "" if origin == i - 1 else f", n{origin}"
        text += f" ({token}){count} n{i}:{kind}" if count else f" {token} n{i}:{kind}"
        matches = [(*match, node) for match in matches
                   for node in path_ends(edges, token, *COUNTS.get(count, (1, 1)), [match[origin]])
                   if has(node, kind) and node not in match[:origin] + match[origin + 1:]]
    if random.random() < 0.3:
        tested = random.randrange(i + 1)
        text += f", (label(n{tested}) % 2 == 1)"
        matches = [match for match in matches if match[tested] % 2]
    return text, i + 1, matches


@pytest.mark.parametrize("seed", ROUNDS)
def test_random_queries_agree_with_a_naive_search(seed, xylem, model):
    random = Random(seed)
    kinds = {node: random.choice("AB") for node in range(1, 8)}
    edges = {(random.randrange(node), node, random.choice([SUCCESSOR, BRANCH])) for node in kinds}
    edges |= {(*random.sample(list(kinds), 2), random.choice([SUCCESSOR, BRANCH, SIDE])) for _ in range(6)}
    word = ", ".join([f"x{node}:{kind}({node})" for node, kind in kinds.items()] +
                     [f"{f'x{a}' if a else '^'} -{bit}-> x{b}" for a, b, bit in sorted(edges)])
    queries = [random_query(random, kinds, edges) for _ in range(100)]
    body = "".join(f'println(string(((* {text} *), ""{"".join(f" + label(n{i})" for i in range(size))})));\n'
                   for text, size, _ in queries)
    name = model(f"{DECLARATIONS}protected void init() {{ [ Axiom ==>> {word}; ] derive();\n{body}}}")
    for (text, _, matches), line in zip(queries, xylem("run", name).stdout.splitlines(), strict=True):
        assert sorted(re.findall(r"\d+", line)) == sorted("".join(map(str, match)) for match in matches), text
    assert sum(bool(matches) for _, _, matches in queries) > 25


# Shortcuts: reuse in place, stamping, the turtle's caches and the spatial index.

WORLD = """
module A(int v, float x);
module Heir(super.v, super.x) extends A(v, x);
module S(super.length) extends F(length);
module R(super.angle) extends RU(angle);
module Keeper { Node one; Node[] many = new Node[2]; }
static Node ofTheClass;
Node ofTheFile;
java.util.ArrayList list = new java.util.ArrayList();
java.util.HashMap map = new java.util.HashMap();
static String show(Object o) {
    if (o instanceof A) return o.getClass().getSimpleName() + ((A) o).v + "/" + ((A) o).x;
    return o instanceof S ? "S" + ((S) o).length : o instanceof R ? "R" + ((R) o).angle : "-";
}
static void litter() { for (1:40) { int[] garbage = new int[5000]; } }
public void start() {
    reset();
    ofTheClass = ofTheFile = null;
    list.clear();
    map.clear();
    [ Axiom ==> Keeper S(1) [R(30) A(1, 1) S(2) A(2, 2)] [R(-40) S(1) Heir(3, 3)] A(4, 4) R(9) A(5, 5); ]
}
public void report() {
    for ((* n:Node *)) println(show(n) + " " + location(n) + string(show((* n --> Node *))));
    println(show(ofTheClass) + show(ofTheFile) + string(show(list[:])) + show((* Keeper *).one));
    println(string(show((* Keeper *).many[:])) + string(map.get((* A *))) + string((* A *).getName()));
    println(count((* a:A, (a == ofTheClass || a == ofTheFile || a in list) *)) + " " + random(0, 1));
}
"""
RULES = [
    "A(v, x) ==> A(v + 1, x * 0.5);",
    "A(v, x), (v % 2 == 0) ==> A(v + 3, x);",
    "A(v, x), (probability(0.5)) ==> A(v + 1, random(0, 1));",
    "a:A(v, x) ==> A(v + 1, location(a).z);",
    "a:A ==> A(a.v * 2, a.x + count((* a (-->)+ A *)));",
    "A(v, x) ==> A(sum((* A *).v) % 100, x);",
    "(* A(w, y) -descendants-> *) A(v, x), (v > w) ==> A(v - w, x + y);",
    "(* S(l) *) A(v, x) ==> A(v, x + l);",
    "Heir(v, x) ==> Heir(v + 1, x);",
    "Heir(v, x) ==> A(v, x);",
    "S(l) ==> S(l * 1.5);",
    "s:S(l) ==> S(l + endlocation(s).z * 0.1);",
    "R(angle) ==> R(angle + 5);",
    "A(v, x), (v % 3 == 1) ==> S(x) [R(20) A(v + 1, x)] A(v + 2, x);",
    "A(v, x), (v % 5 == 0) ==> [R(20) S(1)] A(v + 1, x);",
    "A(v, x), (v % 7 == 3) ==> ;",
    "S(l), (l > 4) ==>> ;",
    "a:A(v, x), (v % 4 == 0) ==> a S(x);",
    "S(l) A(v, x), (v % 2 == 1) ==> A(v, x) S(l);",
    "a:A(v, .), b:A((v + 1), .) ==>> a -EDGE_0-> b;",
    "a:A(v, x), (!exist(distance(a, (* s:S *)) < 1.5)) ==> A(v + 10, x);",
    "a:A, s:S, (distance(a, s) < 2) ::> print(show(s));",
    "a:A ::> print(show(a) + location(a));",
    "a:A ::> a.v++;",
    "a:A ::> a[x] :+= 1;",
    "s:S ::> s[length] *= 0.9;",
    "r:R ::> r[angle] := 15;",
    "a:A, (a.v % 2 == 0) ::> ofTheClass = a;",
    "a:A, (a.v % 2 == 1) ::> ofTheFile = a;",
    "a:A, (a.v % 3 == 0) ::> list.add(a);",
    "a:A ::> map.put(a, a.v);",
    "a:A, (a.v % 3 == 2) ::> a.setName(\"n\" + a.v);",
    "a:A, k:Keeper ::> k.one = a;",
    "s:S, k:Keeper ::> k.many[irandom(0, 1)] = s;",
    "a:A ::> print(a.getId() + \" \");",
    "{ A local = first((* A *)); derive(); print(show(local) + count((* local *))); }",
    "{ for ((* a:A *)) { [ A(v, x) ==> A(v + 1, x); ] derive(); print(show(a)); } }",
    "{ for (apply(2)) [ A(v, x) ==> A(v + 1, x); ] }",
    "{ A old = first((* A *)); derive(); [ old ==> A(7, 7); ] }",
    "S(l), (l < 2) ==> S(l + 1) young:A(8, 8) { [ young ==> A(9, 9); ] };",
    "{ derive(); }",
    "{ litter(); }",
    "{ println(string(show((* Node *)))); }",
]


@pytest.mark.parametrize("seed", ROUNDS)
def test_shortcuts_change_nothing(seed, xylem, model):
    random = Random(seed)
    blocks = ["\n".join(random.sample(RULES, random.randint(1, 5))) for _ in range(CASES)]
    methods = [f"public void case{number}() [\n{block}\n]\n" for number, block in enumerate(blocks)]
    plan = ",".join(f"start,case{number}:3,report" for number in range(CASES))
    name = model(WORLD + "".join(methods))
    usual, plain = (xylem("run", name, "--steps", plan, env=env).stdout for env in ({}, PLAIN))
    assert usual.splitlines() == plain.splitlines()
    assert usual.count("\n") > 4 * CASES


# Java's arithmetic. A value is a numpy scalar of the same width.

TYPES = {"int": np.int32, "long": np.int64, "float": np.float32, "double": np.float64}
EDGE_VALUES = [0, 1, -1, 2, 7, -13, 31, 32, 33, 63, 64, 255, 2**24 + 1, 2**31 - 1, -2**31]


def converted(value, kind):
    if kind in (np.float32, np.float64):
        return kind(value)
    bits = np.iinfo(kind).bits
    if isinstance(value, np.floating):
        return kind(0 if np.isnan(value) else int(max(-2**(bits - 1), min(2**(bits - 1) - 1, float(value)))))
    return kind((int(value) + 2**(bits - 1)) % 2**bits - 2**(bits - 1))


def operate(sign, left, right):
    """None where Java has no such operation, or throws."""
    kind = max(type(left), type(right), key=list(TYPES.values()).index)
    is_whole = issubclass(kind, np.integer)
    if sign in ("<<", ">>", ">>>"):
        if not is_whole:
            return None
        bits = np.iinfo(type(left)).bits
        value, count = int(left) % 2**bits if sign == ">>>" else int(left), int(right) % bits
        return converted(value << count if sign == "<<" else value >> count, type(left))
    a, b = (int(left), int(right)) if is_whole else (kind(left), kind(right))
    if sign == "<=>":
        return np.int32(0 if a == b else 1 if a > b else -1)
    if sign in "/%" and is_whole:
        quotient = b and abs(a) // abs(b) * (1 if (a < 0) == (b < 0) else -1)
        return converted(quotient if sign == "/" else a - quotient * b, kind) if b else None
    if sign in "&|^" and not is_whole:
        return None
    functions = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv, "%": np.fmod,
                 "&": operator.and_, "|": operator.or_, "^": operator.xor}
    return converted(functions[sign](a, b), kind)


def random_expression(random, depth):
    name, kind = random.choice(list(TYPES.items()))
    if not depth:
        number = random.choice(EDGE_VALUES) if random.random() < 0.6 else random.randint(-2**62, 2**62)
        value = converted(number, kind) if name in ("int", "long") else kind(number / random.choice([1, 10]))
        literal = f"({value.item()!r}{dict(long='L', float='f').get(name, '')})"
        # A call keeps the compiler from working the value out.
        return (literal if random.random() < 0.5 else f"same({literal})"), value
    text, value = random_expression(random, depth - 1)
    other_text, other = random_expression(random, random.randrange(depth))
    form = random.choice("+ - * / % & | ^ << >> >>> <=> cast negate byte char less".split())
    if form == "cast":
        return f"(({name}) {text})", converted(value, kind)
    if form == "negate":
        return f"(- {text})", operate("*", np.int32(-1), value)
    if form in ("byte", "char"):
        whole = int(converted(value, np.int32))
        return f"(+({form}) {text})", np.int32((whole + 128) % 256 - 128 if form == "byte" else whole % 65536)
    if form == "less":
        return f"({text} < {other_text} ? 1 : 0)", np.int32(operate("<=>", other, value) == 1)
    result = operate(form, value, other)
    return (text, value) if result is None else (f"({text} {form} {other_text})", result)


@pytest.mark.parametrize("seed", ROUNDS)
def test_arithmetic_is_that_of_java(seed, xylem, model):
    random = Random(seed)
    with np.errstate(all="ignore"):
        cases = [random_expression(random, random.randint(1, 4)) for _ in range(500)]
    helpers = "".join(f'static {name} same({name} x) {{ return x; }}\n'
                      f'static void show({name} x) {{ println("{name} " + x); }}\n' for name in TYPES)
    body = "".join(f"show({text});\n" for text, _ in cases)
    done = xylem("run", model(f"{helpers}protected void init() {{\n{body}}}"), "--steps", 0)
    for (text, value), line in zip(cases, done.stdout.splitlines(), strict=True):
        name, digits = line.split()
        assert repr(TYPES[name](digits)) == repr(value) and TYPES[name] is type(value), text
