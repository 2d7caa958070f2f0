"""Runs the models of tests/language and tests/fuzz/found, which carry their expectations in comments.

// steps: run:3,report     the plan; by default one step, or none if there is no method to run
// seed: 42
// expect: text            each printed line, in order
// word: F(1) [ A ]        the final graph
// error: words            on the line where an error is reported
"""
import re

import pytest
from conftest import ROOT

CASES = sorted([*(ROOT / "tests/language").rglob("*.rgg"), *ROOT.glob("tests/fuzz/found/*.rgg")])


def notes(text, name):
    return re.findall(rf"// {name}: ?(.*)", text)


@pytest.mark.parametrize("way", ["usual", "plain"])
@pytest.mark.parametrize("case", CASES, ids=lambda case: f"{case.parent.name}/{case.stem}")
def test_case(case, way, xylem, tmp_path):
    text = case.read_text()
    errors = [(number, note) for number, line in enumerate(text.splitlines(), 1)
              for note in notes(line, "error")]
    words, lines = notes(text, "word"), notes(text, "expect")
    assert errors or words or lines, "the case expects nothing"
    steps = notes(text, "steps") or ["1" if re.search(r"^public void \w+\(\)", text, re.MULTILINE) else "0"]
    done = xylem("run", case, "--steps", steps[0], "--seed", (notes(text, "seed") or [1])[0],
                 "-o", "word.txt", status=1 if errors else 0,
                 env={"XYLEM_PLAIN": "1"} if way == "plain" else {})
    assert done.stdout.splitlines() == lines
    reported = re.findall(rf"{case.name}:(\d+):\d+: error: (.*)", done.stderr)
    assert [int(number) for number, _ in reported] == [number for number, _ in errors], done.stderr
    for (_, expected), (_, message) in zip(errors, reported):
        assert expected in message
    if words:
        assert (tmp_path / "word.txt").read_text().split() == " ".join(words).split()
