"""Seeded random models against independent answers. XYLEM_ROUNDS sets how many are tried."""
import os
from random import Random

import pytest
from naive_rewriter import DECLARATIONS, Graph, Open, random_case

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
