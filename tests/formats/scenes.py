"""Builds scenes for the program save.c, and reads each format back without the writers' code."""
import io
import json
import struct
import subprocess
from dataclasses import dataclass, field

import numpy as np
from conftest import BUILD, ROOT
from PIL import Image

FRUSTUM, SPHERE, BOX, PARALLELOGRAM, PLANE, MESH, LINE, POINT, LABEL = range(9)
BASE_OPEN, TOP_OPEN, SEGMENT = 1, 2, 4
POINT_LAMP, SPOT_LAMP, SUN, AMBIENT = range(4)
UPRIGHT = np.eye(3)


def turn(axis, degrees):
    """A frame turned about one of its axes. Its rows are left, up and head."""
    j, k = (axis + 1) % 3, (axis + 2) % 3
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    frame = np.eye(3)
    frame[j, j], frame[j, k], frame[k, j], frame[k, k] = cosine, sine, -sine, cosine
    return frame


class Job:
    def __init__(self):
        self.lines = []
        self.counts = {}

    def add(self, word, *numbers, text=None):
        """Returns how many of this word came before."""
        flat = [repr(float(number)) for part in numbers for number in np.ravel(part)]
        self.lines.append(" ".join([word, *flat]) + ("" if text is None else ":" + text))
        self.counts[word] = self.counts.get(word, 0) + 1
        return self.counts[word] - 1

    def material(self, rgb, alpha=1, texture=-1, back=-1):
        return self.add("material", rgb, alpha, texture + 1, back + 1)

    def shape(self, kind, size=(0, 0, 0), at=(0, 0, 0), frame=UPRIGHT, flags=0, material=0, detail=0):
        self.add("shape", at, frame, size, kind, flags, material, detail)

    def segment(self, at, frame, length, diameter, material=0):
        self.shape(FRUSTUM, (length, diameter / 2, diameter / 2), at, frame, SEGMENT, material)
        return np.add(at, length * frame[2])

    def mesh(self, **parts):
        index = self.add("mesh")
        for name, values in parts.items():
            self.add("mesh." + name, values)
        return index

    def run(self, kind, path, sides=0, threads=0, instancing=False, camera=None, **how):
        angles = camera or (0, 0)
        options = "options %d %d %d %d %g %g" % (sides, threads, instancing, bool(camera), *angles)
        text = "\n".join([options, *self.lines, ""])
        return subprocess.run([BUILD / "tests/formats/save", kind, path], capture_output=True, timeout=120,
                              input=text.encode(errors="surrogateescape"), **how)

    def save(self, path, kind=None, **options):
        done = self.run(kind or path.suffix[1:], path, **options)
        assert done.returncode == 0, done.stderr
        return path


@dataclass
class Soup:
    """A file's content in the model's coordinates: a row of corners for each face, line and point."""
    triangles: list = field(default_factory=list)
    normals: list = field(default_factory=list)
    colors: list = field(default_factory=list)
    uvs: list = field(default_factory=list)
    lines: list = field(default_factory=list)
    points: list = field(default_factory=list)

    def done(self):
        widths = {"triangles": (3, 3), "normals": (3, 3), "colors": (3, 4), "uvs": (3, 2), "lines": (2, 3),
                  "points": (3,)}
        return Soup(**{name: np.array(getattr(self, name), float).reshape(-1, *shape)
                       for name, shape in widths.items()})

    def crossed(self):
        a, b, c = self.triangles.transpose(1, 0, 2)
        return np.cross(b - a, c - a)

    def area(self):
        return np.linalg.norm(self.crossed(), axis=1).sum() / 2

    def volume(self):
        return (self.crossed() * (self.triangles[:, 0] - self.triangles[0, 0])).sum() / 6

    def bounds(self):
        return np.array([self.triangles.min(axis=(0, 1)), self.triangles.max(axis=(0, 1))])


