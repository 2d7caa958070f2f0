"""Terrain from its three sources, its mesh, scattering, and the forest and meadow that use it."""
import json
import struct
import subprocess

import numpy as np
import pytest
from PIL import Image

from conftest import ROOT

GRID = "ncols 3\nnrows 2\nxllcorner 100\nyllcorner 200\ncellsize 10\nNODATA_value -1\n7 8.5 9\n1 2 4\n"


@pytest.fixture
def ask(xylem, model):
    """Runs statements on a terrain `t`, and returns the numbers that they print, by line."""

    def run(terrain, statements, *options):
        name = model(
            f"protected void init() {{ Terrain t = new Terrain({terrain}); {statements} [ Axiom ==> t; ] }}"
        )
        lines = xylem("run", name, "--steps", 0, *options).stdout.splitlines()
        return np.array([line.strip("()").replace(",", " ").split() for line in lines], float)

    return run


@pytest.fixture
def refusal(xylem, model):
    def run(expression):
        return xylem(
            "run", model(f"protected void init() {{ println({expression}); }}"), "--steps", 0, status=1
        ).stderr

    return run


def read_glb(path):
    data = path.read_bytes()
    (size,) = struct.unpack_from("<I", data, 12)
    return json.loads(data[20:][:size])


def read_ply(path):
    """The vertices as a record array."""
    header, body = path.read_bytes().split(b"end_header\n", 1)
    vertices = header.decode().split("element vertex ")[1].split("element ")[0].splitlines()
    kinds = {"float": "<f4", "double": "<f8", "uchar": "u1"}
    layout = [(line.split()[2], kinds[line.split()[1]]) for line in vertices[1:]]
    return np.frombuffer(body, layout, int(vertices[0]))


def test_a_grid_has_north_at_the_top_and_heights_at_cell_centres(ask, tmp_path):
    (tmp_path / "g.asc").write_text(GRID)
    found = ask(
        '"g.asc"',
        "println(t.width); println(t.depth); println(t.easting); println(t.northing);"
        "println(t.height(0, 0)); println(t.height(10, 10)); println(t.height(15, 0));"
        "println(t.height(99, 99));",
    )
    assert found.ravel().tolist() == [20, 10, 105, 205, 1, 8.5, 3, 9]


@pytest.mark.parametrize(
    "text",
    [
        GRID.replace("\n", "\r\n"),
        GRID.replace("\n", "\r"),
        "\ufeff" + GRID,
        GRID.replace("\n", "  \n\n "),
        GRID.upper(),
        GRID.replace(" ", "\t"),
        GRID.replace("8.5", "8,5"),
        GRID.replace("9\n1", "9 1"),
    ],
)
def test_a_grid_reads_the_same_however_it_was_saved(ask, tmp_path, text):
    (tmp_path / "g.asc").write_bytes(text.encode())
    assert ask('"g.asc"', "println(t.height(10, 10)); println(t.height(20, 0));").ravel().tolist() == [8.5, 4]


@pytest.mark.parametrize(
    "old, new, message",
    [
        ("8.5", "x", "g.asc:7: `x` is not a number"),
        ("8.5", "1,250", "g.asc:7: `1,250` is not a number"),
        (" 4\n", "\n", "g.asc:8: the grid ends after 5 of its 3 by 2 heights"),
        (" 4\n", " 4 5\n", "g.asc:8: the grid has more than"),
        ("cellsize 10\n", "", "lacks cellsize"),
        ("cellsize", "dx", "g.asc:5: `dx` does not belong in the header"),
        ("ncols 3", "ncols 3e9", "more than the limit"),
    ],
)
def test_a_bad_grid_names_line_and_cause(refusal, tmp_path, old, new, message):
    (tmp_path / "g.asc").write_text(GRID.replace(old, new))
    assert message in refusal('new Terrain("g.asc")')


