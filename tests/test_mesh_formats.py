"""The .glb, .obj, .ply and .stl files of scenes built by hand, read back by readers of our own."""
import resource
import signal

import numpy as np
import pytest
from formats.scenes import (AMBIENT, BOX, FRUSTUM, LABEL, LINE, MESH, PARALLELOGRAM, PLANE, POINT,
                            POINT_LAMP, SPHERE, SPOT_LAMP, SUN, UPRIGHT, Glb, Job, khronos_complaints, read,
                            read_mtl, turn)
from PIL import Image
from pytest import approx

MESH_FORMATS = ["glb", "obj", "ply", "stl"]
COLOR_FORMATS = ["glb", "obj", "ply"]
LEAF = [[[0, 200, 0, 255], [0, 0, 0, 0]], [[0, 100, 0, 255], [0, 150, 0, 255]]]


@pytest.fixture
def job():
    job = Job()
    job.material((0.8, 0.4, 0.2))
    return job


def random_frame(random):
    frame = np.linalg.multi_dot([turn(axis, random.uniform(0, 360)) for axis in range(3)])
    change = random.integers(5)
    stretch = np.diag(random.uniform(0.5, 2, 3))
    return [frame, frame, stretch @ frame, frame @ stretch, -frame][change]


def add_solids(job, count, seed, materials=1):
    """Returns their volume with round shapes of four sides, by the textbook's formulas."""
    random, volume = np.random.default_rng(seed), 0
    for _ in range(count):
        kind, frame = random.choice([FRUSTUM, SPHERE, BOX]), random_frame(random)
        size = random.choice([-1, 0, 0.5, 1, 1, 1], 3) * random.uniform(0.5, 2)
        job.shape(kind, size, random.uniform(-9, 9, 3), frame, material=random.integers(materials))
        a, b, c = abs(size)
        own = {FRUSTUM: 2 * a * (b * b + b * c + c * c) / 3, SPHERE: 4 * a ** 3 / 3, BOX: a * b * c}[kind]
        volume += own * abs(np.linalg.det(frame))
    return volume


def add_oddities(job):
    texture = job.add("texture", 2, 2, LEAF)
    job.add("texture", 1, 1, [1, 2, 3, 255])
    pale = job.material((2, -1, np.nan), alpha=0.5)
    leaf = job.material((1, 0, 0), texture=texture, back=pale)
    shiny = job.material((0.5, 0.5, 0.5))
    job.add("phong", [0.5] * 3, [0.25] * 3, [3, 0, 0], 20)
    rough = job.mesh(positions=[[0, 0, 0], [1, 0, 0], [0, 1, 0], [np.nan, 0, 0]], normals=np.zeros((4, 3)),
                     colors=np.full((4, 3), 7), triangles=[0, 1, 2, 0, 0, 1, 0, 1, 3, 0, 1, 99])
    empty = job.mesh()
    for frame in [UPRIGHT] * 4 + [0 * UPRIGHT, np.diag([1, 0, 1]), np.nan * UPRIGHT, 1e-30 * UPRIGHT]:
        for kind in range(LABEL):
            for size in [(0, 0, 0), (0, 1, 1), (1, 0, 0), (-1, -2, 0), (1, 1, 1e-9), (1e-45, 1e-45, 1e-45)]:
                for material in [0, leaf, shiny]:
                    job.shape(kind, size, frame=frame, material=material, detail=rough if size[0] else empty)
        for kind in [POINT_LAMP, SPOT_LAMP, SUN, AMBIENT]:
            job.add("lamp", (0, 0, 5), frame, kind, (0, 0, 0), -1, 3, 2)
    job.shape(LABEL, detail=job.add("label", text='"Ä" \\ <b>'))


@pytest.mark.parametrize("kind", MESH_FORMATS)
def test_box_stands_where_the_model_put_it(job, tmp_path, kind):
    job.shape(BOX, (5, 2, 3), (10, 20, 30))
    soup = read(job.save(tmp_path / f"box.{kind}"))
    assert soup.bounds() == approx(np.array([[9, 18.5, 30], [11, 21.5, 35]]))
    assert (len(soup.triangles), soup.area(), soup.volume()) == approx((12, 62, 30))


@pytest.mark.parametrize("kind, instancing", [(kind, False) for kind in MESH_FORMATS] + [("glb", True)])
def test_random_solids_are_closed_and_face_outward(job, tmp_path, kind, instancing):
    volume = add_solids(job, 1200, seed=1)
    soup = read(job.save(tmp_path / f"solids.{kind}", sides=4, instancing=instancing))
    assert soup.volume() == approx(volume, rel=1e-4)
    assert np.linalg.norm(soup.normals, axis=2) == approx(1, abs=2e-3)
    assert ((soup.normals.sum(axis=1) * soup.crossed()).sum(axis=1) > 0).all()


