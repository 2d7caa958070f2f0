"""Each shape's exported mesh, made by a rule and by instantiation, against the textbook."""
import json
import struct
from math import pi, sqrt

import numpy as np
import pytest
from PIL import Image
from pytest import approx
from turtle_files import read_surfaces

CORNER = "new VertexListImpl(new float[] {0, 0, 2, 0, 2, 1, 1, 1, 1, 2, 0, 2}, 2)"
TETRAHEDRON = """new PolygonMesh().(
    setVertexData(new FloatList(new float[] {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1})),
    setIndexData(new IntList(new int[] {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3})))"""
ARC = "new BezierCurve(new float[] {-1, 0, 0, 0, 1, 0}, 2)"

# The word; its box; its area; its volume if it is closed.
SHAPES = [
    ("F(2, 1)", (-0.5, -0.5, 0, 0.5, 0.5, 2), 2.5 * pi, pi / 2),
    ("F(-2, 1)", (-0.5, -0.5, -2, 0.5, 0.5, 0), 2.5 * pi, pi / 2),
    ("Box(2, 3, 4)", (-1.5, -2, 0, 1.5, 2, 2), 52, 24),
    ("Sphere(2)", (-2, -2, -2, 2, 2, 2), 16 * pi, 32 * pi / 3),
    ("Scale(1, -2, 3) Box", (-0.5, -1, 0, 0.5, 1, 3), 22, 6),
    ("Cylinder(3, 1)", (-1, -1, 0, 1, 1, 3), 8 * pi, 3 * pi),
    ("Cylinder(3, 1).(setBaseOpen(true), setTopOpen(true))", (-1, -1, 0, 1, 1, 3), 6 * pi, None),
    ("Cylinder(4, 1).(setStartPosition(-0.5))", (-1, -1, -2, 1, 1, 2), 10 * pi, 4 * pi),
    ("Cone(4, 3)", (-3, -3, 0, 3, 3, 4), 24 * pi, 12 * pi),
    ("Cone(4, 3).(setOpen(true))", (-3, -3, 0, 3, 3, 4), 15 * pi, None),
    ("Frustum(4, 4, 1)", (-4, -4, 0, 4, 4, 4), 42 * pi, 28 * pi),
    ("Parallelogram(3, 2)", (-1, 0, 0, 1, 0, 3), 6, None),
    ("Parallelogram(3, 2).(setAxis(0, 2, 1))", (0, -2, -1, 0, 2, 4), 12, None),
    ("Box.(setTransform(1, 2, 3))", (0.5, 1.5, 3, 1.5, 2.5, 4), 6, 1),
    ("Box(2, 1, 1).(setRotation(0, Math.PI / 2, 0))", (0, -0.5, -0.5, 2, 0.5, 0.5), 10, 2),
    ("Box.(setScale(2))", (-1, -1, 0, 1, 1, 2), 24, 8),
    (f"Polygon({CORNER})", (0, 0, 0, 2, 2, 0), 3, None),
    (f"MeshNode({TETRAHEDRON})", (0, 0, 0, 1, 1, 1), 1.5 + sqrt(3) / 2, 1 / 6),
    ("Vertex(1) M(2) RH(170) Vertex(1) M(3) Vertex(1) NURBSSurface(2)", (-2, -2, 0, 2, 2, 5), 20 * pi, None),
    ("Vertex(9) M(1) Mark Vertex(3) M(4) Vertex(0) NURBSSurface(1)", (-3, -3, 1, 3, 3, 5), 15 * pi, None),
    (f"Vertex M(3) Vertex NURBSSurface({ARC})", (-1, 0, 0, 1, 0, 3), 6, None),
    ("NURBSCurve(new Circle(1)) M(2) NURBSCurve(new Circle(1)) NURBSSurface(SKIN)", (-1, -1, 0, 1, 1, 2),
     4 * pi, None),
]


@pytest.fixture
def draw(xylem, model, tmp_path):
    def call(word, declarations="", sides=96):
        source = model(f"{declarations}\nprotected void init() [ Axiom ==> {word}; ]")
        xylem("run", source, "--steps", 0, "--sides", sides, "-o", "scene.obj", "-o", "scene.glb")
        return read_surfaces(tmp_path / "scene.obj")
    return call


def gltf(tmp_path):
    data = (tmp_path / "scene.glb").read_bytes()
    return json.loads(data[20:20 + struct.unpack_from("<I", data, 12)[0]])


@pytest.mark.parametrize("is_instantiated", [False, True])
@pytest.mark.parametrize("word, box, area, volume", SHAPES, ids=[shape[0][:50] for shape in SHAPES])
def test_mesh(draw, word, box, area, volume, is_instantiated):
    surfaces = draw("P(0x4080C0) " + ("Organ" if is_instantiated else word), f"module Organ ==> {word};")
    surface = surfaces["4080C0"]
    assert surface.box() == approx(box, abs=1e-4)
    assert surface.area() == approx(area, rel=0.01)
    assert surface.normals_follow_faces()
    if volume:
        assert surface.volume() == approx(volume, rel=0.01)
    elif "NURBSSurface(2)" in word:
        assert surface.volume() == approx(2 / 3 * 20 * pi, rel=0.02)


