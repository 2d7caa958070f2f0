"""The installed libraries and Python package, and the examples in the pages on sweeps and embedding."""
import os
import re
import sys

import pytest
from conftest import BUILD, ROOT
from programs import make, run

IS_SANITIZED = b"libasan.so" in (BUILD / "xylem").read_bytes()


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    folder = tmp_path_factory.mktemp("staged")
    make("install", f"DESTDIR={folder}", "PREFIX=/opt/plants")
    return folder


@pytest.fixture
def installed(staged, tmp_path):
    """Runs a program that finds the installed Xylem."""
    prefix = staged / "opt/plants"
    env = {**os.environ, "PATH": f"{prefix}/bin:{os.environ['PATH']}", "LD_LIBRARY_PATH": f"{prefix}/lib",
           "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig", "PKG_CONFIG_SYSROOT_DIR": str(staged),
           "PYTHONPATH": str(next(prefix.glob("lib/python3*/site-packages")))}
    python_env = dict(env)
    if IS_SANITIZED:
        python_env["LD_PRELOAD"] = run("cc", "-print-file-name=libasan.so").strip() + " libstdc++.so.6"
        python_env["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + " detect_leaks=0"
    (tmp_path / "models").symlink_to(ROOT / "models")
    (tmp_path / "Shoot.rgg").write_text(examples("embedding", "java")[0])
    (tmp_path / "height.c").write_text(examples("embedding", "c")[0])
    return lambda *command: run(*command, cwd=tmp_path,
                                env=python_env if command[0] == sys.executable else env)


def examples(page, language):
    found = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / f"docs/{page}.md").read_text(), re.M | re.S)
    assert found
    return found


@pytest.mark.parametrize("script", examples("sweeps", "sh"), ids=lambda script: script.split()[1])
def test_the_sweeps_of_the_manual(installed, script):
    installed("sh", "-ec", script)


def test_the_sensitivity_analysis_from_r(installed, tmp_path):
    (tmp_path / "sobol.R").write_text(examples("sweeps", "r")[0])
    assert "twig_angle" in installed("Rscript", "sobol.R")


@pytest.mark.parametrize("index", range(len(examples("embedding", "python"))))
def test_the_python_of_the_manual(installed, index):
    assert installed(sys.executable, "-c", examples("embedding", "python")[index])


def test_the_python_package(installed):
    installed(sys.executable, "-m", "pytest", "-q", "-p", "no:cacheprovider", "--noconftest",
              ROOT / "tests/python/package_tests.py")


@pytest.mark.parametrize("linking", ["--libs xylem)",
                                     "--static --libs xylem | sed s/-lxylem/-l:libxylem.a/)"])
def test_the_c_of_the_manual(installed, linking):
    script = examples("embedding", "sh")[0].replace("--libs xylem)", linking)
    if IS_SANITIZED:
        script = script.replace("cc ", "cc -fsanitize=address,undefined ")
    height = installed("sh", "-ec", script)
    assert height == installed("xylem", "run", "Shoot.rgg", "--steps", "10", "--set", "vigor=0.8", "--eval",
                               "max(endlocation((* Internode *)).z)")
    assert ("[libxylem.so.0.1]" in installed("readelf", "-d", "height")) == ("static" not in linking)


@pytest.mark.parametrize("name, table", [("libxylem.a", "--extern-only"), ("libxylem.so", "--dynamic")])
def test_the_libraries_export_what_the_header_declares(staged, name, table):
    symbols = run("nm", "--defined-only", "--format=just-symbols", table, staged / "opt/plants/lib" / name)
    headers = "".join(path.read_text() for path in (staged / "opt/plants/include").iterdir())
    assert set(symbols.split()) == set(re.findall(r"^\w.*?\b(xylem_\w+)\(", headers, re.M))


@pytest.mark.parametrize("prefix", ["/usr", "/usr/local"])
def test_uninstall_removes_all_that_install_has_put(tmp_path, prefix):
    places = f"DESTDIR={tmp_path}/two words", f"PREFIX={prefix}"
    make("install", *places)
    package = next(tmp_path.rglob("py.typed")).parent
    assert f"/{package.parent.relative_to(tmp_path / 'two words')}" in run(
        sys.executable, "-c", "import site; print(site.getsitepackages())").split("'")
    assert (package / "libxylem.so").is_file()
    make("uninstall", *places)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir()] == []


def test_files_have_decimal_points_in_a_program_with_a_german_locale(installed, tmp_path):
    installed("localedef", "-i", "de_DE", "-f", "ISO-8859-1", "./de_DE")
    names = ["plant.dtd", "plant.mtg", "plant.glb", "plant.svg", "plant.csv"]
    installed(sys.executable, "-c", f"""
import locale, os, xylem
os.environ["LOCPATH"] = os.getcwd()
for place in "C", "de_DE":
    locale.setlocale(locale.LC_ALL, place)
    plant = xylem.Model("Shoot.rgg").simulation()
    plant.run(4)
    os.mkdir(place + ".out")
    for name in {names}:
        plant.export(place + ".out/" + name)
assert locale.localeconv()["decimal_point"] == ","
""")
    for name in names:
        assert (tmp_path / "de_DE.out" / name).read_bytes() == (tmp_path / "C.out" / name).read_bytes()