@pytest.mark.parametrize("kind", MESH_FORMATS + ["svg"])
def test_threads_do_not_change_a_byte(job, tmp_path, kind):
    job.material((0, 1, 0))
    add_solids(job, 1500, seed=2, materials=2)
    contents = {job.save(tmp_path / f"same.{kind}", threads=threads).read_bytes() for threads in (1, 2, 7)}
    assert len(contents) == 1


@pytest.mark.parametrize("count", [3, 600])
@pytest.mark.parametrize("kind", COLOR_FORMATS)
def test_each_shape_keeps_its_color(tmp_path, kind, count):
    job, random = Job(), np.random.default_rng(3)
    colors = np.column_stack([random.uniform(size=(count, 3)), np.resize([1, 0.4], count)])
    wanted = random.integers(count, size=700).repeat(2)
    for color in colors:
        job.material(color[:3], color[3])
    for x, material in enumerate(wanted):
        job.shape(BOX, (1, 0.5, 0.5), (x, 0, 0), material=material)
        job.shape(FRUSTUM, (0, 1, 1), material=random.integers(count))
    path = job.save(tmp_path / f"colors.{kind}")
    soup = read(path)
    owners = np.rint(soup.triangles[:, 0, 0]).astype(int)
    assert np.abs(soup.colors - colors[wanted[owners], None]).max() < 0.003
    if kind == "glb":
        assert {material.get("alphaMode") for material in Glb(path).json["materials"]} == {None, "BLEND"}
        assert len(Glb(path).json["meshes"]) <= 3 and not khronos_complaints(path)


@pytest.mark.parametrize("kind", COLOR_FORMATS)
def test_vertex_colors_lines_and_points(job, tmp_path, kind):
    colors = np.array([[1, 0, 0], [0, 0.5, 0], [0, 0, 0.25]])
    job.shape(MESH, detail=job.mesh(positions=np.eye(3), colors=colors, triangles=[0, 1, 2]))
    job.shape(LINE, (0, 0, 2), (1, 1, 1), turn(1, 90))
    job.shape(POINT, at=(4, 5, 6))
    soup = read(job.save(tmp_path / f"mixed.{kind}"))
    assert soup.triangles[0] == approx(np.eye(3)) and soup.colors[0, :, :3] == approx(colors, abs=0.003)
    assert soup.lines == approx(np.array([[[1, 1, 1], [3, 1, 1]]]))
    assert soup.points == approx(np.array([[4, 5, 6]]))


@pytest.mark.parametrize("kind", MESH_FORMATS)
def test_plane_passes_under_the_whole_scene(job, tmp_path, kind):
    job.shape(PLANE, frame=0.01 * UPRIGHT)
    job.shape(BOX, (1, 2, 2), (50, -70, 1))
    low, high = read(job.save(tmp_path / f"ground.{kind}")).bounds()
    assert low[2] == 0 and high[0] > 51 and low[1] < -71


@pytest.mark.parametrize("kind", ["glb", "obj"])
def test_small_leaf_far_away_keeps_its_shape(job, tmp_path, kind):
    job.shape(PARALLELOGRAM, (0.001, 0.0005, 0), (123456.789, -98765.4321, 5), turn(2, 30))
    soup = read(job.save(tmp_path / f"far.{kind}"))
    assert soup.area() == approx(5e-7, rel=1e-3)
    assert soup.bounds().mean(axis=0) == approx([123456.789, -98765.4321, 5.0005], abs=1e-6, rel=0)


@pytest.mark.parametrize("kind", ["glb", "obj"])
def test_texture_stands_upright_on_a_leaf(job, tmp_path, kind):
    job.add("texture", 1, 1, [9, 9, 9, 9])
    job.shape(BOX, (1, 1, 1), (0, 0, -5))
    leaf = job.material((1, 0, 0), texture=job.add("texture", 2, 2, LEAF))
    job.shape(PARALLELOGRAM, (3, 2, 0), material=leaf)
    path = job.save(tmp_path / f"my leaf.{kind}")
    soup = read(path)
    assert soup.uvs[-2:] == approx((soup.triangles[-2:, :, ::2] + (1, 0)) / (2, 3))
    assert soup.colors[-2:] == approx(1)
    if kind == "glb":
        image = Glb(path).image(0)
        assert Glb(path).json["materials"][1]["alphaMode"] == "MASK"
    else:
        image = Image.open(tmp_path / read_mtl(tmp_path / "my leaf.mtl")["material2"]["map_Kd"])
        assert len(list(tmp_path.iterdir())) == 3
    assert np.array(image).tolist() == LEAF


