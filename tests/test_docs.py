"""The manual is true: its examples run as it says, and its references are up to date."""
import re
import shlex
import subprocess
import sys

import pytest
import test_language
from conftest import ROOT

DOCS = ROOT / "docs"
PAGES = [ROOT / "README.md", *sorted(DOCS.glob("*.md"))]
EXAMPLES = {f"{page.stem}-{number}": text for page in PAGES
            for number, text in enumerate(re.findall(r"^```xl\n(.*?)^```", page.read_text(), re.M | re.S), 1)}


@pytest.mark.parametrize("name", EXAMPLES)
def test_example(name, xylem, model, tmp_path):
    text = EXAMPLES[name]
    if re.search(r"// (expect|word|error):", text):
        test_language.test_case(tmp_path / model(text), "usual", xylem, tmp_path)
    elif "..." not in text and re.search(r"^(module|public|protected) ", text, re.M):
        assert "warning" not in xylem("check", model(text)).stderr
    else:
        pytest.skip("a fragment")


def commands_of(page):
    """Those that need no file of the reader's and start no server."""
    text = page.read_text().replace("\\\n", "")
    return re.findall(r"^ *(?:build/)?xylem (new .*|(?!view)\w+ (?:@|models/).*)", text, re.M)


# The other pages have tests of their own, which also look at the results.
@pytest.mark.parametrize("page", [page for page in PAGES if commands_of(page)
                                  and page.stem not in ("gallery", "install", "sweeps")],
                         ids=lambda page: page.stem)
def test_commands(page, xylem, tmp_path):
    (tmp_path / "models").symlink_to(ROOT / "models")
    for command in commands_of(page):
        words = shlex.split(command, comments=True)
        is_picture = words[0] != "sweep" and ".png" in command
        xylem(*words, *(["--size", "80x60", "--samples", "1"] if is_picture else []))
        for option, output in zip(words, words[1:]):
            assert option != "-o" or list(tmp_path.glob(output.replace("{step}", "*"))), command


def test_links_lead_somewhere():
    for page in [*PAGES, *DOCS.glob("*/*.md")]:
        prose = re.sub(r"```.*?```|`[^`]*`", "", page.read_text(), flags=re.S)
        for target in re.findall(r"\]\((?!https?:)([^)#]+)", prose):
            assert (page.parent / target).exists(), f"{page.name}: {target}"


def test_library_reference_is_up_to_date(tmp_path):
    subprocess.run([sys.executable, ROOT / "scripts/make_reference.py", tmp_path], check=True)

    def pages(folder):
        return {path.name: path.read_text() for path in [folder / "library.md", *folder.glob("library/*")]}
    assert pages(tmp_path) == pages(DOCS), "run `make reference`"


def test_command_reference_has_every_command_and_option(xylem):
    page = (DOCS / "command.md").read_text()
    for command in re.findall(r"^  ([a-z]+)  ", xylem("--help").stdout, re.M):
        assert f"`xylem {command} " in page
    options = set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", xylem("run", "--help").stdout, re.M))
    assert options == set(re.findall(r"^\| (?:`-\w`, )?`(--[\w-]+)", page, re.M))
