"""GroIMP projects, which these tests build themselves: as folders, .gs files and archives."""
import io
import math
import os
import random
import struct
import subprocess
import zipfile
from xml.sax.saxutils import quoteattr

import numpy
import pytest
from conftest import BUILD
from PIL import Image

MIME = {"rgg": "text/x-grogra-rgg", "xl": "text/x-grogra-xl", "java": "text/x-java", "csv": "text/csv",
        "png": "image/png", "obj": "model/x-obj", "func": "text/x-cpfg-function"}
SHADING, OBJECTS, MATH = "de.grogra.imp3d.shading.", "de.grogra.imp3d.objects.", "de.grogra.math."
TEXTURED_BOX = 'Box.(setShader(new Phong().(setDiffuse(new ImageMap(image("a"))))))'


def source(path):
    mime = MIME[path.rsplit(".")[-1].lower()]
    return f'<de.grogra.pf.ui.registry.SourceFile mimeType="{mime}" name={quoteattr("pfs:" + path)}/>\n'


def file_item(name, path):
    return (f'<de.grogra.pf.ui.registry.FileObjectItem mimeType="{MIME[path.rsplit(".")[-1]]}" '
            f'name={quoteattr(name)} systemId={quoteattr("pfs:" + path)}/>\n')


def saved_item(name, node):
    return f'<de.grogra.pf.registry.SONodeReference name={quoteattr(name)} ref="{node}"/>\n'


def folder(path, *items):
    parts = path.split("/")
    return "".join(f'<ref name="{part}">' for part in parts) + "\n" + "".join(items) + "</ref>" * len(parts)


def registry(*folders):
    return ('<?xml version="1.0" encoding="UTF-8"?>\n'
            '<project xmlns="http://grogra.de/registry" graph="graph.xml">'
            f'<registry>{folder("project/objects", *folders)}</registry></project>')


def graph(beside="", meta=""):
    return ('<graph xmlns:gx="http://grogra.de/xmlpersistence">\n'
            f'<node root="MainGraph" id="0" type="de.grogra.graph.impl.Node">{beside}\n'
            '<node id="2" type="de.grogra.rgg.RGGRoot" edges="+">'
            '<node id="3" type="Gone$Old" edges="-"/></node></node>'
            f'\n<node root="MetaGraph" id="1" type="de.grogra.graph.impl.Node">{meta}</node></graph>')


def data(name, value, tag="data"):
    return f'<{tag} gx:name="{name}" gx:value={quoteattr(str(value))}/>'


def inline(name, kind, content="", value=""):
    return f'<object gx:name="{name}" gx:type="{kind}" gx:value="{value}">{content}</object>'


def node(number, kind, content="", edges="+"):
    return f'\n<node id="{number}" type={quoteattr(kind)} edges="{edges}">{content}</node>'


def shared(number, content):
    return node(number, "de.grogra.graph.impl.SharedObjectNode", content)


def project(text, *folders, beside="", meta="", files=None):
    return {"project.gs": registry(folder("files", source("Model.rgg")), *folders), "Model.rgg": text,
            "graph.xml": graph(beside, meta), **(files or {})}


def saying(*expressions):
    return "protected void init() {" + "".join(f"println({expression});" for expression in expressions) + "}"


