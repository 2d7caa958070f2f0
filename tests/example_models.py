"""Runs the example models and lessons, and reads the plants that they grow."""
import re
import shlex

import numpy as np
from PIL import Image
from turtle_files import read_nodes

SMALL_PICTURE = ["--size", "64x48", "--samples", "1"]


def header_command(path):
    """The arguments of the `xylem run` command in a model's first comment."""
    found = re.search(r"\bxylem (run \S+\.(?:rgg|lsys)\b.*)", path.read_text())
    assert found, f"{path.name} has no command in its header"
    arguments = shlex.split(found[1])
    assert arguments[1].split("/")[-1] == path.name
    return arguments


def shows_something(picture):
    """The backdrop hardly changes along a row."""
    return np.array(Image.open(picture).convert("RGBA")).std(axis=1).max() > 5


class Plant:
    """The nodes of a .jsonl file."""

    def __init__(self, path):
        self.nodes = read_nodes(path)

    def all(self, *types):
        return [node for node in self.nodes if node["type"] in types]

    def count(self, *types):
        return len(self.all(*types))

    def field(self, kind, name):
        return np.array([node["fields"][name] for node in self.all(kind)])

    def places(self, *types):
        return np.reshape([node["position"] for node in self.all(*types)], (-1, 3))

    def tips(self, kind):
        return np.array([np.add(node["position"], np.multiply(node["head"], node["segment"]["length"]))
                         for node in self.all(kind)])

    def radius(self, kind):
        return np.hypot(*self.tips(kind)[:, :2].T).max()

    def targets(self, node, *edges):
        return [self.nodes[target] for edge in edges for target in node["edges"].get(edge, [])]

    def borne(self, node, kind):
        """How many nodes of a kind stand on a node."""
        children = self.targets(node, "successor", "branch")
        return sum((child["type"] == kind) + self.borne(child, kind) for child in children)


def grow_plant(xylem, folder, path, *options):
    """Grows a model as its header says, and then as the options say."""
    command = re.sub(r" -o \S+", "", shlex.join(header_command(path)[2:]))
    xylem("run", path, *shlex.split(command), *options, "-o", "plant.jsonl")
    return Plant(folder / "plant.jsonl")