@pytest.mark.parametrize(
    "expression, message",
    [
        ("new Terrain(0, 1, 1)", "a width above 0"),
        ("new Terrain(1, 1, 1, 100000, 0.5)", "more than the limit"),
        ("new Terrain(1, 1, 1, 0, 0.5)", "at least 2 of each"),
        ("new Terrain(1, 1, 1, 8, 2)", "roughness is from 0 to 1"),
        ("new Terrain(1, 1, 1).scatter(0)", "spacing must be above 0"),
        ("new Terrain(1, 1, 1).scatter(1e-6)", "the limit is 5000000"),
        ('new Terrain("none.asc")', "none.asc"),
        ('new Terrain("Model.rgg", 1, 1)', "Model.rgg: this is not a PNG"),
        ('new Terrain("../outside.asc")', "may not read"),
    ],
)
def test_bad_arguments_are_refused(refusal, expression, message):
    assert message in refusal(expression)


def test_slope_and_normal_of_a_tilted_plane(ask, tmp_path):
    rows = "\n".join(" ".join(str(0.6 * x + 0.8 * y) for x in range(0, 10, 2)) for y in range(8, -1, -2))
    (tmp_path / "g.asc").write_text(f"ncols 5\nnrows 5\ncellsize 2\n{rows}")
    found = ask(
        '"g.asc"',
        'println(t.height(3.3, 1.1) + " " + t.slope(3.3, 1.1) + " " + t.slope(1, 7.5));'
        "println(t.normal(5, 5));",
    )
    assert found == pytest.approx(np.array([[2.86, 45, 45], np.array([-0.6, -0.8, 1]) / 2**0.5]), abs=1e-4)


