"""Runs make and other programs for the tests of what is installed."""
import os
import subprocess

from conftest import BUILD, ROOT


def run(*command, status=0, **options):
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == status, done.stdout + done.stderr
    return done.stdout + done.stderr


def make(*arguments, **options):
    # The files are taken as they are, since other tests are using them.
    build = os.path.relpath(BUILD, ROOT)
    return run("make", "-s", "-C", ROOT, f"BUILD={build}", f"--old-file={build}/xylem",
               f"--old-file={build}/libxylem.a", *arguments, env={**os.environ, "MAKEFLAGS": ""}, **options)
