"""The server of `xylem view`, and the page of `xylem run -o plant.html`, without a browser."""
import base64
import http.client
import json
import os
import random
import re
import signal
import struct
import subprocess
import time
import zlib
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlencode, urlsplit

import numpy as np
import pytest

from conftest import BUILD, ROOT

TREE = """const float angle = 30; // of a branch
module Bud;
protected void init() [ Axiom ==> D(0.2) Bud; ]
public void grow() [ Bud ==> F(random(1, 2)) [ RU(angle) Bud ] RH(random(0, 360)) Bud; ]
public void report() { println(sum((* F *).length) + " " + irandom(0, 99999)); }
public void hang() { while (true) {} }
"""
INSTANCE = np.dtype([("axes", "<f4", (3, 3)), ("origin", "<f4", 3), ("color", "u1", 4), ("node", "<u4")])


def unpack(packet):
    end = 4 + struct.unpack_from("<I", packet)[0]
    return {**json.loads(packet[4:end].decode(errors="replace")), "data": packet[end:]}


def span(scene, batch, name, dtype):
    offset, size = batch[name]
    return np.frombuffer(scene["data"][offset:offset + size], dtype)


def instances(scene):
    return np.concatenate([span(scene, batch, "instances", INSTANCE) for batch in scene["batches"]])


class Server:
    def __init__(self, folder, *words):
        self.folder, self.scratch = folder / "models", folder / "scratch"
        self.scratch.mkdir(exist_ok=True)
        self.process = subprocess.Popen([BUILD / "xylem", "view", "--no-browser", "--port", "0", *words],
                                        cwd=self.folder, env={**os.environ, "TMPDIR": str(self.scratch)},
                                        stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)
        self.address = urlsplit(self.process.stdout.readline().strip())

    def request(self, path, body=None, **headers):
        connection = http.client.HTTPConnection(self.address.netloc, timeout=120)
        connection.request("GET" if body is None else "POST", path, body, headers)
        response = connection.getresponse()
        return response.status, response.read(), response.headers

    def call(self, route, **form):
        status, packet, _ = self.request(self.address.path + route, urlencode(form, doseq=True))
        assert status == 200
        return unpack(packet)

    def grow(self, steps, **form):
        plan = "".join(f"{step}," for step in steps)
        return self.call("grow", **{"model": "Tree.rgg", "text": TREE, "plan": plan, **form})

    def end(self):
        self.process.send_signal(signal.SIGINT)
        messages = self.process.communicate(timeout=60)[1]
        assert self.process.returncode == 0, messages


@pytest.fixture
def server(tmp_path):
    (tmp_path / "models").mkdir()
    (tmp_path / "models/Tree.rgg").write_text(TREE)
    running = Server(tmp_path, "Tree.rgg", "--max-nodes", "50000")
    yield running
    running.end()
    assert not list(running.scratch.iterdir())


def test_wants_its_token_host_and_origin(server):
    path, port = server.address.path, server.address.port
    status, _, headers = server.request(path)
    assert status == 200 and "default-src 'self'" in headers["Content-Security-Policy"]
    assert server.request(path, Host=f"localhost:{port}", Origin=f"http://localhost:{port}")[0] == 200
    for wrong in ["/", "/workbench.js", path[:-2] + "/", path[:-2] + "x/", path[:-1] + "0/"]:
        assert server.request(wrong)[0] == 403
    body = urlencode({"model": "New.rgg", "text": "x"})
    for header in [{"Host": f"example.invalid:{port}"}, {"Host": "127.0.0.1"}, {"Origin": "null"},
                   {"Origin": "http://example.invalid"}, {"Origin": f"http://127.0.0.1:{port}0"}]:
        assert server.request(path + "save", body, **header)[0] == 403
    assert not (server.folder / "New.rgg").exists()
    for unknown in ["Tree.rgg", "../models/Tree.rgg", "save"]:
        assert server.request(path + unknown)[0] == 404
    assert server.request(path + "save", "", **{"Content-Length": str(65 << 20)})[0] == 413


