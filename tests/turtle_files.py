"""Readers of the files that the tests of the turtle look at."""
import json
from dataclasses import dataclass, field

import numpy as np


def read_nodes(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


@dataclass
class Surface:
    """The triangles of one colour in an .obj."""
    triangles: list = field(default_factory=list)
    normals: list = field(default_factory=list)
    strokes: list = field(default_factory=list)

    def box(self):
        corners = np.reshape(self.triangles, (-1, 3))
        return [*corners.min(axis=0), *corners.max(axis=0)]

    def face_vectors(self):
        corners = np.array(self.triangles)
        return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]) / 2

    def area(self):
        return np.linalg.norm(self.face_vectors(), axis=1).sum()

    def volume(self):
        """Positive if the faces of a closed surface look outward."""
        return (self.face_vectors() * np.array(self.triangles)[:, 0]).sum() / 3

    def normals_follow_faces(self):
        return bool(((self.face_vectors() * np.array(self.normals)).sum(axis=1) > 0).all())


def read_surfaces(path):
    """By colour as RRGGBB, in the order of their first use."""
    colors = {}
    for key, *rest in filter(None, map(str.split, path.with_suffix(".mtl").read_text().splitlines())):
        if key == "newmtl":
            name = rest[0]
        elif key == "Kd":
            colors[name] = "".join(f"{round(float(channel) * 255):02X}" for channel in rest)
    vectors, surfaces = {"v": [None], "vn": [None]}, {}
    for key, *rest in filter(None, map(str.split, path.read_text().splitlines())):
        if key in vectors:
            vectors[key].append(np.array(rest[:3], float))
        elif key == "usemtl":
            surface = surfaces.setdefault(colors[rest[0]], Surface())
        elif key in ("l", "p"):
            surface.strokes.append([vectors["v"][int(index)] for index in rest])
        elif key == "f":
            corners = [corner.split("/") for corner in rest]
            for fan in zip([corners[0]] * len(corners), corners[1:], corners[2:]):
                surface.triangles.append([vectors["v"][int(corner[0])] for corner in fan])
                surface.normals.append(sum(vectors["vn"][int(corner[2])] for corner in fan))
    return surfaces
