"""Line drawings and charts, parsed as XML and measured."""
import re
import xml.etree.ElementTree as ElementTree

import numpy as np
import pytest
from formats.scenes import BOX, FRUSTUM, LABEL, LINE, MESH, PLANE, POINT, SPHERE, UPRIGHT, Job, turn
from pytest import approx

AREA, STACKED_AREA, BAR, STACKED_BAR, LINES, PIE, SCATTER, XY, HISTOGRAM = range(9)
MARKUP = '</text><script>alert("x")</script> & \'ä\''


def parse(path):
    assert not re.search(r"\bnan\b|\binf\b", path.read_text())
    root = ElementTree.parse(path).getroot()
    for element in root.iter():
        element.tag = element.tag.removeprefix("{http://www.w3.org/2000/svg}")
    # An open line that inherits a fill would be painted as a polygon.
    assert all(path.get("fill") == "none" or path.get("d").endswith("Z") for path in root.iter("path"))
    return root


def runs(element):
    """The points of each stretch that the pen draws without a lift."""
    return [np.array(re.findall(r"-?[\d.]+", run), float).reshape(-1, 2)
            for path in element.iter("path") for run in path.get("d").split("M")[1:]]


def texts(root):
    return [text.text for text in root.iter("text")]


@pytest.fixture
def job():
    job = Job()
    job.material((0, 0.4, 0))
    return job


@pytest.mark.parametrize("plane", [UPRIGHT, turn(2, 90), turn(2, 35), turn(0, -90),
                                   turn(0, 20) @ turn(2, -50)])
def test_flat_model_is_seen_square_on_as_one_path(job, tmp_path, plane):
    at = np.array([5.0, 6, 7])
    for degrees in [0, 0, 0, 0, 90, 90, 180]:
        at = job.segment(at, turn(1, degrees) @ plane, 1, 0.1)
    root = parse(job.save(tmp_path / "hook.svg"))
    run, = runs(root)
    unit = 800 / 4.1
    assert (run - run[0]) / unit == approx(np.array([[0, 0], [0, -4], [2, -4], [2, -3]]), abs=1e-3)
    assert run.min(axis=0) == approx(20 + 0.05 * unit, abs=0.01)
    assert (float(root.get("width")), float(root.get("height"))) == (round(2.1 * unit) + 40, 840)
    path = root.find("g/path")
    assert path.get("stroke") == "#006600" and float(path.get("stroke-width")) == approx(0.1 * unit, abs=0.1)


def test_camera_and_depth_order(job, tmp_path):
    job.segment((0, -1, 0), turn(1, 90), 2, 0.1, job.material((1, 0, 0)))
    job.segment((1, 1, -1), UPRIGHT, 2, 0.1)
    for camera, order in [((0, 0), ["#006600", "#ff0000"]), ((180, 0), ["#ff0000", "#006600"]),
                          (None, ["#006600", "#ff0000"])]:
        root = parse(job.save(tmp_path / "cross.svg", camera=camera))
        assert [path.get("stroke") for path in root.iter("path")] == order
    red, green = runs(parse(job.save(tmp_path / "top.svg", camera=(0, 90))))[::-1]
    assert red[1, 0] > red[0, 0] and green[0, 1] < red[0, 1] and green[0] == approx(green[1])


def test_other_shapes_are_filled_outlines(job, tmp_path):
    job.shape(SPHERE, (1, 0, 0), (0, 0, 3), np.diag([2, 1, 1]))
    job.shape(FRUSTUM, (2, 1, 0))
    square = job.mesh(positions=[[0, 0, 0], [1, 0, 0], [1, 0, 1], [0, 0, 1]], triangles=[0, 1, 2, 0, 3, 2])
    job.shape(MESH, at=(1, 0, 0), detail=square)
    job.shape(PLANE)
    root = parse(job.save(tmp_path / "shapes.svg"))
    assert (root.find("g/ellipse").get("rx"), root.find("g/ellipse").get("ry")) == ("400.00", "200.00")
    areas = [np.cross(run, np.roll(run, -1, axis=0)).sum() / 2 / 200 ** 2 for run in runs(root)]
    assert areas == approx([2, 0.5, 0.5], abs=1e-3)
    assert {path.get("fill") for path in root.iter("path")} == {"#006600"}


def test_labels_and_legend_stay_text(job, tmp_path):
    job.shape(LABEL, detail=job.add("label", text=MARKUP))
    job.shape(LABEL, detail=job.add("label", text="a\x01b\udcff\uffff"))
    job.add("legend", -2, 7, text="<age>")
    root = parse(job.save(tmp_path / "labels.svg"))
    assert texts(root) == ["<age>", "7", "2.5", "-2", MARKUP, "a b\ufffd\ufffd"]


def test_pale_model_gets_dark_paper(tmp_path):
    job = Job()
    job.segment((0, 0, 0), UPRIGHT, 100, 0.01, job.material((1, 1, 1 / 3)))
    root = parse(job.save(tmp_path / "pale.svg"))
    assert root.find("rect").get("fill") == "#1d232a"
    assert float(root.find("g/path").get("stroke-width")) >= 0.5


def test_odd_scenes_give_finite_drawings(job, tmp_path):
    assert not runs(parse(job.save(tmp_path / "empty.svg")))
    for frame in [UPRIGHT, np.zeros((3, 3)), np.full((3, 3), np.nan), np.diag([1, 0, -1])]:
        for kind in [POINT, LINE, FRUSTUM, SPHERE, BOX]:
            for size in [(0, 0, 0), (1, 0, 0), (0, 1, 1), (-1, 2, 2)]:
                job.shape(kind, size, frame=frame)
        job.segment((0, 0, 0), frame, 1, 0)
        assert runs(parse(job.save(tmp_path / "odd.svg")))


