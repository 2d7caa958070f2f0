"""Xylem away from its checkout: bundled models, `xylem new`, the installation and the archives."""
import os
import re
import shlex
import subprocess
import tarfile

import pytest
from conftest import BUILD, ROOT
from PIL import Image
from programs import make, run

SHARE = BUILD / "packaging/share"
MODELS = sorted(path for path in (ROOT / "models").iterdir() if path.suffix in (".rgg", ".lsys"))


@pytest.mark.parametrize("path", MODELS, ids=lambda path: path.name)
def test_a_bundled_model_grows_like_its_file(xylem, tmp_path, path):
    xylem("run", f"@{path.name}", "--steps", 1, "-o", "bundled.txt")
    xylem("run", path, "--steps", 1, "-o", "file.txt")
    assert (tmp_path / "bundled.txt").read_text() == (tmp_path / "file.txt").read_text()


def test_every_command_takes_a_bundled_model(xylem, tmp_path):
    assert "has no errors" in xylem("check", "@Spruce").stderr
    assert xylem("params", "@spruce").stdout == xylem("params", ROOT / "models/spruce.rgg").stdout
    xylem("convert", "@dragon", "-o", "Dragon.rgg")
    xylem("check", "Dragon.rgg")
    sweep = "--steps", 1, "--replicates", 2, "--measure", "n=count((* F *))", "-o", "results.csv"
    xylem("sweep", "@measured_tree", *sweep)
    assert len((tmp_path / "results.csv").read_text().splitlines()) == 3
    assert "another model" in xylem("sweep", "@spruce", *sweep, status=1).stderr


@pytest.mark.parametrize("command", ["run", "check", "params", "view"])
def test_a_misspelt_model_gets_the_nearest_name(xylem, command):
    assert "did you mean spruce?" in xylem(command, "@spurce", status=1).stderr


def test_an_unknown_model_gets_the_list(xylem):
    listed = xylem("run", "@baobab", status=1).stderr.split("there are ")[1].strip().split(", ")
    assert {"spruce", "koch", "koch.lsys"} < set(listed)


def test_files_on_disk_come_before_bundled_ones(xylem, model):
    assert xylem("run", model('protected void init() { println("mine"); }', "@spruce.rgg")).stdout == "mine\n"
    model("no tree\n", "sapling.dtd")
    assert "sapling.dtd" in xylem("run", "@measured_tree", status=1).stderr


@pytest.mark.parametrize("arguments, files", [
    ("shrub", "shrub.rgg shrub.png"), ("weed.LSYS", "weed.LSYS weed.svg"), ("Leaf", "Leaf.rgg Leaf.png"),
    ("curve.lsys --from koch", "curve.lsys curve.svg"), ("2-ü --from @dragon", "2-ü.lsys 2-ü.svg"),
    ("mine --from measured_tree", "mine.rgg mine.png sapling.dtd")])
def test_a_new_model_grows_with_the_command_that_is_shown(xylem, tmp_path, arguments, files):
    command = re.search("xylem (run .*)", xylem("new", *arguments.split()).stderr)
    assert command[0] in (tmp_path / files.split()[0]).read_text()
    assert "warning" not in xylem(*shlex.split(command[1]), "--size", "80x60").stderr
    assert {path.name for path in tmp_path.iterdir()} == set(files.split())


def test_new_overwrites_nothing(xylem, model, tmp_path):
    kept = model("mine", "shrub.rgg"), model("mine", "sapling.dtd")
    assert "is there already" in xylem("new", "shrub", status=1).stderr
    xylem("new", "other", "--from", "measured_tree")
    assert [(tmp_path / name).read_text() for name in kept] == ["mine", "mine"]


@pytest.mark.parametrize("arguments, status, cause", [
    (["a.png"], 2, "not in .png"), (["a.lsys", "--from", "spruce"], 2, "must end in .rgg"),
    (["a", "--from", "spurce"], 2, "did you mean spruce"), ([""], 2, "no name"), (["a\nb"], 2, "no name"),
    (["missing/a"], 1, "cannot write missing/a.rgg")])
def test_new_says_what_is_wrong(xylem, tmp_path, arguments, status, cause):
    assert cause in xylem("new", *arguments, status=status).stderr
    assert not list(tmp_path.iterdir())


def declared_options():
    """From the tables in the sources, whereas the man page is made from the help."""
    sources = "".join(path.read_text() for path in ROOT.glob("src/*/*.c"))
    tables = "".join(re.findall(r"\bOption \w+\[\] = \{(.*?)\{0\}", sources, re.S))
    options = re.findall(r'\{"([\w-]+)",\s+(?:NULL|"[^"]+"),\s+"([^"]+)"', tables)
    assert len(options) > 30
    return options


