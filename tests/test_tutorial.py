"""The course: its commands run and print what it says, its code is real, and its solutions solve."""
import re
import shlex
import shutil

import numpy as np
import pytest
from conftest import ROOT
from example_models import SMALL_PICTURE, grow_plant, header_command, shows_something
from pytest import approx

COURSE = ROOT / "docs/tutorial"
LESSONS = sorted(COURSE.glob("[0-9]*.md"))
SOLUTIONS = sorted(COURSE.glob("solutions/*.rgg"))
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)


@pytest.fixture
def grow(xylem, tmp_path):
    return lambda name, *options: grow_plant(xylem, tmp_path, next(COURSE.rglob(f"{name}.rgg")), *options)


def blocks(lesson):
    return re.findall(r"^```(\w*)\n(.*?)^```$", lesson.read_text(), re.S | re.M)


def run_script(xylem, script):
    """What a block of commands prints."""
    printed = ""
    for program, *arguments in map(shlex.split, script.replace("\\\n", "").splitlines()):
        assert program == "xylem"
        printed += xylem(*arguments, *(SMALL_PICTURE if arguments[0] == "run" else [])).stdout
    return printed


@each_lesson
def test_commands_print_what_the_lesson_shows(xylem, tmp_path, lesson):
    shutil.copy(lesson.with_suffix(".rgg"), tmp_path)
    printed = None
    for language, text in blocks(lesson):
        if language == "sh":
            printed = run_script(xylem, text)
        elif language == "text":
            assert printed == text
    assert printed is not None


@each_lesson
def test_code_in_a_lesson_is_in_its_model(lesson):
    model = " ".join(lesson.with_suffix(".rgg").read_text().split())
    shown = [text for language, text in blocks(lesson) if language not in ("sh", "text")]
    assert shown
    for code in shown:
        assert " ".join(code.split()) in model


@each_lesson
def test_a_lesson_links_its_picture_and_solutions(lesson):
    links = re.findall(r"\]\((.*?)\)", re.sub(r"```.*?```", "", lesson.read_text(), flags=re.S))
    assert [link for link in links if not (COURSE / link).exists()] == []
    assert (COURSE / f"images/{lesson.stem}.png").stat().st_size < 60_000
    assert shows_something(COURSE / f"images/{lesson.stem}.png")
    solutions = {f"solutions/{path.name}" for path in SOLUTIONS if path.name[:2] == lesson.name[:2]}
    assert solutions and solutions <= set(links)
    assert f"({lesson.name})" in (COURSE / "README.md").read_text()


@pytest.mark.parametrize("path", sorted(COURSE.rglob("*.rgg")), ids=lambda path: path.stem)
def test_the_header_command_runs(xylem, tmp_path, path):
    shutil.copy(path, tmp_path)
    assert xylem(*header_command(path), *SMALL_PICTURE).stderr == ""
    assert shows_something(tmp_path / f"{path.stem}.png")


def test_first_rules(grow):
    assert grow("01-two-segments").count("F") == 10
    assert [grow("01-doubling", "--steps", steps).count("F") for steps in range(1, 6)] == [1, 3, 7, 15, 31]


def test_hexagon_closes(grow):
    corners = grow("02-hexagon").tips("F")
    assert corners[-1] == approx([0, 0, 0], abs=1e-9)
    assert np.linalg.norm(corners - corners.mean(axis=0), axis=1) == approx([1] * 6)


def test_mirrored_tendril(grow):
    assert grow("02-mirror").tips("F") == approx(grow("02-turtle").tips("F") * [-1, 1, 1])


def test_opposite_leaves(grow):
    on_stem = [leaf for leaf in grow("03-opposite").all("Leaf") if leaf["head"][2] > 0.9999
               and np.hypot(*leaf["position"][:2]) < 1e-6]
    pairs = np.reshape([leaf["up"] for leaf in sorted(on_stem, key=lambda leaf: leaf["position"][2])],
                       (4, 2, 3))
    assert pairs[:, 0] == approx(-pairs[:, 1])
    assert (pairs[1:, 0] * pairs[:-1, 0]).sum(axis=1) == approx([0] * 3, abs=1e-9)


