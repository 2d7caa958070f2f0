"""Runs the C tests of tests/unit."""
import subprocess

import pytest
from conftest import BUILD, ROOT


@pytest.mark.parametrize("name", sorted(path.stem for path in (ROOT / "tests/unit").glob("*.c")))
def test_unit(name, tmp_path):
    done = subprocess.run([BUILD / "tests/unit" / name], cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