@pytest.mark.parametrize("kind, white", [(np.uint8, 255), (np.uint16, 65535)])
def test_a_grey_picture_runs_from_black_to_the_relief(ask, refusal, tmp_path, kind, white):
    Image.fromarray(np.array([[white, 0, 0], [0, 0, white // 5]], kind)).save(tmp_path / "h.png")
    found = ask('"h.png", 100, 30', "println(t.depth); println(t.height(0, 50)); println(t.height(100, 0));")
    assert found.ravel() == pytest.approx([50, 30, 6])
    assert "Terrain(file, width, relief)" in refusal('new Terrain("h.png")')


def test_fractal_hills_follow_their_seed_alone(ask):
    heights = "for (int i : 0:16) for (int j : 0:16) println(t.height(i, j));"
    first = ask("16, 5, 7, 16, 0.5", heights)
    assert (first.min(), first.max()) == (0, 5)
    assert np.array_equal(first, ask("16, 5, 7, 16, 0.5", heights, "--seed", 9))
    assert not np.allclose(first, ask("16, 5, 8, 16, 0.5", heights))
    steps = [
        np.abs(np.diff(ask(f"16, 5, 7, 16, {r}", heights).reshape(17, 17), 2)).mean() for r in (0.1, 0.9)
    ]
    assert steps[0] < steps[1] / 2


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_scattered_points_keep_their_distance_and_leave_no_room(ask, seed):
    spacing = 0.7 + seed / 5
    points = ask(
        f"20, 6, {seed}",
        f"for (Point3d p : t.scatter({spacing})) "
        'println(p.x + " " + p.y + " " + (p.z - t.height(p.x, p.y)));',
        "--seed",
        seed,
    )
    assert points[:, :2].min() >= 0 and points[:, :2].max() <= 20 and not points[:, 2].any()
    distances = np.linalg.norm(points[:, None, :2] - points[None, :, :2], axis=2)
    assert (distances + 99 * np.eye(len(points))).min() >= spacing
    probes = np.random.default_rng(seed).uniform(0, 20, (2000, 2))
    assert np.linalg.norm(probes[:, None] - points[None, :, :2], axis=2).min(axis=1).max() < 2 * spacing


def test_nodata_is_a_hole(ask, tmp_path):
    (tmp_path / "g.asc").write_text("ncols 3\nnrows 2\ncellsize 10\nnodata_value -1\n0 0 -1\n0 0 -1\n")
    found = ask(
        '"g.asc"',
        "println(t.getSurfaceArea()); println(t.height(15, 5));"
        "for (Point3d p : t.scatter(1)) println(p.x);",
        "-o",
        "t.glb",
    ).ravel()
    assert found[0] == 100 and np.isnan(found[1])
    assert len(found) > 40 and found[2:].max() <= 10


def test_heights_are_those_of_the_drawn_triangles(ask, tmp_path):
    found = ask(
        "8, 3, 5, 4, 0.6",
        "float[] v = t.polygons.getVertexData(); int[] n = t.polygons.getIndexData();"
        "for (int i = 0; i < n.length; i += 3) { double[] p = new double[3];"
        "for (int k : 0:2) p[k] = 0.2 * v[3 * n[i] + k] + 0.3 * v[3 * n[i + 1] + k]"
        "+ 0.5 * v[3 * n[i + 2] + k];"
        "println(p[2] - t.height(p[0], p[1])); }",
    )
    assert len(found) == 32 and np.abs(found).max() < 1e-9


def test_colours_go_by_height_and_slope(ask, tmp_path):
    (tmp_path / "g.asc").write_text("ncols 7\nnrows 2\ncellsize 1\n" + "0 0 0 5 10 10 10\n" * 2)
    ask(
        '"g.asc"',
        "t.setColors(new int[] {0x00FF00, 0x0000FF}); t.setRock(0xFF0000, 40); t.setWalls(2);",
        "-o",
        "t.ply",
    )
    vertices = read_ply(tmp_path / "t.ply")
    colours = {(v["x"], v["z"]): (v["red"], v["green"], v["blue"]) for v in vertices if v["nz"] > 0}
    assert [colours[0, 0], colours[3, 5], colours[6, 10]] == [(0, 255, 0), (255, 0, 0), (0, 0, 255)]
    assert vertices["z"].min() == -2


def test_the_forest_has_500_trees_that_differ_and_stand_where_their_species_does(xylem):
    species = ["Birch", "Beech", "Spruce"]
    questions = [f"count((* {name} *))" for name in species] + [
        f"mean(location((* {name} *)).z)" for name in species
    ]
    questions.append("(* Trunk *).length")
    lines = xylem(
        "run", ROOT / "models/forest.rgg", "--steps", 1, *(w for q in questions for w in ("-e", q))
    ).stdout
    numbers = np.array(lines.split(), float)
    counts, heights, first_shoots = numbers[:3], numbers[3:6], numbers[6:]
    assert counts.sum() >= 500 and counts.min() > 50 and list(heights) == sorted(heights)
    assert len(set(first_shoots)) == len(first_shoots) == counts.sum()


def test_a_forest_goes_into_a_valid_glb_with_instancing(xylem, tmp_path):
    xylem(
        "run", ROOT / "models/forest.rgg", "--steps", 12, "--set", "spacing=30", "--instancing", "-o", "f.glb"
    )
    assert "EXT_mesh_gpu_instancing" in read_glb(tmp_path / "f.glb")["extensionsUsed"]
    report = subprocess.run(
        ["node", ROOT / "tests/formats/validate.js", tmp_path / "f.glb"],
        check=True,
        capture_output=True,
        text=True,
    )
    assert json.loads(report.stdout) == []


def test_the_meadow_shows_grass_and_three_flowers(xylem, tmp_path):
    xylem(
        "run",
        ROOT / "models/meadow.rgg",
        "--steps",
        8,
        "--set",
        "grass_spacing=0.12",
        "--size",
        "300x225",
        "--samples",
        2,
        "-o",
        "m.png",
    )
    red, green, blue = np.array(Image.open(tmp_path / "m.png").convert("RGB"), float).transpose(2, 0, 1)
    assert (green > 1.3 * np.maximum(red, blue)).mean() > 0.1
    assert (red > 3 * green).sum() > 50 and (blue > 2 * red).sum() > 20 and (blue + red > 470).sum() > 5