def test_dormant_buds_count_like_fibonacci(grow):
    counts = [grow("03-dormant", "--steps", steps).count("Bud", "Dormant") for steps in range(1, 7)]
    assert counts == [2, 3, 5, 8, 13, 21]


def test_tree_ends_in_blossom_and_the_shrub_is_broader(grow):
    tree, shrub = grow("04-parameters"), grow("04-shrub")
    assert tree.count("Bud") == 0 and tree.count("Blossom") == tree.count("F") + 1
    assert shrub.radius("F") > 1.3 * tree.radius("F")
    assert shrub.tips("F")[:, 2].max() == approx(tree.tips("F")[:, 2].max(), rel=0.1)


def test_twigs_do_not_branch(grow):
    def deepest(plant, node):
        return max([0, *(deepest(plant, child) for child in plant.targets(node, "successor")),
                    *(1 + deepest(plant, child) for child in plant.targets(node, "branch"))])

    free, ranked = grow("04-parameters"), grow("04-rank")
    assert deepest(ranked, ranked.nodes[0]) == 2 < deepest(free, free.nodes[0])


def test_late_flowers_have_three_leaves(grow):
    def fewest_leaves(plant):
        return min(plant.borne(seed, "Leaf") for seed in plant.all("Translate"))

    assert (fewest_leaves(grow("05-chance")), fewest_leaves(grow("05-late"))) == (0, 3)


def test_three_flowers_in_four_are_red(grow):
    paints = grow("05-colours", "--steps", 1, "--set", "plants=2000", "--set", "flowering=1")
    assert set(paints.field("Flower", "paint")) == {0xC8402F, 0xFFFFFF}
    assert (paints.field("Flower", "paint") == 0xC8402F).mean() == approx(0.75, abs=0.03)


def test_hinges_stop_at_the_level(grow):
    free = grow("06-update-rules").field("Hinge", "angle")
    assert free.max() > 90
    assert grow("06-level").field("Hinge", "angle") == approx(np.minimum(free, 90))


def test_internodes_stretch_to_three_times_their_length(grow):
    ages = np.arange(59, -1, -1)
    assert grow("06-stretch").field("Internode", "length") == approx(0.15 - 0.1 * 0.8 ** ages, rel=1e-5)


def test_the_report_measures_the_tree(xylem, grow):
    plant = grow("07-width")
    printed = xylem("run", COURSE / "solutions/07-width.rgg", "--steps", "grow:9,report").stdout
    lengths = plant.field("Shoot", "length")
    assert {name: float(value) for name, value in re.findall(r"(.*): (\S+)", printed)} == approx({
        "buds": plant.count("Bud"), "wood": lengths.sum(), "height": plant.places("Bud")[:, 2].max(),
        "radius": np.hypot(*plant.places("Bud")[:, :2].T).max(), "long shoots": sum(lengths > 0.5)}, rel=1e-5)
    assert plant.places("Shoot")[:, 2].max() < 2.6 < plant.places("Bud")[:, 2].max()


def test_cross_sections_follow_the_buds(grow):
    plant = grow("07-pipes")
    buds = np.array([plant.borne(shoot, "Bud") for shoot in plant.all("Shoot")])
    assert plant.field("Shoot", "diameter") ** 2 / buds == approx([0.008 ** 2] * len(buds), rel=1e-5)


def spruces(grow, solution):
    return grow("08-spruce", "--steps", 7), grow(solution, "--steps", 7)


def thickening(grow, solution):
    """How much thicker a solution makes each unit of the spruce, and which units are the stem."""
    plain, changed = spruces(grow, solution)
    assert np.array_equal(changed.tips("Unit"), plain.tips("Unit"))
    gain = changed.field("Unit", "diameter") / plain.field("Unit", "diameter")
    return gain, np.hypot(*plain.tips("Unit")[:, :2].T) < 1e-9