def test_glb_has_a_back_side_of_its_own(job, tmp_path):
    job.shape(PARALLELOGRAM, (1, 1, 0), material=job.material((0, 1, 0), back=0))
    glb = Glb(job.save(tmp_path / "leaf.glb"))
    soup = glb.soup()
    assert soup.crossed()[:, 1] == approx([1, 1, -1, -1]) and soup.normals[:, 0, 1] == approx([1, 1, -1, -1])
    assert soup.colors[:, 0, 1] == approx([1, 1, 0.4, 0.4])
    assert not any(material["doubleSided"] for material in glb.json["materials"])


def test_glb_lamps(job, tmp_path):
    heads = [turn(0, 180), turn(1, 70) @ turn(2, 20), UPRIGHT]
    for kind, frame in zip([SUN, SPOT_LAMP, POINT_LAMP, AMBIENT], heads + [UPRIGHT]):
        job.add("lamp", (1, 2, 3), 2 * frame, kind, (0.5, 0.25, 0), 10, 0.2, 0.4)
    glb = Glb(job.save(tmp_path / "lamps.glb"))
    sun, spot, point = glb.json["extensions"]["KHR_lights_punctual"]["lights"]
    assert [sun["type"], spot["type"], point["type"]] == ["directional", "spot", "point"]
    assert sun["color"] == [1, 0.5, 0]
    assert spot["spot"] == approx({"innerConeAngle": 0.2, "outerConeAngle": 0.4})
    assert (sun["intensity"], point["intensity"]) == approx((6830, 6830 / (4 * np.pi)))
    matrices = [matrix for node, matrix in glb.nodes() if "extensions" in node]
    assert np.array([-matrix[:3, 2] for matrix in matrices]) == approx(np.array(heads)[:, 2], abs=1e-6)
    assert matrices[1][:3, 3] == approx([1, 2, 3])


def test_instances_are_small_and_lie_where_the_shapes_do(job, tmp_path):
    random = np.random.default_rng(4)
    for _ in range(300):
        size = np.array([4, 1, 0.5]) * random.uniform(0.1, 1)
        job.shape(FRUSTUM, size, random.uniform(-9, 9, 3), random_frame(random))
    full, lean = job.save(tmp_path / "full.glb"), job.save(tmp_path / "lean.glb", instancing=True)
    assert lean.stat().st_size < 0.5 * full.stat().st_size
    assert Glb(lean).json["extensionsRequired"] == ["EXT_mesh_gpu_instancing"]
    first, second = (np.sort(read(path).triangles.reshape(-1, 3), axis=0) for path in (full, lean))
    assert np.abs(first - second).max() < 1e-4


def test_khronos_validator_passes_everything(job, tmp_path):
    paths = [Job().save(tmp_path / "empty.glb")]
    add_solids(job, 200, seed=5)
    add_oddities(job)
    paths += [job.save(tmp_path / "full.glb"), job.save(tmp_path / "lean.glb", instancing=True, sides=3)]
    assert khronos_complaints(*paths) == []
    paths[1].write_bytes(paths[1].read_bytes().replace(b'"mode":4', b'"mode":9'))
    assert khronos_complaints(paths[1])


@pytest.mark.parametrize("kind", MESH_FORMATS)
def test_odd_and_empty_scenes_give_finite_numbers(job, tmp_path, kind):
    assert len(read(job.save(tmp_path / f"empty.{kind}")).triangles) == 0
    add_oddities(job)
    soup = read(job.save(tmp_path / f"odd.{kind}", sides=3))
    assert len(soup.triangles) and np.isfinite(soup.triangles).all() and np.isfinite(soup.normals).all()


def test_limits_are_refused_at_once(job, tmp_path):
    for _ in range(4500):
        job.shape(SPHERE, (1, 0, 0))
    for kind, cause in [("glb", b"holds 4 GB; use --instancing"), ("ply", b"vertices"),
                        ("stl", b"triangles")]:
        assert cause in job.run(kind, tmp_path / "big", sides=1024).stderr
    assert b"3 to 1024 sides, not 2" in job.run("obj", tmp_path / "big", sides=2).stderr
    job.shape(POINT, at=(1e300, 0, 0))
    assert b"reaches 1e+300" in job.run("glb", tmp_path / "big").stderr
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("kind", MESH_FORMATS + ["svg"])
def test_failed_write_keeps_the_earlier_files(job, tmp_path, kind):
    def limit_file_size():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (20000, 20000))
    earlier = {f"tree.{kind}": "earlier", "tree.mtl": "earlier too"}
    for name, text in earlier.items():
        (tmp_path / name).write_text(text)
    add_solids(job, 600, seed=6)
    done = job.run(kind, tmp_path / f"tree.{kind}", preexec_fn=limit_file_size)
    assert done.returncode == 1 and f"tree.{kind}: File too large".encode() in done.stderr
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == earlier


def test_obj_on_standard_output_names_no_other_file(job):
    job.shape(BOX, (1, 1, 1))
    text = job.run("obj", "/dev/stdout").stdout.decode()
    assert "mtllib" not in text and text.count("\nv ") == 8 and text.count("\nf ") == 6