class Chart:
    """A chart as a reader sees it: marks are measured against the labels of the axes."""

    def __init__(self, folder, kind, *series, logs=(0, 0), title="", categories=()):
        job = Job()
        job.add("chart", kind, logs, text=title)
        for name in categories:
            job.add("category", text=name)
        for each in series:
            job.add("series", each["y"], text=each.get("name"))
            for part in each.keys() & {"x", "error"}:
                job.add(part, each[part])
        self.root, self.logs = parse(job.save(folder / "chart.svg", "chart")), logs
        self.marks = self.root.find("g[@class='marks']")

    def along(self, axis, places):
        anchor, name, baseline = [("middle", "x", 0), ("end", "y", 13 / 3)][axis]
        ticks = np.array([(float(text.get(name)) - baseline, float(text.text))
                          for text in self.root.findall(f"text[@text-anchor='{anchor}']")])
        line = np.polyfit(ticks[:, 0], np.log10(ticks[:, 1]) if self.logs[axis] else ticks[:, 1], 1)
        return 10 ** np.polyval(line, places) if self.logs[axis] else np.polyval(line, places)

    def values(self, points):
        return np.column_stack([self.along(0, points[:, 0]), self.along(1, points[:, 1])])

    def dots(self):
        middles = [(dot.get("cx"), dot.get("cy")) for dot in self.marks.iter("circle")]
        return self.values(np.array(middles, float))

    def boxes(self):
        return np.array([[*run.min(axis=0), *run.max(axis=0)] for run in map(self.values, runs(self.marks))])


@pytest.mark.parametrize("seed", range(8))
def test_points_lie_at_their_values(tmp_path, seed):
    random = np.random.default_rng(seed)
    spans = 10.0 ** random.integers(-9, 12, 2)
    points = (random.uniform(size=(9, 2)) + random.choice([0, -0.5, 1000], 2)) * spans
    chart = Chart(tmp_path, [SCATTER, XY][seed % 2], {"x": points[:, 0], "y": points[:, 1]})
    assert np.abs((chart.dots() - points) / spans).max() < 0.005


def test_log_axes_say_what_they_leave_out(tmp_path):
    chart = Chart(tmp_path, XY, {"x": [0.01, 1, 5, 300], "y": [2, 30, 0, 70]}, logs=(1, 1))
    assert chart.dots() == approx(np.array([[0.01, 2], [1, 30], [300, 70]]), rel=0.02)
    assert len(runs(chart.marks)) == 1
    assert any(text.startswith("Not shown: 1 value ") for text in texts(chart.root))


def test_gaps_and_error_bars(tmp_path):
    chart = Chart(tmp_path, LINES, {"y": [1, 2, np.nan, 4, 3], "error": [0, 0, 0, 1.5, np.nan]})
    assert chart.boxes()[:3] == approx(np.array([[1, 1, 2, 2], [4, 3, 5, 4], [4, 2.5, 4, 5.5]]), abs=0.02)


def test_bars_stand_side_by_side_or_on_each_other(tmp_path):
    series = {"y": [3, -1]}, {"y": [2, 4]}
    assert Chart(tmp_path, BAR, *series).boxes() == approx(
        np.array([[0.6, 0, 1, 3], [1.6, -1, 2, 0], [1, 0, 1.4, 2], [2, 0, 2.4, 4]]), abs=0.02)
    assert Chart(tmp_path, STACKED_BAR, *series).boxes() == approx(
        np.array([[0.6, 0, 1.4, 3], [1.6, -1, 2.4, 0], [0.6, 3, 1.4, 5], [1.6, 0, 2.4, 4]]), abs=0.02)


def test_areas_stack(tmp_path):
    assert Chart(tmp_path, STACKED_AREA, {"y": [1, 2, 3]}, {"y": [2, 2, 5]}).boxes() == approx(
        np.array([[1, 0, 3, 3], [1, 1, 3, 8]]), abs=0.02)


def test_histogram_counts_as_numpy_does(tmp_path):
    values = np.random.default_rng(1).uniform(3, 47, 300)
    boxes = Chart(tmp_path, HISTOGRAM, {"y": values}).boxes()
    counts, _ = np.histogram(values, np.rint([*boxes[:, 0], boxes[-1, 2]]))
    assert counts.sum() == 300 and boxes[:, 3] == approx(counts, abs=0.2)
    assert Chart(tmp_path, HISTOGRAM, {"y": [1, 2, 2, 4]}).boxes() == approx(
        np.array([[0.5, 0, 1.5, 1], [1.5, 0, 2.5, 2], [3.5, 0, 4.5, 1]]), abs=0.02)


def test_pie_shows_shares(tmp_path):
    chart = Chart(tmp_path, PIE, {"y": [1, 3]}, categories=["leaf", "stem"])
    assert texts(chart.root) == ["leaf", "stem", "25%", "75%"]
    rim, middle = np.array(re.findall(r"[\d.]+", chart.marks.find("path").get("d"))[-4:], float).reshape(2, 2)
    assert rim - middle == approx([170, 0])


@pytest.mark.parametrize("kind", range(9))
def test_any_numbers_and_names_give_a_sound_chart(tmp_path, kind):
    for logs in [(0, 0), (1, 1)]:
        assert not runs(Chart(tmp_path, kind, logs=logs).marks)
        for values in [[], [0], [5, 5], [np.nan, np.inf], [1e308, -1e308, 1e299], [5e-324, 0], [1, 1 + 2e-16],
                       [1e18, 1e18 + 256]]:
            chart = Chart(tmp_path, kind, {"name": MARKUP, "x": values, "y": values, "error": values},
                          {"y": values[:1]}, logs=logs, title=MARKUP, categories=["<", "&"])
            assert texts(chart.root).count(MARKUP) == 2