def test_all_growth_units_thicken(grow):
    gain, _ = thickening(grow, "08-thick-units")
    assert np.allclose(gain, 2)


def test_only_the_stem_thickens(grow):
    gain, stem = thickening(grow, "08-thick-stem")
    assert stem.sum() == 8 and gain[stem].max() > 2
    assert (gain[stem] > 1).sum() == 7  # the youngest unit has not had a year yet
    assert (gain[~stem] == 1).all()


def test_the_crown_gets_slimmer(grow):
    plain, slim = spruces(grow, "08-slim-crown")
    assert slim.radius("Unit") < 0.7 * plain.radius("Unit")
    assert slim.places("Top") == approx(plain.places("Top"))
    assert slim.count("Joint") == plain.count("Joint")


def test_main_branches_get_fewer(grow):
    plain, sparse = spruces(grow, "08-few-branches")
    assert (plain.count("Joint"), sparse.count("Joint")) == (7 * 9, 7 * 4)
    assert sparse.radius("Unit") == approx(plain.radius("Unit"), rel=0.01)
    assert sparse.places("Top") == approx(plain.places("Top"))


def rosette_places(grow, name):
    """Of three shrubs together, as one is only a sample."""
    return np.vstack([grow(name, "--seed", seed).places("Rosette") for seed in (1, 2, 3)])


def test_the_shrub_leans_from_the_roof_and_shades_itself(grow, tmp_path):
    shaded, free = rosette_places(grow, "09-light"), rosette_places(grow, "09-open-field")
    assert shaded[:, 0].mean() > 0.15 and abs(free[:, 0].mean()) < 0.075
    assert len(free) > 1.3 * len(shaded)
    grow("09-light", "--data", ".")
    rosettes, watts = np.loadtxt(tmp_path / "harvest.csv", delimiter=",", skiprows=1).T
    assert watts[-1] / rosettes[-1] < 0.6 * watts[0] / rosettes[0]


def test_rosettes_in_debt_are_shed(grow):
    def under_the_roof(name):
        return (rosette_places(grow, name)[:, 0] < -0.15).sum()

    thrifty = grow("09-upkeep")
    assert thrifty.field("Rosette", "store").min() >= 0
    assert 20 < thrifty.count("Rosette") < thrifty.count("Shoot")
    assert under_the_roof("09-upkeep") < 0.6 * under_the_roof("09-light")


def mean_watts(xylem, folder, path, parameter):
    """By the parameter's value, from the first sweep that a lesson or a solution's header shows."""
    text = path.read_text().replace("\\\n//", "").replace("\\\n", "")
    shutil.copy(path.with_suffix(".rgg"), folder)
    arguments = shlex.split(re.search(r"xylem (sweep \S+\.rgg .*)", text)[1])
    xylem(*arguments)
    rows = np.genfromtxt(folder / arguments[arguments.index("-o") + 1], delimiter=",", names=True)
    return {value: rows["watts"][rows[parameter] == value].mean() for value in np.unique(rows[parameter])}


def test_leaves_in_rows_catch_the_least_light(xylem, tmp_path):
    watts = mean_watts(xylem, tmp_path, COURSE / "10-parameter-study.md", "divergence")
    assert sorted(watts, key=watts.get)[:2] == [120, 144]
    assert 2 * watts[144] < watts[138] < max(watts.values())


def test_scatter_fills_the_valleys(xylem, tmp_path):
    watts = mean_watts(xylem, tmp_path, COURSE / "solutions/10-sloppy.rgg", "divergence")
    assert min(watts[120], watts[144]) > 0.8 * watts[137.5]


def test_level_leaves_catch_the_most(xylem, tmp_path):
    watts = mean_watts(xylem, tmp_path, COURSE / "solutions/10-tilt.rgg", "tilt")
    assert sorted(watts, key=watts.get) == [10, 30, 50, 70, 90]
