"""Compiling hot methods in the background: same results, a private cache, and no need of a compiler."""
import time

import pytest

# The sum has a closed form.
HOT = """
module Cell(long sum);
long square(int n) { return (long) n * n; }
protected void init() [ Axiom ==> for (1:100) ( Cell(0) ); ]
public void run() [ Cell(s) ==> Cell(s + sum(square(1:100))); ]
public void report() { println(sum((* Cell *).sum)); }
"""
STEPS = 500
EXPECTED = f"{STEPS * 100 * (100 * 101 * 201 // 6)}\n"


@pytest.fixture
def run(xylem, model, tmp_path):
    def call(**env):
        return xylem("run", model(HOT), "--steps", f"run:{STEPS},report",
                     env={"XYLEM_NATIVE": "", "XDG_CACHE_HOME": str(tmp_path / "cache"), **env})
    return call


def built(tmp_path):
    deadline = time.monotonic() + 100
    folder = tmp_path / "cache/xylem"
    while not (libraries := list(folder.glob("*.so"))) or list(folder.glob("*.c")):
        assert time.monotonic() < deadline, "nothing was built"
        time.sleep(0.05)
    return libraries


def loads(done, library):
    """Whether the dynamic linker's trace has the library."""
    return f"calling init: {library}" in done.stderr


def test_a_long_run_fills_the_cache_and_the_next_one_uses_it(run, tmp_path):
    assert run().stdout == EXPECTED
    library = max(built(tmp_path))
    again = run(LD_DEBUG="files")
    assert again.stdout == EXPECTED and loads(again, library)
    assert not loads(run(LD_DEBUG="files", XYLEM_NATIVE="never"), library)

    library.parent.chmod(0o777)
    assert not loads(run(LD_DEBUG="files"), library), "others could have put that code there"

    library.parent.chmod(0o700)
    library.write_bytes(b"damaged")
    assert run().stdout == EXPECTED


def test_without_a_compiler_the_interpreter_does_it_all(run, tmp_path):
    done = run(XYLEM_CC="no-such-compiler")
    assert (done.stdout, done.stderr) == (EXPECTED, "")
    assert not list(tmp_path.glob("cache/xylem/*.so"))


def test_a_short_run_builds_nothing(xylem, model, tmp_path):
    xylem("run", model(HOT), "--steps", "0",
          env={"XYLEM_NATIVE": "", "XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert not (tmp_path / "cache").exists()