def read_stl(path):
    data = path.read_bytes()
    layout = [("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("rest", "<u2")]
    facets = np.frombuffer(data, layout, offset=84)
    assert not data.startswith(b"solid") and struct.unpack_from("<I", data, 80) == (len(facets),)
    return Soup(facets["corners"], np.repeat(facets["normal"], 3, axis=0)).done()


def read_ply(path):
    header, data = path.read_bytes().split(b"end_header\n", 1)
    assert header.startswith(b"ply\nformat binary_little_endian 1.0\n")
    types, elements, offset = {"float": "<f4", "uchar": "u1", "int": "<i4"}, {}, 0
    for block in header.decode().split("element ")[1:]:
        (name, count), *properties = [line.split() for line in block.splitlines()]
        if name == "face":
            layout = [("count", types[properties[0][2]]), ("corners", types[properties[0][3]], 3)]
        else:
            layout = [(label, types[kind]) for _, kind, label in properties]
        elements[name] = np.frombuffer(data, layout, int(count), offset)
        offset += elements[name].nbytes
    assert offset == len(data) and (elements["face"]["count"] == 3).all()

    def columns(element, names):
        return np.stack([elements[element][name] for name in names.split()], axis=1)
    positions, faces = columns("vertex", "x y z"), elements["face"]["corners"]
    edges = columns("edge", "vertex1 vertex2") if "edge" in elements else np.zeros((0, 2), int)
    loose = np.setdiff1d(np.arange(len(positions)), np.union1d(faces, edges))
    # The seam of a tip has a vertex that no triangle needs; it coincides with one that is used.
    used = {tuple(position) for position in positions[faces.ravel()]} if len(loose) else set()
    return Soup(positions[faces], columns("vertex", "nx ny nz")[faces],
                columns("vertex", "red green blue alpha")[faces] / 255, [], positions[edges],
                [point for point in positions[loose] if tuple(point) not in used]).done()


def read_mtl(path):
    materials = {}
    for line in path.read_text().splitlines():
        word, _, rest = line.partition(" ")
        if word == "newmtl":
            material = materials[rest] = {}
        elif word and word != "#":
            material[word] = rest
    return materials


def read_obj(path):
    soup, lists = Soup(), {"v": [], "vt": [], "vn": []}
    for line in path.read_text().splitlines():
        word, *rest = line.split()
        if word in lists:
            lists[word].append([float(number) for number in rest])
        elif word == "mtllib":
            materials = read_mtl(path.parent / line.partition(" ")[2])
        elif word == "usemtl":
            color = [float(number) for number in "{Kd} {d}".format(**materials[rest[0]]).split()]
        elif word in ("l", "p"):
            (soup.lines if word == "l" else soup.points).extend(lists["v"][int(index) - 1] for index in rest)
        elif word == "f":
            corners = [[int(index or 0) - 1 for index in corner.split("/")] for corner in rest]
            for v, vt, vn in (corners[i] for last in range(2, len(corners)) for i in (0, last - 1, last)):
                assert v >= 0 and vn >= 0
                soup.triangles.append(lists["v"][v][:3])
                soup.normals.append(lists["vn"][vn])
                soup.colors.append((lists["v"][v][3:] or color[:3]) + color[3:])
                soup.uvs.append(lists["vt"][vt] if vt >= 0 else [0, 0])
        else:
            assert word == "#"
    return soup.done()


def rotation_matrix(quaternion):
    x, y, z, w = quaternion
    skew = np.array([[0, -z, y], [z, 0, -x], [-y, x, 0]])
    return np.eye(3) + 2 * w * skew + 2 * skew @ skew


def affine(translation=(0, 0, 0), rotation=(0, 0, 0, 1), scale=(1, 1, 1), matrix=None, **_):
    if matrix:
        return np.reshape(matrix, (4, 4)).T
    result = np.eye(4)
    result[:3, :3], result[:3, 3] = rotation_matrix(rotation) * scale, translation
    return result


class Glb:
    # Viewers take y as up and look down -z; this gives the model's coordinates back.
    TO_MODEL = np.array([[1, 0, 0, 0], [0, 0, -1, 0], [0, 1, 0, 0], [0, 0, 0, 1]])

    def __init__(self, path):
        data = path.read_bytes()
        length, = struct.unpack_from("<I", data, 12)
        self.json, self.binary = json.loads(data[20:20 + length]), data[28 + length:]

    def view(self, index):
        view = self.json["bufferViews"][index]
        return self.binary[view["byteOffset"]:][:view["byteLength"]]

    def image(self, index):
        return Image.open(io.BytesIO(self.view(self.json["images"][index]["bufferView"]))).convert("RGBA")

    def values(self, index):
        accessor = self.json["accessors"][index]
        kind = np.dtype({5123: "<u2", 5125: "<u4", 5126: "<f4"}[accessor["componentType"]])
        width = 1 if accessor["type"] == "SCALAR" else int(accessor["type"][3])
        stride = self.json["bufferViews"][accessor["bufferView"]].get("byteStride", width * kind.itemsize)
        values = np.ndarray((accessor["count"], width), kind, self.view(accessor["bufferView"]),
                            accessor["byteOffset"], (stride, kind.itemsize))
        return values / 65535 if accessor.get("normalized") else values

    def nodes(self, indices=None, parent=TO_MODEL):
        """Each node with the matrix that takes it to the model's coordinates."""
        for index in self.json["scenes"][0]["nodes"] if indices is None else indices:
            node = self.json["nodes"][index]
            yield node, parent @ affine(**node)
            yield from self.nodes(node.get("children", []), parent @ affine(**node))

    def add_primitive(self, soup, primitive, matrix):
        parts = {name: self.values(index) for name, index in primitive["attributes"].items()}
        positions = parts["POSITION"] @ matrix[:3, :3].T + matrix[:3, 3]
        if primitive["mode"] != 4:
            (soup.lines if primitive["mode"] else soup.points).extend(positions)
            return
        corners = self.values(primitive["indices"]).ravel()
        normals = parts["NORMAL"] @ np.linalg.inv(matrix[:3, :3])
        factor = self.json["materials"][primitive["material"]]["pbrMetallicRoughness"]["baseColorFactor"]
        colors = parts.get("COLOR_0", np.ones((len(positions), 4))) * factor
        linear = colors[:, :3]
        colors[:, :3] = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
        soup.triangles.extend(positions[corners])
        soup.normals.extend((normals / np.linalg.norm(normals, axis=1, keepdims=True))[corners])
        soup.colors.extend(colors[corners])
        from_top = parts.get("TEXCOORD_0", np.zeros((len(positions), 2)))
        soup.uvs.extend((from_top * (1, -1) + (0, 1))[corners])

    def soup(self):
        soup = Soup()
        for node, matrix in self.nodes():
            instancing = node.get("extensions", {}).get("EXT_mesh_gpu_instancing")
            parts = [self.values(instancing["attributes"][name])
                     for name in ("TRANSLATION", "ROTATION", "SCALE")] if instancing else [[(0, 0, 0)]]
            for primitive in self.json["meshes"][node["mesh"]]["primitives"] if "mesh" in node else []:
                for instance in zip(*parts):
                    self.add_primitive(soup, primitive, matrix @ affine(*instance))
        return soup.done()


def read(path):
    readers = {".stl": read_stl, ".ply": read_ply, ".obj": read_obj, ".glb": lambda path: Glb(path).soup()}
    return readers[path.suffix](path)


def khronos_complaints(*paths):
    done = subprocess.run(["node", ROOT / "tests/formats/validate.js", *paths], capture_output=True)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)
