"""Every model in models/ runs as its header says, and shows what it claims to teach."""
import re
import shlex
import shutil

import numpy as np
import pytest
from conftest import ROOT
from example_models import SMALL_PICTURE, grow_plant, header_command, shows_something
from pytest import approx
from turtle_files import read_surfaces

MODELS = sorted(path for path in (ROOT / "models").iterdir() if path.suffix in (".rgg", ".lsys"))


@pytest.fixture
def grow(xylem, tmp_path):
    return lambda name, *options: grow_plant(xylem, tmp_path, ROOT / f"models/{name}.rgg", *options)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_the_header_command_runs(xylem, tmp_path, path):
    shutil.copytree(path.parent, tmp_path, dirs_exist_ok=True)
    arguments = header_command(path)
    arguments[1] = path.name
    done = xylem(*arguments, *SMALL_PICTURE)
    assert "warning" not in done.stderr
    for output in (tmp_path / name for option, name in zip(arguments, arguments[1:]) if option == "-o"):
        assert output.stat().st_size > 0
        if output.suffix == ".png":
            assert shows_something(output)


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_the_gallery_shows_the_model(path):
    page = (ROOT / "docs/gallery.md").read_text()
    row = re.search(rf"\((images/\S+)\).*\(\.\./models/{path.name}\).*`xylem (.*)`", page)
    assert row, f"run scripts/make_pictures.py {path.stem}"
    assert shlex.split(row[2])[2:] == header_command(path)[2:]
    assert (ROOT / "docs" / row[1]).stat().st_size < 40_000
    assert shows_something(ROOT / "docs" / row[1])


def test_the_title_picture_is_small_and_not_blank():
    picture = ROOT / "docs/images/spruce.png"
    assert picture.stat().st_size < 250_000 and shows_something(picture)


def test_spruce_branches_sink_and_wood_thickens_with_age(grow):
    plant = grow("spruce", "--steps", 8, "--set", "leader=0.5")
    stem = plant.field("Unit", "rank") == 0
    assert plant.field("Unit", "diameter")[stem] == approx(0.008 * np.arange(9, 0, -1), rel=1e-5)
    assert plant.places("Top")[0] == approx([0, 0, 0.55 + 8 * 0.5], abs=0.25)
    assert 8 * 9 <= plant.count("Joint") <= 8 * 11
    angles = plant.field("Joint", "angle")[np.argsort(plant.places("Joint")[:, 2])]
    first = (6 * 52 + 4 * 64) / 10
    assert angles[-9:].mean() == approx(first, abs=4)
    assert angles[:9].mean() == approx(110 - (110 - first) * 0.85 ** 7, abs=2)


def test_spruce_needles_are_drawn_for_young_units_only(xylem, grow, tmp_path):
    plant = grow("spruce", "--steps", 3, "--set", "needle_life=2", "-o", "spruce.obj")
    lengths = plant.field("Unit", "length")[plant.field("Unit", "age") < 2]
    bark, *needles = read_surfaces(tmp_path / "spruce.obj").values()
    area = np.floor(lengths * 150).sum() * 0.038 ** 2 / 5
    assert sum(surface.area() for surface in needles) == approx(area, rel=0.01)


@pytest.mark.parametrize("steps", range(5))
def test_koch_curve_grows_between_fixed_ends(grow, steps):
    plant = grow("koch", "--steps", steps)
    assert plant.field("F", "length") == approx([3.0 ** -steps] * 4 ** steps, rel=1e-5)
    assert plant.tips("F")[-1] == approx([1, 0, 0], abs=1e-5)
    assert plant.tips("F")[:, 2].max() == approx(3 ** 0.5 / 6 if steps else 0, abs=1e-5)


def test_stochastic_tree_is_a_branching_process(xylem):
    def buds(*options):
        model = ROOT / "models/stochastic_tree.rgg"
        return int(xylem("run", model, "--steps", 4, "--eval", "count((* Bud *))", *options).stdout)

    counts = [buds("--seed", seed) for seed in range(40)]
    # Three Galton-Watson processes whose offspring has mean 2 and variance 0.6.
    variance = 3 * 0.6 * 2 ** 3 * (2 ** 4 - 1)
    assert np.mean(counts) == approx(3 * 2 ** 4, abs=3 * (variance / 40) ** 0.5)
    assert np.std(counts) == approx(variance ** 0.5, rel=0.35)
    assert buds("--set", "fates=0,0,1,0") == 3 * 2 ** 4


@pytest.mark.parametrize("steps", [0, 1, 9, 13, 14, 20])
def test_signal_climbs_one_internode_a_step(grow, steps):
    plant = grow("signal", "--steps", steps)
    assert list(plant.field("Internode", "signal")) == [place == steps for place in range(14)]
    assert sorted(plant.places("Flower")[:, 2]) == approx(0.05 * np.arange(1, min(steps, 14) + 1))


