"""The workbench in Chromium. The tests themselves are in tests/browser."""
import os
import subprocess

from conftest import BUILD, ROOT


def test_workbench_in_the_browser():
    folder = ROOT / "tests/browser"
    done = subprocess.run([folder / "node_modules/.bin/playwright", "test"], cwd=folder, text=True,
                          capture_output=True, env={**os.environ, "XYLEM_BUILD": str(BUILD)})
    assert done.returncode == 0, done.stdout + done.stderr