def test_listens_on_loopback_with_a_new_token(server, tmp_path, xylem):
    rows = [line.split() for line in Path("/proc/net/tcp").read_text().splitlines()[1:]]
    listening = [row[1] for row in rows if row[3] == "0A" and row[1].endswith(f":{server.address.port:04X}")]
    assert listening == [f"0100007F:{server.address.port:04X}"]
    other = Server(tmp_path)
    other.end()
    assert re.fullmatch("/[0-9a-f]{32}/", other.address.path) and other.address.path != server.address.path
    assert "cannot listen" in xylem("view", "--no-browser", "--port", server.address.port, status=1).stderr
    assert "cannot open Missing.rgg" in xylem("view", "Missing.rgg", status=1).stderr


def test_keeps_to_the_folder(server, tmp_path):
    outside = tmp_path / "Outside.rgg"
    outside.write_text("// private")
    (server.folder / "Link.rgg").symlink_to(outside)
    (server.folder / "notes.csv").write_text("// private")
    for name in ["../Outside.rgg", outside, "Link.rgg", "notes.csv", "..", "", "@../../Outside.rgg"]:
        for route in ["read", "save", "grow", "picture"]:
            assert "refusal" in server.call(route, model=name, text="x", base="// private")
    assert "refusal" in server.call("save", model="@models/spruce.rgg", text="x")
    writes = 'protected void init() { new java.io.PrintWriter("%s").close(); }'
    for path in [outside, server.folder / "notes.csv"]:
        assert "failure" in server.grow([], text=writes % path)
    serial = server.grow([], text=writes % "notes.csv")["plant"]["serial"]
    assert server.call("export", serial=serial, file="../../Outside.txt")["files"][0]["name"] == "Outside.txt"
    assert (server.folder / "xylem-output/notes.csv").exists()
    assert outside.read_text() == (server.folder / "notes.csv").read_text() == "// private"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["Outside.rgg", "models", "scratch"]


def test_saves_only_over_the_text_that_it_was_given(server):
    path = server.folder / "Tree.rgg"
    assert "exists already" in server.call("save", model="Tree.rgg", text="a")["refusal"]
    assert "has changed" in server.call("save", model="Tree.rgg", text="a", base="b")["refusal"]
    assert path.read_text() == TREE
    path.write_bytes("// Äste\r\nint a;\r\n".encode("cp1252"))
    base = server.call("read", model="Tree.rgg")["text"]
    assert base == "// Äste\nint a;\n"
    assert "refusal" not in server.call("save", model="Tree.rgg", text=base + "// 1 + 2 & %41\n", base=base)
    assert path.read_bytes() == "// Äste\r\nint a;\r\n// 1 + 2 & %41\r\n".encode()


def test_any_way_along_the_timeline_gives_what_the_command_gives(server, xylem):
    chance = random.Random(8)
    steps = [chance.choice(["grow", "report"]) for _ in range(10)]
    for count in [1, 2, 3, 5, 6, 4, 7, 7, 10, 9]:
        growth = server.grow(steps[:count], seed=5, set="angle=41")
        done = xylem("run", "models/Tree.rgg", "--steps", ",".join(steps[:count]), "--seed", 5,
                     "--set", "angle=41", "-o", "word.txt")
        serial = growth["plant"]["serial"]
        assert growth["console"] == done.stdout
        word = server.call("export", serial=serial, file="word.txt")["data"]
        assert word == (server.folder.parent / "word.txt").read_bytes()
        if count % 2:
            assert server.call("query", serial=serial, expression="random(0, 1)")["count"] == 1


def test_instances_have_the_shapes_volumes_and_places(server):
    shapes = {"Frustum(3, 1, 2)": 7 * np.pi, "Cone(3, 2)": 4 * np.pi, "F(-2, 1)": np.pi / 2,
              "Box(1, 2, 3)": 6, "Scale(1, -2, 1) Sphere(1.5)": 9 * np.pi}
    for shape, volume in shapes.items():
        text = f"protected void init() [ Axiom ==> P(0x123456) M(5) RU(40) {shape}; ]"
        scene = unpack(server.grow([], text=text)["data"])
        [batch], [instance] = scene["batches"], instances(scene)
        corners = span(scene, batch, "positions", "<f4").reshape(-1, 3) @ instance["axes"]
        triangles = corners[span(scene, batch, "triangles", "<u4").reshape(-1, 3)]
        assert np.linalg.det(triangles).sum() / 6 == pytest.approx(volume, rel=0.03), shape
        assert list(instance["origin"]) == [0, 0, 5] and bytes(instance["color"][:3]).hex() == "123456"