def test_crowded_buds_rest_and_the_others_grow(grow):
    before, after = grow("crowding", "--steps", 7), grow("crowding", "--steps", 8)
    free = []
    for bud in before.all("Bud"):
        ways = before.tips("Shoot") - bud["position"]
        gaps = np.linalg.norm(ways, axis=1)
        if not any((gaps > 0.001) & (gaps < 0.6) & (ways @ bud["head"] > gaps * np.cos(np.radians(70)))):
            free.append(np.add(bud["position"], np.multiply(bud["head"], 0.3)))
    assert 0 < len(free) < before.count("Bud")
    expected = np.vstack([before.tips("Shoot"), free])
    assert np.sort(after.tips("Shoot"), axis=0) == approx(np.sort(expected, axis=0), abs=1e-6)


def test_pruning_takes_what_a_cut_twig_bore(grow):
    wild, clipped = grow("pruning", "--steps", "grow:6"), grow("pruning", "--steps", "grow:6,clip")
    distances = np.linalg.norm(wild.tips("Twig") - [0, 0, 0.78], axis=1)
    outside = {twig["id"] for twig, distance in zip(wild.all("Twig"), distances) if distance > 0.38}

    def kept(node):
        if node["id"] in outside:
            return []
        children = wild.targets(node, "successor", "branch")
        return [node["position"]] * (node["type"] == "Twig") + sum(map(kept, children), [])

    expected = kept(wild.nodes[0])
    assert 0 < len(expected) < wild.count("Twig") - len(outside)
    assert sorted(clipped.places("Twig").tolist()) == sorted(expected)


@pytest.mark.parametrize("exponent", [2, 2.5])
def test_pipes_add_up_to_the_leaves(grow, exponent):
    plant = grow("pipe_model", "--steps", 8, "--set", f"exponent={exponent}")
    tufts = [plant.borne(shoot, "Tuft") for shoot in plant.all("Shoot")]
    assert tufts[0] == plant.count("Tuft") > 50
    assert (plant.field("Shoot", "diameter") / 0.006) ** exponent == approx(tufts, rel=1e-4)


def board(plant):
    cells = np.zeros((16, 16), int)
    cells[plant.field("Cell", "row"), plant.field("Cell", "column")] = plant.field("Cell", "alive")
    return cells


def test_the_glider_glides_round_the_board(grow):
    expected = board(grow("game_of_life", "--steps", 0))
    assert (board(grow("game_of_life", "--steps", 64)) == expected).all()
    expected[1:4, 1:4], expected[0, :], expected[:3, 0] = [[0, 1, 0], [0, 0, 1], [1, 1, 1]], 0, 0
    assert (board(grow("game_of_life", "--steps", 4)) == expected).all()


def test_life_follows_conways_rule_from_a_random_start(grow):
    cells = board(grow("game_of_life", "--steps", 0, "--set", "soup=0.3"))
    for _ in range(10):
        block = sum(np.roll(cells, (down, right), (0, 1)) for down in (-1, 0, 1) for right in (-1, 0, 1))
        cells = ((block == 3) | ((block == 4) & (cells == 1))).astype(int)
    assert cells.sum() > 10
    assert (board(grow("game_of_life", "--steps", 10, "--set", "soup=0.3")) == cells).all()


def test_the_two_scales_agree(grow):
    plant = grow("two_scales")
    owner = {part["id"]: axis for axis in plant.all("Axis") for part in plant.targets(axis, "refine")}

    def check(node, axis):
        """An axis is a chain of successors, and a branch starts one of the axes that it bears."""
        if node["type"] in ("Internode", "Bud"):
            assert owner[node["id"]] is axis
        for child in plant.targets(node, "successor"):
            check(child, axis)
        for turn in plant.targets(node, "branch"):
            side = owner[turn["edges"]["successor"][0]]
            assert side["id"] in axis["edges"]["branch"]
            check(turn, side)

    check(plant.targets(plant.nodes[0], "successor")[0], plant.all("Axis")[0])
    assert plant.count("Axis") == plant.count("Bud") > 10
    for axis in plant.all("Axis"):
        length = 0.1 * (len(axis["edges"]["refine"]) - 1)
        assert axis["fields"]["grown"] == approx(length, rel=1e-5)
        assert -1e-5 < length - axis["fields"]["reach"] < 0.1 + 1e-5


def test_sunflower_leaves_follow_the_golden_angle_and_grow_logistically(grow):
    plant = grow("sunflower", "--steps", 16)
    leaves = sorted(plant.all("Leaf"), key=lambda leaf: leaf["position"][2])
    azimuths = [np.degrees(np.arctan2(leaf["left"][1], leaf["left"][0])) for leaf in leaves]
    assert np.diff(azimuths) % 360 == approx([137.5] * 13)
    sizes = [0.1]
    for _ in range(15):
        sizes.append(sizes[-1] * (1.6 - 0.6 * sizes[-1]))
    assert [leaf["fields"]["size"] for leaf in leaves] == approx(sizes[:1:-1], rel=1e-5)
    assert plant.field("Head", "size") == approx([sizes[1]])
    assert plant.count("Apex") == 0
