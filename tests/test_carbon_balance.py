"""In the models of function, what comes in is what is kept plus what is lost, after every step."""
import csv
import io

import pytest
from conftest import ROOT
from pytest import approx


@pytest.fixture
def record(xylem):
    """Gives a list of values for each measure."""
    def run(name, steps, *settings, **measures):
        options = [w for item in measures.items() for w in ("--measure", "=".join(item))]
        options += [w for setting in settings for w in ("--set", setting)]
        done = xylem("run", ROOT / "models" / name, "-n", steps, *options)
        assert done.stderr == ""
        rows = list(csv.DictReader(io.StringIO(done.stdout)))
        return [[float(row[key]) for row in rows] for key in measures]
    return run


def check_balance(gained, kept, lost):
    assert gained[-1] > kept[0] and lost[-1] > 0
    assert [kept[0] + g for g in gained] == approx([k + out for k, out in zip(kept, lost)], rel=1e-9)


def test_source_sink(record):
    *balance, head = record("source_sink.rgg", 54, "light_days=9", gained="fixed",
                            kept="reserve + sum((* Organ *).mass)", lost="respired",
                            head="sum((* Head *).mass)")
    check_balance(*balance)
    assert head[40] == 0 < head[-1]


def test_self_pruning(record):
    *balance, fallen = record("self_pruning.rgg", 9, "spacing=3", gained="fixed", kept="standing()",
                              lost="respired + leaf_litter + dead_wood + seeds", fallen="dead_wood")
    check_balance(*balance)
    assert fallen[2] == 0 < fallen[-1]


def test_competition(record):
    *balance, lead = record("competition.rgg", 22, gained="fixed",
                            kept="sum((* Organ *).mass) + sum((* Plant *).reserve)",
                            lost="respired + litter", lead="living(true) - living(false)")
    check_balance(*balance)
    assert lead[10] < 0 < lead[-1]


def test_transport(record):
    measures = {"gained": "loaded", "kept": "volume * sum((* Segment *).sugar)",
                "lost": "sum((* Sink *).stored)"}
    hourly = record("transport.rgg", 24, **measures)
    check_balance(*hourly)
    assert hourly[0][-1] == approx(10 * 9 * 24 / 3.14159265, rel=1e-3), "ten leaves load a half sine"
    assert [values[-1] for values in record("transport.rgg", 4, "hours=6", **measures)] == approx(
        [values[-1] for values in hourly], rel=1e-3)