def test_a_plane_is_a_square_under_the_whole_scene(draw):
    surfaces = draw("[ M(-1) Plane.(setShader(GREEN)) ] Translate(7, -3, 0) Box(2, 3, 4).(setShader(RED))")
    plane, box = np.array(surfaces["00FF00"].box()), np.array(surfaces["FF0000"].box())
    assert plane[2] == plane[5] == -1
    assert all(plane[:2] < box[:2]) and all(plane[3:5] > box[3:5])
    assert surfaces["00FF00"].area() == approx((plane[3] - plane[0]) ** 2)
    assert surfaces["00FF00"].normals_follow_faces()


def test_sweep_bends_smoothly_through_segments(draw):
    tube = draw("for ((1:4)) ( F(10, 0) RU(45) ) NURBSSurface(1).(setShader(RED))")["FF0000"]
    assert 40 * 2 * pi < tube.area() < 42 * 2 * pi
    assert tube.normals_follow_faces()


def test_instances_start_in_the_own_frame_and_move_no_child(draw):
    surfaces = draw("Stem Box.(setShader(BLUE))", """
        module Stem extends M(5) { { setShader(RED); } } ==> [ M(-2) Fruit ] Box(2, 1, 1);
        module Fruit ==> Box.(setShader(GREEN));""")
    assert {color: surface.box()[2::3] for color, surface in surfaces.items()} == {
        "00FF00": [-2, -1], "FF0000": [0, 2], "0000FF": [5, 6]}


def test_an_instantiated_node_of_the_graph_brings_its_subtree(draw):
    surfaces = draw("M(10) c:Copy M(10) d:Copy, c -EDGE_0-> m:M(1) Box Box, d -EDGE_0-> m",
                    "module Copy ==> getFirst(EDGE_0);")
    assert surfaces["808080"].volume() == approx(4)
    assert surfaces["808080"].box()[2::3] == [11, 23]


def test_a_shader_that_changes_between_instances(draw):
    surfaces = draw("Dot(1) Dot(0)", """static RGBAShader ink = new RGBAShader(0, 0, 0);
        module Dot(float red) ==> { ink.x = red; ink.z = 1; } Box.(setShader(ink));""")
    assert list(surfaces) == ["FF00FF", "0000FF"]


def test_lines_and_points(draw):
    surfaces = draw("M(1) Line(1, 2, 3, 0, 0, 2) Point(1, 0, 0).(setColor(0xFF0000))")
    assert np.array(surfaces["000000"].strokes) == approx(np.array([[[1, 2, 4], [1, 2, 6]]]))
    assert np.array(surfaces["FF0000"].strokes) == approx(np.array([[[2, 2, 4]]]))


@pytest.mark.parametrize("shader, color", [
    ("new RGBAShader(0.2, 0.4, 0.6)", "336699"),
    ("new Phong()", "808080"),
    ("new Phong().(setDiffuse(new RGBColor(1, 0.2, 0)))", "FF3300"),
    ("new Phong().(setDiffuse(new Graytone(0.2)))", "333333"),
    ("new Phong().(setDiffuse(new ChannelSPD(new ConstantSpectralCurve(0.6))))", "999999"),
    ("new Phong().(setDiffuse(new ImageMap()))", "808080"),
    ("new AlgorithmSwitchShader(ORANGE, RED, BLUE)", "FFC800"),
    ("new SideSwitchShader(new AlgorithmSwitchShader(PINK, RED), BLUE)", "FFAFAF"),
    ('shader("unknown")', "808080"),
])
def test_shader(draw, shader, color):
    assert list(draw(f"P(4) Parallelogram.(setShader({shader}))")) == [color]


def test_a_spectrum_with_a_green_peak_looks_green(draw):
    curve = "new IrregularSpectralCurve(new float[] {480, 540, 600}, new float[] {0, 1, 0})"
    color, = draw(f"Box.(setShader(new Phong().(setDiffuse(new ChannelSPD({curve})))))")
    red, green, blue = bytes.fromhex(color)
    assert green > 128 > 3 * max(red, blue)


def test_equal_materials_and_images_are_stored_once(draw, tmp_path):
    Image.new("RGB", (2, 1), (10, 200, 30)).save(tmp_path / "leaf.png")
    numbers = ", ".join(str(byte - 256 * (byte > 127)) for byte in (tmp_path / "leaf.png").read_bytes())
    shader = "new Phong().(setDiffuse(new ImageMap(file)))"
    draw(f"for ((1:9)) ( Box.(setColor(1, 0, 0)) Box.(setShader({shader})) )",
         f"const byte[] file = {{{numbers}}};")
    assert (tmp_path / "scene.mtl").read_text().count("newmtl") == 2
    texture, = tmp_path.glob("scene_texture*")
    assert Image.open(texture).convert("RGB").getpixel((1, 0)) == (10, 200, 30)


def test_lights(draw, tmp_path):
    draw("""Box LightNode(1, 0, 0) SpotLight.(setInnerAngle(0.25), setOuterAngle(0.5))
         DirectionalLight AmbientLight
         LightNode.(setLight(new SpectralLight(new BlackbodySpectralCurve(5000)).(setPower(200),
            setLight(new PhysicalLight(new double[][] {{1, 2}, {3, 4}})))))""")
    red, spot, sun, spectral = gltf(tmp_path)["extensions"]["KHR_lights_punctual"]["lights"]
    assert [light["type"] for light in (red, spot, sun, spectral)] == "point spot directional point".split()
    assert red["color"] == [1, 0, 0]
    assert spot["spot"] == {"innerConeAngle": 0.25, "outerConeAngle": 0.5}
    assert spectral["intensity"] == approx(200 * 683 / (4 * pi), rel=0.01)