def test_the_man_page_describes_every_option():
    page = run("man", "--warnings", "-l", SHARE / "man/man1/xylem.1",
               env={**os.environ, "MANWIDTH": "1000", "LC_ALL": "C"})
    assert "warning:" not in page
    page = " ".join(page.split())
    for name, text in declared_options():
        assert re.search(rf"--{name} (\S+ )?{re.escape(text.replace('`', ''))}", page)


def test_the_help_keeps_its_column(xylem):
    lines = xylem("help", "sweep").stdout.split("\n\n", 2)[2].split("formats:")[0].splitlines()
    assert max(map(len, lines)) <= 80
    assert lines[lines.index("      --camera AZIMUTH,ELEVATION[,ZOOM]") + 1].startswith(30 * " " + "where")


def press_tab(shell, setup, line, folder):
    """The last word of the line, after the tab key in a real terminal."""
    keyboard, terminal = os.openpty()
    with open(keyboard, "wb", 0) as keys, open(terminal) as screen:
        keys.write(f"{setup}\n{line}\t\x01echo >line \x05; exit\n".encode())
        subprocess.run(["setsid", "--ctty", "--wait", *shell], stdin=screen, stdout=screen, stderr=screen,
                       cwd=folder, env={"PATH": os.environ["PATH"], "HOME": folder, "SHARE": SHARE},
                       timeout=60)
    return (folder / "line").read_text().split()[-1]


def complete_in_bash(line, folder):
    setup = '. /usr/share/bash-completion/bash_completion; . "$SHARE/bash-completion/completions/xylem"'
    return press_tab(["bash", "--norc"], setup, line, folder)


def complete_in_zsh(line, folder):
    setup = "fpath=($SHARE/zsh/site-functions $fpath); autoload compinit; compinit -uD"
    return press_tab(["zsh", "-f"], setup, line, folder)


def complete_in_fish(line, folder):
    script = "source $argv[1]/fish/vendor_completions.d/xylem.fish; complete -C $argv[2] | cut -f1"
    return run("fish", "--no-config", "-c", script, SHARE, line, cwd=folder).strip()


@pytest.mark.parametrize("complete", [complete_in_bash, complete_in_fish, complete_in_zsh])
@pytest.mark.parametrize("line, word", [
    ("xylem sw", "sweep"), ("xylem sweep --repl", "--replicates"), ("xylem run @spr", "@spruce"),
    ("xylem run Tr", "Tree.rgg"), ("xylem new fir --from sunf", "sunflower"),
    ("xylem run Tree.rgg --params se", "set.csv")])
def test_completion(model, tmp_path, complete, line, word):
    model("", "Tree.rgg"), model("", "set.csv")
    assert complete(line, tmp_path) == word


def test_uninstall_leaves_nothing(tmp_path):
    places = f"DESTDIR={tmp_path}/two words", "PREFIX=/opt/plants"
    make("install", *places)
    for name in ("man/man1/xylem.1", "bash-completion/completions/xylem", "doc/xylem/docs/install.md",
                 "doc/xylem/models/spruce.rgg"):
        assert (tmp_path / "two words/opt/plants/share" / name).stat().st_size
    make("uninstall", *places)
    assert [path for path in tmp_path.rglob("*") if not path.is_dir() or "xylem" in path.name] == []


def test_the_debian_package(tmp_path):
    make("deb", f"ARCHIVES={tmp_path}")
    package, = tmp_path.glob("xylem_*.deb")
    depends = run("dpkg-deb", "--field", package, "Depends")
    for name in "libc6 embree libpng libzip expat microhttpd sundials pcre2 libstb libmd dejavu".split():
        assert name in depends
    run("dpkg-deb", "--extract", package, tmp_path / "root")
    run(tmp_path / "root/usr/bin/xylem", "run", "@spruce", "--steps", "4", "--size", "80x60",
        "-o", "spruce.png", cwd=tmp_path)
    pixels = Image.open(tmp_path / "spruce.png").convert("RGB").getdata()
    assert any(green > red + 10 and green > blue + 10 for red, green, blue in pixels)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="the archive is made from the repository")
def test_the_source_archive_has_all_that_the_build_asks_for(tmp_path):
    make("dist", f"ARCHIVES={tmp_path}")
    with tarfile.open(next(tmp_path.glob("xylem-*.tar.gz"))) as archive:
        archive.extractall(tmp_path)
    folder, = filter(os.path.isdir, tmp_path.iterdir())
    plan = run("make", "--dry-run", "install", cwd=folder, env={"PATH": os.environ["PATH"]})
    assert "-o build/xylem" in plan


def test_make_names_a_missing_package(tmp_path):
    message = make(f"BUILD={tmp_path}", "PACKAGES=make xylem-absent", status=2)
    assert "packages: xylem-absent\n" in message and "make packages" in message


def test_the_commands_of_the_manual(xylem):
    commands = re.findall(r"^xylem (.*)", (ROOT / "docs/install.md").read_text(), re.M)
    assert commands
    for command in commands:
        xylem(*shlex.split(command, comments=True))