def test_a_large_scene_is_thinned_evenly(server):
    text = """module Shoot ==> F(1) for (1:9) ( Sphere(0.1) );
              protected void init() [ Axiom ==> for (1:100) ( Shoot M(1) ); ]"""
    scene = unpack(server.grow([], text=text, shapes=300)["data"])
    kept = {batch["kind"]: span(scene, batch, "instances", INSTANCE) for batch in scene["batches"]}
    assert (scene["shapes"], scene["shown"], len(kept["frustum"])) == (1000, 300, 100)
    assert set(np.unique(kept["sphere"]["node"], return_counts=True)[1]) == {2}


def test_answers_about_nodes_and_only_about_nodes(server):
    growth = server.grow(["grow"] * 4)
    serial, shapes = growth["plant"]["serial"], instances(unpack(growth["data"]))
    assert [(rule["matches"], rule["total"]) for rule in growth["plant"]["rules"]] == [(0, 1), (8, 15)]
    for shape in shapes:
        node = server.call("node", serial=serial, node=shape["node"])["node"]
        assert node["rule"] == 2 and node["turtle"]["diameter"] == [0.2, 0.2]
        assert node["frame"]["position"] == pytest.approx(shape["origin"], abs=1e-5)
        assert float(node["fields"]["length"]) == pytest.approx(np.linalg.norm(shape["axes"][2]))
    known = {node["node"] for node in growth["plant"]["after"]}
    near = range(int(shapes["node"].max()) - 40, int(shapes["node"].max()) + 80)
    for number in [0, -1, 1 << 31, 1 << 14, *near]:
        assert ("node" in server.call("node", serial=serial, node=number)) == (number in known)
    assert server.call("node", serial=serial + 1, node=shapes["node"][0])["isGone"]


def test_a_broken_edit_or_a_runaway_keeps_the_last_plant(server):
    serial = server.grow(["grow"] * 3)["plant"]["serial"]
    [error] = server.grow([], text=TREE.replace("RU(angle)", "RU(angel)"))["diagnostics"]
    assert error["place"] == {"file": "Tree.rgg", "line": 4, "column": 51}
    assert "nodes" in server.grow(["grow"] * 40, seed=2)["failure"]["message"]
    assert server.call("query", serial=serial, expression="(* F *)")["count"] == 7
    assert "decimal point" in server.grow([], set="angle=1,5")["parameters"][0]["refusal"]
    chatty = server.grow([], text='protected void init() { for (int i : 1:99999) println("ä" + i); }')
    assert chatty["isClipped"] and chatty["console"].startswith("ä") and chatty["console"].endswith("99999\n")


@pytest.mark.parametrize("interrupt", [lambda server: server.call("stop"), lambda server: server.grow([])])
def test_an_endless_loop_gives_way(server, interrupt):
    with ThreadPoolExecutor() as pool:
        endless = pool.submit(server.grow, ["grow", "hang"])
        while not endless.done():
            time.sleep(0.1)
            interrupt(server)
    assert endless.result()["failure"]["isStop"]
    assert server.grow(["grow"])["plant"]["nodes"] == 7


def test_opening_heeds_stop_and_an_l_systems_own_steps(server):
    stops = "int n; public void run() { if (++n == 3) stop(); }"
    assert server.grow([""] * 9, text=stops, opens=1)["plan"] == "run," * 3
    growth = server.grow([""] * 5, model="a.lsys", text="steps: 2\naxiom: F\nF -> FFF\n", opens=1, guessed=1)
    assert unpack(growth["data"])["shapes"] == 9


def test_the_models_the_course_and_the_help_are_bundled(server):
    patterns = ["models/*.rgg", "models/*.lsys", "docs/tutorial/**/*.rgg", "docs/tutorial/*.md"]
    paths = [path for pattern in patterns for path in ROOT.glob(pattern)]
    bundled = server.call("start")["bundled"]
    assert all(bundled[str(path.relative_to(ROOT))] == path.read_text() for path in paths)
    assert server.call("read", model="@Spruce")["text"] == (ROOT / "models/spruce.rgg").read_text()
    languages = json.loads(server.request(server.address.path + "help.json")[1])
    assert {"axiom", "angle", "F", "+", "|", "\\"} <= {entry["name"] for entry in languages["lsys"]}
    entries = languages["xl"]
    texts = {entry["signature"]: entry["text"] for entry in entries if entry["global"]}
    assert "both included" in texts["int irandom(int a, int b)"]
    assert "segment" in texts["class F extends Shoot"]
    assert not any("$" in entry["name"] for entry in entries)


