"""What all tests share: where the build is, and how to call the command."""
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("XYLEM_BUILD", ROOT / "build"))
# Tests choose their tier, and leave the user's cache alone.
os.environ.setdefault("XYLEM_NATIVE", "never")
os.environ["XDG_CACHE_HOME"] = str(BUILD / "cache")


@pytest.fixture
def xylem(tmp_path):
    """Runs the command in an empty folder and checks its exit status."""
    def call(*arguments, status=0, env=None, timeout=120):
        done = subprocess.run([BUILD / "xylem", *map(str, arguments)], cwd=tmp_path, capture_output=True,
                              text=True, timeout=timeout, env={**os.environ, **(env or {})})
        assert done.returncode == status, done.stderr
        return done
    return call


@pytest.fixture
def model(tmp_path):
    """Saves a model's text in the folder where the command runs."""
    def save(text, name="Model.rgg"):
        (tmp_path / name).write_text(text)
        return name
    return save
