"""integrate() against closed forms."""
import math

import pytest
from pytest import approx

TANKS = """module Tank(double level);
double time;
protected void init() [ Axiom ==> Tank(1) Tank(0); ]
"""
EXCHANGE = """[ a:Tank > b:Tank ::> {
    double flow = {} * (a[level] - b[level]); a[level] :'= -flow; b[level] :'= flow; } ]"""


@pytest.fixture
def solve(xylem, model):
    def run(rates, code, status=0):
        name = model(f"{TANKS}protected void getRate() {{ {rates} }}\npublic void run() {{ {code} }}")
        done = xylem("run", name, "-n", 1, "--eval", "(* Tank *).level", status=status)
        return done.stderr if status else [float(word) for word in done.stdout.split()]
    return run


@pytest.mark.parametrize("code, tolerance", [
    ("integrate(2);", 1e-4),
    ("for (1:20) integrate(0.1); integrate(0);", 1e-4),
    ("setSolver(new DormandPrince54Integrator(0, 1, 1e-11, 1e-11)); integrate(2);", 1e-10),
    ("setSolver(new CVodeAdapter().setTolerances(1e-8, 1e-8)); integrate(2);", 1e-6)])
def test_two_tanks_level_out(solve, code, tolerance):
    half = math.exp(-2) / 2
    assert solve(EXCHANGE.replace("{}", "0.5"), code) == approx([0.5 + half, 0.5 - half], abs=tolerance)


def test_implicit_solver_takes_a_stiff_system(solve):
    levels = solve(EXCHANGE.replace("{}", "1e7"), "setSolver(new CVodeAdapter()); integrate(1000);")
    assert levels == approx([0.5] * 2, abs=1e-4)


def test_rate_that_starts_on_the_way(solve):
    rates = "time :'= 1; [ t:Tank, (time > 1) ::> t[level] :'= time - 1; ]"
    assert solve(rates, "integrate(3); println(time);") == approx([3, 3, 2], abs=2e-3)


def test_monitor_stops_at_the_half_life_and_is_then_gone(solve):
    code = """Tank t = first((* Tank *));
        monitor(void => double t[level] - 0.5,
            new Runnable() { public void run() { println(t[level]); t[level] = 1; } });
        monitor(void => double t[level] - 0.1);
        println(integrate());
        println(integrate(3));"""
    values = solve("[ t:Tank ::> t[level] :'= -t[level]; ]", code)
    assert values == approx([0.5, math.log(2), 3, math.exp(-3), 0], abs=2e-4)


def test_exception_in_get_rate_leaves_the_fields_as_they_were(solve):
    rates = """[ t:Tank ::> { t[level] :'= 1; if (t[level] > 2) throw new RuntimeException("full"); } ]"""
    assert solve(rates, "try { integrate(5); } catch (RuntimeException e) { println(7); }") == [7, 1, 0]


@pytest.mark.parametrize("rates, code, message", [
    ("", "time :'= 1;", "belongs in `protected void getRate()`"),
    ("[ t:Tank ::> t[level] :'= 1 / t[level]; ]", "integrate(1);", "rate of level in Tank is NaN"),
    ("time :'= 1 + Math.sqrt(1 - time);", "integrate(5);", "rate of time in Model is NaN or infinite"),
    ("time :'= 1 + time * time;", "integrate(2);", "after a time of 1.57"),
    ("integrate(1);", "integrate(1);", "cannot be called from getRate"),
    ("time :'= 1;", "integrate();", "would never end"),
    ("", "integrate(-1);", "duration of 0 or more"),
    ("", "new CVodeAdapter().setTolerances(0, 0);", "absolute tolerance")])
def test_refusals(solve, rates, code, message):
    assert message in solve(rates, code, status=1)


def test_rate_that_is_undefined_only_beyond_the_solution(solve):
    """A trial step may reach below 0, where the root is NaN. The tank holds (1 - t / 2) squared."""
    rates = "[ t:Tank > Tank ::> t[level] :'= -Math.sqrt(t[level]); ]"
    assert solve(rates, "integrate(1.98);") == approx([1e-4, 0], abs=1e-4)