def unzipped(place, files):
    for name, content in files.items():
        (place / name).parent.mkdir(parents=True, exist_ok=True)
        (place / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return place


def zipped(path, files, rename=str):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(rename(name), content)
    return path


def png(color):
    Image.new("RGB", (4, 4), color).save(out := io.BytesIO(), "png")
    return out.getvalue()


def vertices(path):
    return numpy.array([line.split()[1:4] for line in path.read_text().splitlines() if line.startswith("v ")],
                       float)


@pytest.fixture
def start(xylem, tmp_path):
    """Zips the files and runs init()."""
    return lambda files, *options, **how: xylem("run", zipped(tmp_path / "P.gsz", files).name, "--steps", 0,
                                                *options, **how)


CROP = {
    "main.rgg": 'import static Soil.*;\nimport parts.*;\nimport org.example.Unused;\n'
                'protected void init() [ Axiom ==> Bud(DEPTH); ]\n'
                'public void run() [ Bud(n) ==> F(Sizes.twice(n)) Bud(n + 1) '
                '{ println(Names.of(n) + " " + PLACE); }; ]',
    "Soil .rgg": 'const int DEPTH = Sizes.twice(parts.START);\n'
                 'const String PLACE = "Göttingen €";'.encode("cp1252"),
    "more/parts.rgg": "module Bud(int n);\nconst int START = 2;",
    "Sizes.java": "public class Sizes { static int factor; static { factor = 2; }\n"
                  "public static int twice(int n) { return factor * n; } }",
    "Names.xl": 'public class Names { static String of(int n) { return "bud " + sum(1:n); } }',
}
CROP_PROJECT = {
    **CROP, "graph.xml": graph(), "unlisted.rgg": "this is not compiled",
    "project.gs": registry(folder(
        "files", *(source(name) for name in CROP if "/" not in name),
        '<de.grogra.pf.ui.registry.SourceDirectory name="more" systemId="pfs:more">'
        '<de.grogra.pf.ui.registry.SourceFile mimeType="text/x-grogra-rgg" name="parts.rgg"'
        ' systemId="pfs:more/parts.rgg"/>'
        "</de.grogra.pf.ui.registry.SourceDirectory>")),
    "META-INF/MANIFEST.MF": "\r\nName: Soil .rgg\r\nContent-Type: text/x-grogra-rgg; charset=Cp1252\r\n\r\n",
}
WITHOUT_MANIFEST = {name: content for name, content in CROP_PROJECT.items() if "META" not in name}
FORMS = {
    "gs": lambda at: unzipped(at / "crop", CROP_PROJECT) / "project.gs",
    "folder": lambda at: unzipped(at / "crop", CROP_PROJECT),
    "repository": lambda at: unzipped(at / "crop/model", CROP_PROJECT).parent,
    "sources alone": lambda at: unzipped(at / "crop", CROP),
    "capitals": lambda at: unzipped(at / "crop", {name.upper(): text for name, text in CROP_PROJECT.items()}),
    "gsz": lambda at: zipped(at / "crop.gsz", CROP_PROJECT),
    "GSZ": lambda at: zipped(at / "CROP.GSZ", CROP_PROJECT, str.upper),
    "zipped folder": lambda at: zipped(at / "crop.gsz", {**CROP_PROJECT, "../__MACOSX/._project.gs": "\0"},
                                       lambda name: os.path.normpath("crop/" + name)),
    "backslashes": lambda at: zipped(at / "crop.gsz", CROP_PROJECT, lambda name: name.replace("/", "\\")),
    "no manifest": lambda at: zipped(at / "crop.gsz", WITHOUT_MANIFEST),
    "zipped sources": lambda at: zipped(at / "crop.gsz", CROP),
    "registry in UTF-16": lambda at: zipped(
        at / "crop.gsz", {**CROP_PROJECT, "project.gs": CROP_PROJECT["project.gs"].encode("utf-16")}),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_plant(form, xylem, tmp_path):
    path = FORMS[form](tmp_path)
    before = set(tmp_path.rglob("*"))
    done = xylem("run", path, "--steps", 2, "-o", "plant.txt")
    assert (done.stdout, "warning" in done.stderr) == ("bud 10 Göttingen €\nbud 15 Göttingen €\n", False)
    assert (tmp_path / "plant.txt").read_text().split() == ["F(8)", "F(10)", "Bud(6)"]
    assert set(tmp_path.rglob("*")) - before == {tmp_path / "plant.txt"}


def test_the_manifest_decides_the_charset(start):
    manifest = "Name: Mod\n el.rgg\nContent-Type: text/x-grogra-rgg; charset={}\n"
    files = project(saying('"дуб"').encode("koi8-r"))
    assert start({**files, "META-INF/MANIFEST.MF": manifest.format("KOI8-R")}).stdout == "дуб\n"
    done = start({**project(saying('"дуб"')), "META-INF/MANIFEST.MF": manifest.format("US-ASCII")})
    assert done.stdout == "дуб\n" and "the manifest does not fit Model.rgg" in done.stderr


def test_files_start_in_their_order(start):
    files = {"a.rgg": 'static int[] table;\n{ table = new int[] {7}; println("a"); }\n'
                      'const int EARLY = c.LATE + 1;',
             "b.rgg": 'const int READ = a.table[0];\nstatic { println("b"); }\n' + saying("READ + a.EARLY"),
             "c.rgg": "const int LATE = 10;"}
    assert start(files).stdout.split() == ["a", "a", "b", "18"]


@pytest.mark.parametrize("change, message", [
    ({"Model.rgg": "\nint x = y;"}, "P.gsz/Model.rgg:2:9: error: no variable y"),
    ({"project.gs": registry(folder("files", source("lost.rgg")))},
     "P.gsz/project.gs:4:1: error: the project's source"),
    ({"project.gs": "<project>\n<registry></project>"},
     "P.gsz/project.gs:2:13: error: this file of the project is dam"),
    ({"graph.xml": graph()[:-20]}, "P.gsz/graph.xml:4:"),
    ({"project.gs": "<html/>"}, "has no .rgg file to run"),
])
def test_mistakes_name_their_place(change, message, start):
    assert message in start({**project(""), **change}, status=1).stderr


def test_what_is_no_single_project(xylem, start, tmp_path):
    assert "holds no .gs or .rgg file" in start({"notes.txt": ""}, status=1).stderr
    two = {"a/project.gs": "", "b/project.gs": ""}
    assert "such as a/project.gs and b/project.gs" in start(two, status=1).stderr
    assert "such as P.gsz: name one of them" in xylem("check", ".", status=1).stderr
    assert "cannot read lost.gsz" in xylem("check", "lost.gsz", status=1).stderr
    assert "cannot read lost.gs:" in xylem("check", "lost.gs", status=1).stderr
    (tmp_path / "text.gsz").write_text("module A;")
    assert "text.gsz is damaged, cut short or no GroIMP" in xylem("check", "text.gsz", status=1).stderr


def test_an_archive_is_held_to_the_sizes_that_it_states(xylem, tmp_path):
    whole = zipped(tmp_path / "P.gsz", {"Model.rgg": " " * 5000}).read_bytes()
    at = whole.index(b"PK\1\2") + 24
    for size, message in [(513 << 20, "unpacks to more than the limit of 512 MB"),
                          (17 << 20, "limit of 16 MB"),
                          (100, "cannot unpack P.gsz/Model.rgg"), (6000, "cannot unpack P.gsz/Model.rgg")]:
        (tmp_path / "P.gsz").write_bytes(whole[:at] + struct.pack("<I", size) + whole[at + 4:])
        assert message in xylem("check", "P.gsz", status=1).stderr


def test_damage_is_refused_or_changes_nothing(tmp_path):
    whole, chance = zipped(tmp_path / "P.gsz", CROP_PROJECT).read_bytes(), random.Random(5)
    outcomes = set()
    for _ in range(40):
        damaged = bytearray(whole)
        damaged[chance.randrange(len(whole))] ^= 1 << chance.randrange(8)
        (tmp_path / "P.gsz").write_bytes(damaged)
        done = subprocess.run([BUILD / "xylem", "run", tmp_path / "P.gsz", "--steps", "1"],
                              capture_output=True)
        assert done.returncode == 0 or b"error: " in done.stderr
        outcomes.add((done.returncode, done.stdout.decode()))
    assert outcomes == {(0, "bud 10 Göttingen €\n"), (1, "")}


@pytest.mark.parametrize("path", ["../private.csv", "link.csv"])
def test_a_project_brings_in_no_file_from_outside(path, xylem, tmp_path):
    files = project(saying('file("table").getReader().readLine()'), folder("files", file_item("table", path)))
    (unzipped(tmp_path / "crop", files) / "link.csv").symlink_to(tmp_path / "private.csv")
    (tmp_path / "private.csv").write_text("private")
    done = xylem("run", "crop", "--steps", 0, status=1)
    assert done.stdout == "" and 'the project has no data file "table"' in done.stderr


@pytest.mark.parametrize("model", [".", "project.gs"])
@pytest.mark.parametrize("action", ['new FileWriter("Model.rgg")', 'new FileWriter("project.gs")',
                                    'new File("graph.xml").delete()', 'makeSnapshot("plant_texture1.png")',
                                    f"[ Axiom ==> {TEXTURED_BOX}; ]"
                                    'derive(); export3DScene("plant.obj", "obj")'])
def test_a_model_cannot_change_its_project(model, action, xylem, tmp_path):
    files = project(f"protected void init() {{ {action}; }}",
                    folder("images", file_item("a", "plant_texture1.png")),
                    files={"plant_texture1.png": png("red")})
    unzipped(tmp_path, files)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    assert "never overwrites its own sources" in xylem("run", model, "--steps", 0, status=1).stderr
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_the_folder_of_a_project_can_be_read(xylem, tmp_path):
    files = project(saying('new BufferedReader(new FileReader(getWD() + "in/a.csv")).readLine()'),
                    files={"in/a.csv": "1,2"})
    zipped(unzipped(tmp_path / "repository/model", files) / "P.gsz", files)
    for model in ["repository", "repository/model/project.gs", "repository/model/P.gsz"]:
        assert xylem("run", model, "--steps", 0).stdout == "1,2\n"


def test_data_files_are_read_from_the_archive(start):
    files = project(saying(*(f'file("{name}").getReader().readLine()' for name in ["in/a.csv", "b"])),
                    folder("files", source("in/a.csv"), file_item("b", "b.csv")),
                    files={"in/a.csv": "1,2\n", "b.csv": "\ufeffé"})
    assert start(files).stdout == "1,2\né\n"


def textured(name):
    image = node(12, SHADING + "ImageMap", data("image", '/:"/project/objects/images/leaf"', "shared") +
                 '<node ref="11" edges="*channel.color"/>', "")
    specular = f'<object gx:name="specular" gx:type="{MATH}Graytone" value="0.25"/>'
    phong = data("diffuse", 12, "ref") + specular + image
    folders = [folder("3d/shaders", saved_item(name, 10)),
               folder("images", file_item("leaf", "images/leaf.png"))]
    return folders, shared(10, data("object", 11, "ref") +
                           node(11, SHADING + "Phong", phong, "edge.sharedobject"))


def test_a_shader_has_its_image_and_colours(start, tmp_path):
    folders, meta = textured('Leaf "2"); //')
    text = r'protected void init() [ Axiom ==> Box.(setShader(shader("Leaf \"2\"); //"))); ]'
    start(project(text, *folders, meta=meta, files={"images/leaf.png": png((10, 200, 30))}), "-o", "a.obj")
    assert "Ks 0.25 0.25 0.25" in (tmp_path / "a.mtl").read_text()
    assert Image.open(tmp_path / "a_texture1.png").convert("RGB").getpixel((1, 1)) == (10, 200, 30)


@pytest.mark.parametrize("files", [{}, {"images/leaf.png": "version https://git-lfs"}])
def test_a_missing_image_is_a_warning_and_gray(files, start, tmp_path):
    folders, meta = textured("Leaf")
    text = 'protected void init() [ Axiom ==> Box.(setShader(shader("Leaf"))); ]'
    done = start(project(text, *folders, meta=meta, files=files), "-o", "a.obj")
    assert "warning: images/leaf.png cannot be found" in done.stderr
    assert "Kd 0.5 0.5 0.5" in (tmp_path / "a.mtl").read_text()


def test_an_image_can_be_put_into_a_shader(start, tmp_path):
    text = """protected void init() [
        Axiom ==> Box.(setShader(new Phong().(setDiffuse(new ImageMap(image("a")))))); ]"""
    start(project(text, folder("images", file_item("a", "a.png")), files={"a.png": png("blue")}), "-o",
          "a.obj")
    assert Image.open(tmp_path / "a_texture1.png").convert("RGB").getpixel((1, 1)) == (0, 0, 255)


def test_saved_shaders_of_other_kinds(start):
    switch = (f'<object gx:name="object" gx:type="{SHADING}AlgorithmSwitchShader" raytracerShader="null" '
              f'guiShader="[{SHADING}RGBAShader false 0.25 0.5 1.0 1.0]"/>')
    circle = data("object", 21, "ref") + node(21, SHADING + "SideSwitchShader",
                                              data("frontShader", 21, "ref"), "")
    meta = shared(10, switch) + shared(20, circle) + shared(30, inline("object", SHADING + "Marble"))
    items = folder("3d/shaders", saved_item("a", 10), saved_item("b", 20), saved_item("c", 30),
                   saved_item("d", 99))
    done = start(project(saying('((AlgorithmSwitchShader) shader("a").resolve()).getGUIShader()',
                                '((SideSwitchShader) shader("b").resolve()).getFrontShader()',
                                *(f'shader("{name}").resolve()' for name in "cde")), items, meta=meta))
    assert done.stdout.splitlines() == ["(0.25, 0.5, 1.0, 1.0)", "null", "null", "null", "null"]
    assert f"warning: the saved {SHADING}Marble is left out" in done.stderr


def test_a_lamp_beside_the_root_shines_and_survives_a_reset(xylem, tmp_path):
    light = inline("light", OBJECTS + "SpotLight", data("color", "false 1.0 0.0 0.0", "object") +
                   data("power", 400) +
                   data("numberofrays", 500) + data("innerAngle", 0.1) + data("outerAngle", 0.2))
    downward = inline("transform", MATH + "TMatrix4d", value="1 0 0 7  0 -1 0 0  0 0 -1 3  0 0 0 1")
    unknown = node(6, OBJECTS + "LightNode", inline("light", SHADING + "Aurora"))
    text = """protected void init() [ Axiom ==> Translate(7, 0, 0) Box(0.1, 4, 4).(setShader(BLACK)); ]
        public void run() {
            reset();
            LightModel light = new LightModel(2000, 2);
            light.compute();
            println(light.getAbsorbedPower3d(first((* Box *))).x + " " + count((* LightNode *)));
        }"""
    zipped(tmp_path / "P.gsz",
           project(text, beside=node(5, OBJECTS + "LightNode", downward + light) + unknown))
    lines = [line.split() for line in xylem("run", "P.gsz", "--steps", 2).stdout.splitlines()]
    assert [(float(power), count) for power, count in lines] == [(pytest.approx(400, rel=1e-4), "0")] * 2


def test_shapes_beside_the_root_keep_their_places(start, tmp_path):
    chain = node(5000, "Model$Stone", data("radius", 0.5), "-")
    for number in range(1000):
        chain = node(10 + number, "de.grogra.turtle.M", data("length", 0.01) + chain, "-")
    beside = node(5, OBJECTS + "Null", inline("transform", MATH + "TVector3d", value="3 0 0") + chain)
    start(project("module Stone extends Sphere;", beside=beside), "-o", "a.obj")
    radii = numpy.linalg.norm(vertices(tmp_path / "a.obj") - [3, 0, 10], axis=1)
    assert radii == pytest.approx(0.5, abs=1e-3)


def test_saved_text_never_becomes_code(start):
    trick = '1); println("ran"); it.setRadius(1'
    beside = (node(5, OBJECTS + "Sphere", data("radius", trick) +
                   data("name", '"); println("ran") //\\u0022') +
                   data("radius = 1; println(1); it.radius", 1)) + node(6, "Sphere(); println(1); //"))
    assert start(project("", beside=beside), "-o", "a.obj").stdout == ""


def basis(knots, i, degree, t):
    """The recursion of Cox and de Boor."""
    if degree == 0:
        return float(knots[i] <= t < knots[i + 1])
    return sum(weight / width * basis(knots, k, degree - 1, t)
               for k, weight in [(i, t - knots[i]), (i + 1, knots[i + degree + 1] - t)]
               if (width := knots[k + degree] - knots[k]))


def b_spline(points, t):
    degree = min(3, len(points) - 1)
    knots = [0] * degree + list(numpy.linspace(0, 1, len(points) - degree + 1)) + [1] * degree
    return sum(basis(knots, i, degree, t) * point for i, point in enumerate(numpy.array(points)))


def natural_spline(points, x):
    xs, ys = numpy.array(points).T

    def row(at):
        return [1, at, *numpy.maximum(at - xs, 0) ** 3]
    # A line plus truncated cubes, whose sum is straight again beyond the last point.
    weights = numpy.linalg.solve([*map(row, xs), [0, 0, *xs * 0 + 1], [0, 0, *xs]], [*ys, 0, 0])
    return weights @ row(x)


@pytest.mark.parametrize("count", [2, 3, 4, 7])
def test_saved_functions(count, start):
    chance = random.Random(count)
    points = [(i + chance.randrange(6) / 8, chance.randrange(-16, 16) / 8) for i in range(count)]
    array = "".join(f'<object gx:type="javax.vecmath.Point2f" gx:value="{x} {y}"/>' for x, y in points)
    meta = "".join(shared(10 + kind, inline("object", MATH + "SplineFunction",
                                            f'<array gx:name="data">{array}</array>' + data("type", kind)))
                   for kind in range(3))
    items = folder("math/functions", *(saved_item(f"f{kind}", 10 + kind) for kind in range(3)),
                   file_item("g", "g.func"))
    cases = [("f0", -1, points[0][1]), ("f1", 99, points[-1][1]), ("sin", 1, math.sin(1)), ("exp", 1, math.e)]
    for x, y in (b_spline(points, t) for t in [0.1, 0.5, 0.83]):
        cases += [("f0", x, y), ("g", x, y), ("f1", x, natural_spline(points, x))]
    secants = [(b[1] - a[1]) / (b[0] - a[0]) for a, b in zip(points, points[1:])]
    slopes = [(a + b) / 2 for a, b in zip(secants[:1] + secants, secants + secants[-1:])]
    cases += [("f2", (a[0] + b[0]) / 2, (a[1] + b[1]) / 2 + (b[0] - a[0]) * (slopes[i] - slopes[i + 1]) / 8)
              for i, (a, b) in enumerate(zip(points, points[1:]))]
    listed = f"range: 0.0 1.0\npoints: {count}\n" + "".join(f"{x} {y}\n" for x, y in points)
    done = start(project(saying(*(f'function("{name}")[{x}]' for name, x, _ in cases)), items, meta=meta,
                         files={"g.func": listed}))
    assert [float(line) for line in done.stdout.split()] == pytest.approx([y for _, _, y in cases], abs=1e-4)


@pytest.mark.parametrize("use, kind", [('function("x")[1]', "function"), ('curve("x").resolve()', "curve"),
                                       ('surface("x").resolve()', "surface"),
                                       ('reference("x")', ".obj mesh")])
def test_an_unknown_name_is_an_error_where_it_is_used(use, kind, xylem, model):
    done = xylem("run", model("\n" + saying(use)), "--steps", 0, status=1)
    assert done.stderr.startswith("Model.rgg:2:") and f'the project has no {kind} "x"' in done.stderr


def test_saved_curves_and_surfaces(start, tmp_path):
    controls = [(0, 0), (1, 2), (2, -1), (4, 3), (5, 0)]
    flat = " ".join(f"{x} {y}" for x, y in controls)
    curve = inline("object", MATH + "BSplineOfVertices",
                   inline("vertices", MATH + "VertexListImpl", data("data", flat, "array") +
                          data("dimension", 2)))
    patch = inline("object", MATH + "BezierSurface",
                   data("data", "0 0 0 1 0 2 2 0 0  0 3 0 1 3 2 2 3 0", "array") + data("uCount", 3))
    items = [folder("math", folder("curves", saved_item("c", 10)), folder("surfaces", saved_item("s", 11)))]
    meta = shared(10, curve) + shared(11, patch)
    text = 'protected void init() [ Axiom ==> M(1) NURBSSurface(surface("s")); ]'
    start(project(text, *items, meta=meta), "-o", "a.obj")
    x, y, z = vertices(tmp_path / "a.obj").T
    assert (x.max(), y.max()) == (2, 3) and z == pytest.approx(1 + x * (2 - x), abs=1e-3)
    text = """protected void init() [
        Axiom ==> Mark NURBSCurve(curve("c")) M(1) NURBSCurve(curve("c")) NURBSSurface(SKIN); ]"""
    start(project(text, *items, meta=meta), "-o", "a.obj")
    outline = vertices(tmp_path / "a.obj")[:, :2]
    for t in [0.25, 0.5, 0.75]:
        assert numpy.linalg.norm(outline - b_spline(controls, t), axis=1).min() < 1e-3


def test_an_imported_mesh(start):
    mesh = ("# a square\nv 0 0 0\nv 2 0 0\nv 2 2 0\nv 0 2 0\nvn 0 0 1\nf 1//1 2//1 3//1 4//1\n"
            "# a triangle\nv 0 0 1\nf 1 2 -1")
    files = project(saying('reference("pot").getSurfaceArea()'),
                    folder("objects", file_item("pot", "pot.obj")),
                    files={"pot.obj": mesh})
    assert start(files).stdout == "5.0\n"


def test_a_model_exports_its_scene(xylem, model, tmp_path):
    done = xylem("run", model("""protected void init() [ Axiom ==> Box(3, 1, 1); ]
        public void run() {
            export3DScene("a.obj", "obj");
            export3DScene("b", "PLY");
            export3DScene("c.x3d", "x3d");
            export3DScene("C:\\\\scenes\\\\d.stl", "stl");
            makeRenderedImage("e.png", 40, 30);
        }"""), "--steps", 1)
    assert sorted(os.listdir(tmp_path)) == "Model.rgg a.mtl a.obj b.ply c.x3d.glb d.stl e.png".split()
    assert vertices(tmp_path / "a.obj")[:, 2].max() == 3 and Image.open(tmp_path / "e.png").size == (40, 30)
    assert "Xylem does not write x3d" in done.stderr


@pytest.mark.parametrize("action, message", [('makeSnapshot("../a.png")', "--allow"),
                                             ('export3DScene("linked.obj", "obj")', "--allow"),
                                             ('makeSnapshot("lost/a.png")', "lost/a.png")])
def test_exports_keep_to_the_working_folder(action, message, tmp_path):
    work = unzipped(tmp_path / "work",
                    {"Model.rgg": f"protected void init() {{ [ Axiom ==> Box; ] derive(); {action}; }}"})
    (tmp_path / "kept").write_text("kept")
    (work / "linked.mtl").symlink_to(tmp_path / "kept")
    done = subprocess.run([BUILD / "xylem", "run", "Model.rgg", "--steps", "0"], cwd=work,
                          capture_output=True, text=True)
    assert done.returncode == 1 and message in done.stderr
    assert sorted(os.listdir(tmp_path)) == ["kept", "work"] and (tmp_path / "kept").read_text() == "kept"


def test_objects_are_collected_in_a_long_run(xylem, model):
    # The steps allocate some 400 MB in all.
    name = model("""class Ring { Ring next; double[] load = new double[400]; }
        module Tip(String label, Ring ring);
        HashMap recent = new HashMap();
        int step;
        protected void init() [ Axiom ==> Tip("", null); ]
        public void run() {
            final Ring ring = new Ring();
            ring.next = ring;
            recent.put(++step % 10, new Runnable() { public void run() { ring.load[0]++; } });
            try { throw new Exception("step " + step); }
            catch (Exception e) { [ Tip ==> Tip(e.getMessage(), ring); ] }
            if (step == 100000) println(recent.size() + " " + first((* Tip *)).label);
        }""")
    assert xylem("run", name, "--steps", 100000, "--max-memory", 32).stdout == "10 step 99999\n"