def frames_of(path):
    found = re.findall(r'data-step="(\d+)">([^<]*)<', path.read_text())
    return {int(step): unpack(zlib.decompress(base64.b64decode(text, validate=True))) for step, text in found}


def test_a_page_has_a_scene_for_each_step(xylem, model, tmp_path):
    xylem("run", model(TREE), "--steps", 4, "--color-by", "length", "-o", "plant.HTML")
    frames = frames_of(tmp_path / "plant.HTML")
    assert {step: scene["shapes"] for step, scene in frames.items()} == {0: 0, 1: 1, 2: 3, 3: 7, 4: 15}
    assert 1 <= frames[4]["legend"]["low"] < frames[4]["legend"]["high"] <= 2
    xylem("run", "Model.rgg", "--steps", "report:250", "-o", "long.html")
    assert list(frames_of(tmp_path / "long.html")) == [*range(0, 250, 3), 250]
    xylem("run", "Model.rgg", "--steps", 0, "-o", "none.html")
    assert list(frames_of(tmp_path / "none.html")) == [0]


def test_the_workbench_exports_the_same_page(server, xylem, tmp_path):
    xylem("run", "models/Tree.rgg", "--steps", 3, "--seed", 4, "-o", "plant.html")
    page = server.call("page", model="Tree.rgg", plan="grow," * 3, seed=4)["data"]
    assert page == (tmp_path / "plant.html").read_bytes()


def test_a_copy_of_a_bundled_model_gets_its_data(server):
    text = server.call("read", model="@measured_tree")["text"]
    server.call("save", model="Mine.rgg", text=text, bundled=1)
    assert unpack(server.call("grow", model="Mine.rgg")["data"])["shapes"] > 0


def test_datasets_come_as_series_and_as_tables(server):
    text = """protected void init() { chart(dataset("d"), SCATTER_PLOT); dataset("d").setColumnKey(0, "h");
                for (int i : 1:3) dataset("d").addRow().set(0, 10 * i, i * i); }"""
    growth = server.grow([], text=text)
    chart = growth["datasets"][0]["chart"]
    assert (chart["kind"], chart["series"]) == ("scatter", [{"name": "h", "x": [10, 20, 30], "y": [1, 4, 9]}])
    table = server.call("table", serial=growth["plant"]["serial"], dataset=0)["data"].decode()
    assert [float(line.split(",")[1]) for line in table.splitlines()[1:]] == [1, 4, 9]


def test_a_failed_run_leaves_no_page(xylem, model, tmp_path):
    assert "{step}" in xylem("run", model(TREE), "-o", "a{step}.html", status=2).stderr
    assert "missing" in xylem("run", "Model.rgg", "--steps", "hang", "-o", "missing/a.html", status=1).stderr
    xylem("run", "Model.rgg", "--steps", 20, "--max-nodes", 100, "-o", "a.html", status=1)
    assert [path.name for path in tmp_path.iterdir()] == ["Model.rgg"]


def test_the_token_reaches_the_browser_through_a_private_file(tmp_path):
    opener = tmp_path / "xdg-open"
    opener.write_text('#!/bin/sh\necho "$@" > "$0.pipe"\n')
    opener.chmod(0o755)
    os.mkfifo(tmp_path / "xdg-open.pipe")
    with subprocess.Popen([BUILD / "xylem", "view", "--port", "0"], cwd=tmp_path, stdout=subprocess.PIPE,
                          text=True, env={**os.environ, "PATH": str(tmp_path)}) as server:
        try:
            address = server.stdout.readline().strip()
            page = (tmp_path / "xdg-open.pipe").read_text().strip()
            assert address.split("/")[-2] not in page
            with open(page) as file:
                assert f"url={address}" in file.read()
            assert os.stat(os.path.dirname(page)).st_mode & 0o077 == 0
        finally:
            server.send_signal(signal.SIGINT)
