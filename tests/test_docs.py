"""The manual is true: its examples run as it says, and its references are up to date."""
import re
import subprocess
import sys

import pytest
import test_language
from conftest import ROOT

DOCS = ROOT / "docs"
EXAMPLES = {f"{page.stem}-{number}": text for page in sorted(DOCS.glob("*.md"))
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
