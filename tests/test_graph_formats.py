"""The graph as .txt, .jsonl, .dot and .csv."""
import csv
import re

import pytest
from turtle_files import read_nodes

TANGLE = r'''
module Organ(int id, String label)
    { double mass = 0.0 / 0; boolean ripe = true; Node friend; int[] counts = {1, 2}; }
module Cell(float x);
protected void init() [
    Axiom ==> M(2) a:Organ(7, "=1+1") [ RU(90) f:F(1.5) ] b:Organ(8, "say \"hi\", <b>&\\").(friend = f),
        a /> Cell(0.1) Cell(1e10) -EDGE_3-> a, a -EDGE_0-> b;
]
'''


@pytest.fixture
def write(xylem, model, tmp_path):
    def call(text, name):
        xylem("run", model(text), "--steps", 0, "-o", name)
        return tmp_path / name
    return call


@pytest.mark.parametrize("word", [
    "",
    "F(1) [ RU(30) Bud(2, 0.5) ] Bud(1, 1)",
    "[ F(1, 0.25) [ F(2, -1, 3) ] ] [ AdjustLU ] F0 [ P(2) ]",
    "Box(1, 2, 3) Scale(1, 2, 0.1) Translate(0, -1.0E-5, 1.0E10)",
])
def test_word_reads_as_it_was_written(write, word):
    text = f"module Bud(int n, float x); protected void init() [ Axiom ==> {word}; ]"
    assert write(text, "graph.txt").read_text() == word + "\n"


def test_further_successors_stand_in_braces(write):
    text = "protected void init() [ Axiom ==> a:F(1) F(2), a F(3) F(4), a [ F(5) ]; ]"
    assert write(text, "graph.txt").read_text() in ("F(1) [ F(5) ] { F(3) F(4) } F(2)\n",
                                                    "F(1) [ F(5) ] { F(2) } F(3) F(4)\n")


def test_jsonl(write):
    nodes = read_nodes(write(TANGLE, "graph.jsonl"))
    assert [node["id"] for node in nodes] == list(range(8))
    assert [node["type"] for node in nodes] == "RGGRoot M Organ RU F Organ Cell Cell".split()
    assert nodes[2]["edges"] == {"successor": [5], "branch": [3], "refine": [6], "EDGE_0": [5]}
    assert nodes[7]["edges"] == {"EDGE_3": [2]}
    assert nodes[5]["fields"] == {"id": 8, "label": 'say "hi", <b>&\\', "mass": "NaN", "ripe": True,
                                  "friend": {"node": 4}, "counts": [1, 2]}
    assert nodes[4]["segment"] == {"length": 1.5, "diameter": 0.1}
    assert nodes[4]["position"] == [0, 0, 2] and nodes[6]["position"] == [0, 0, 0]


def test_dot(write):
    text = write(TANGLE, "graph.dot").read_text()
    edges = set(re.findall(r"n(\d) -> n(\d)(?: \[style=(\w+)(?:.*label=(\w+))?\])?;", text))
    assert len(edges) == 9
    assert edges >= {("2", "5", "", ""), ("2", "3", "dashed", ""), ("2", "6", "dotted", "refine"),
                     ("2", "5", "dotted", "EDGE_0"), ("7", "2", "dotted", "EDGE_3")}
    assert r'n5 [label="Organ(8, \"say \\\"hi\\\", \\u003cb>&amp;\\\\\")"];' in text


def test_table(write):
    with write(TANGLE, "graph.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [(row["parent"], row["edge"]) for row in rows] == [
        ("", ""), ("0", "successor"), ("1", "successor"), ("2", "branch"), ("3", "successor"),
        ("2", "successor"), ("2", "refine"), ("6", "successor")]
    assert (rows[2]["id"], rows[2]["field.id"], rows[2]["label"], rows[2]["z"]) == ("2", "7", "'=1+1", "2")
    assert (rows[5]["label"], rows[5]["friend"]) == ('say "hi", <b>&\\', "4")
    assert (rows[6]["field.x"], rows[6]["label"], rows[4]["segment_diameter"]) == ("0.1", "", "0.1")
