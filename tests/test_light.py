"""The light model against physics, through XL models. Bounds are several standard errors wide."""
import math

import pytest
from pytest import approx

PARTS = """
module Sun(float density) extends LightNode {
    { setLight(new DirectionalLight().(setPowerDensity(density))); }
}
module Tile(float side, Shader paint) ==> P(paint) RL(90) M(-side / 2) Parallelogram(side, side);
"""
ZENITH = "[ M(50) RU(180) Sun(100) ]"


@pytest.fixture
def lit(xylem, model):
    """Traces a scene, and gives the value of each expression."""
    def trace(scene, *expressions, setup="", light="LightModel(400000, 5)", parts="", options=()):
        name = model(f"""{PARTS}{parts}
            const {light.split("(")[0]} lm = new {light};
            protected void init() {{ [ Axiom ==> {scene}; ] derive(); {setup} lm.compute(); }}
            double absorbed(Node n) {{ return lm.getAbsorbedPower(n).integrate(); }}""")
        done = xylem("run", name, "--steps", 0, *options, *(w for e in expressions for w in ("--eval", e)))
        assert done.stderr == ""
        return [float(word) for word in done.stdout.split()]
    return trace


@pytest.mark.parametrize("side", [1, 2])
def test_green_absorbs_two_thirds(lit, side):
    values = lit(f"{ZENITH} Tile({side}, GREEN)", "absorbed((* Tile *))",
                 "lm.getAbsorbedPower3d((* Tile *)).y",
                 "lm.getReceivedPower((* Tile *)).sum()", "lm.getReflectedPower3d((* Tile *)).y",
                 "lm.getTransmittedPower((* Tile *)).getMax()")
    assert values == approx([side ** 2 * watts for watts in (200 / 3, 0, 100, 100 / 3, 0)], rel=0.005)


@pytest.mark.parametrize("shift", [0, 0.37])
@pytest.mark.parametrize("index, zenith, share",
                         [(1, 0, 0.6065), (3, 0, 0.2231), (1, 60, 0.3679), (3, 60, 0.0498)])
def test_endless_canopy_follows_beer(lit, index, zenith, share, shift):
    leaves = f"""for (1:{10000 * index}) ([
        Translate(random(0, 1) + {shift}, random(0, 1) - {shift}, random(0.1, 1.1))
        RH(random(0, 360)) RL(R2D * Math.asin(random(0, 1))) Parallelogram(0.01, 0.01) ])"""
    escaped, emitted = lit(f"[ RU({180 - zenith}) Sun(100) ] P(BLACK) {leaves}", "lm.getBalance().escaped",
                           "lm.getBalance().emitted", setup="lm.setPeriodicBorders(0, 0, 1, 1);",
                           light="LightModel(200000, 0)")
    assert emitted == approx(100 * math.cos(math.radians(zenith)))
    assert escaped / emitted == approx(share, abs=0.006)


def test_view_factor_of_squares_at_a_right_angle(lit):
    """The sun passes along the black wall, which so gets only what the white floor reflects."""
    floor, wall = lit(f"{ZENITH} [ Tile(1, WHITE) ] Translate(0, 0.5, 0) P(BLACK) Parallelogram(1, 1)",
                      "lm.getReflectedPower((* Tile *)).integrate()", "absorbed((* Parallelogram *))")
    assert wall / floor == approx(0.20004, abs=0.003)


def test_white_scene_loses_nothing(lit):
    scene = """[ M(1) PointLight ] P(WHITE) [ Tile(3, WHITE) ]
        for (1:30) ([ RH(random(0, 360)) RL(40) M(2) Sphere(0.3) ])"""
    assert lit(scene, "lm.getBalance().absorbed", "lm.getBalance().escaped", "lm.getBalance().cutOff",
               light="LightModel(50000, 1000, 0)") == approx([0, 100, 0], abs=1e-4)


def test_balance_closes_with_a_translucent_shader(lit):
    names = ["emitted", "created", "absorbed", "escaped", "cutOff"]
    scene = "[ M(1) PointLight ] [ Tile(3, new RGBAShader(0.5, 0.9, 0.5, 0.3)) ] M(2) Tile(3, GRAY)"
    emitted, created, absorbed, escaped, cut, tiles = lit(
        scene, *(f"lm.getBalance().{name}" for name in names), "sum(absorbed((* Tile *)))",
        light="LightModel(50000, 1)")
    assert min(created, absorbed, escaped, cut) > 1
    assert emitted + created == approx(absorbed + escaped + cut) and tiles == approx(absorbed)


def test_tiny_leaves_far_away_do_not_shadow_themselves(lit):
    scene = "Translate(1000, 1000, 0) [ M(1) RU(180) Sun(100) ] RU(30) Tile(0.001, half)"
    watts = lit(scene, "absorbed((* Tile *))", parts="const Shader half = new RGBAShader(0.5, 0.5, 0.5);")
    assert watts == approx([50e-6 * math.cos(math.radians(30))], rel=0.005)


def test_spot_light_and_standard_error(lit):
    """A sphere catches the share of a hard cone's solid angle that it fills."""
    scene = "[ SpotLight.(setInnerAngle(0.5), setOuterAngle(0.5)) ] M(5) P(BLACK) Sphere(1)"
    share = (1 - math.sqrt(24) / 5) / (1 - math.cos(0.5))
    watts, error, hits = lit(scene, "absorbed((* Sphere *))", "lm.getAbsorbedPowerError((* Sphere *))",
                             "lm.getHitCount((* Sphere *))")
    assert error == approx(100 * math.sqrt(share * (1 - share) / 400000), rel=0.02)
    assert watts == approx(100 * share, abs=3 * error) and hits == approx(400000 * share, rel=0.01)


def test_sensor_casts_no_shadow(lit):
    scene = f"{ZENITH} [ Tile(1, BLACK) ] M(1) SensorNode(0.4)"
    reading = "lm.getSensedIrradiance((* SensorNode *)).integrate()"
    sensed, error, below = lit(scene, reading, "lm.getSensedIrradianceError((* SensorNode *))",
                               "absorbed((* Tile *))")
    assert [sensed, below] == approx([100 / (4 * math.pi), 100], rel=0.01) and 0 < error < 0.01 * sensed
    assert lit(scene, reading, setup="lm.setEnableSensors(false);") == [0]


def test_phong_transmits_diffusely(lit):
    leaf = "new Phong().(setDiffuse(new Graytone(0.1)), setDiffuseTransparency(new Graytone(0.25)))"
    assert lit(f"{ZENITH} Tile(1, new AlgorithmSwitchShader(RED, {leaf}))", "absorbed((* Tile *))",
               "lm.getTransmittedPower3d((* Tile *)).integrate()") == approx([65, 25], rel=0.015)


def test_hidden_layer_is_skipped(lit):
    scene = f"{ZENITH} [ Tile(1, BLACK) ] M(1) P(BLACK) Box(0.1, 1.1, 1.1).(setLayer(3))"
    assert lit(scene, "absorbed((* Tile *))") == [0]
    assert lit(scene, "absorbed((* Tile *))", setup="lm.setLayerVisible(3, false);") == approx([100], 0.005)


def test_clone_gets_the_mean_of_its_copies(lit):
    """A roof shades one of four copies."""
    scene = f"{ZENITH} [ M(1) P(BLACK) Box(0.1, 1.5, 1.5) ] GridClonerNode(2, 2, 2, 2) Tile(1, BLACK)"
    assert lit(scene, "absorbed((* Tile *))") == approx([75], rel=0.01)


RAMP = "new IrregularSpectralCurve(new float[] {400, 700}, new float[] {0, 1})"
SPECTRAL = f"[ SpectralLight({RAMP}).(setPower(90)) ] P(BLACK) Sphere(1)"
DATA = "lm.getAbsorbedPowerMeasurement((* Sphere *)).data[0:{}]"
DOMAIN = "lm.setSpectralDomain(400, 700); "


def test_buckets_share_a_rising_spectrum(lit):
    setup = DOMAIN + "lm.setMeasureMode(MeasureMode.FULL_SPECTRUM); lm.setSpectralBuckets(3);"
    imports = "import de.grogra.gpuflux.tracer.FluxLightModelTracer.*;"
    assert lit(SPECTRAL, DATA.format(2), setup=setup, light="FluxLightModel(100000, 2)",
               parts=imports) == approx([10, 30, 50], rel=0.01)


def test_weight_curves_integrate_the_spectrum(lit):
    setup = DOMAIN + f"""lm.setMeasureMode(FluxLightModelTracer.MeasureMode.INTEGRATED_SPECTRUM);
        lm.setSpectralWeightCurves(new SpectralCurve[] {{new ConstantSpectralCurve(2), {RAMP}}});"""
    values = lit(SPECTRAL, DATA.format(1), setup=setup, light="FluxLightModel(100000, 2)")
    assert values == approx([180, 60], rel=0.01)


def test_daylight_gives_level_ground_its_irradiance(lit):
    setup = "lm.setPeriodicBorders(1, 1); lm.setDaylight(new Daylight(50, 172, 12).setIrradiance(300, 100));"
    assert lit("Tile(1, BLACK)", "absorbed((* Tile *))", "lm.getDaylight().getSunElevation()",
               "lm.getDaylight().getGlobal()", setup=setup) == approx([400, 90 - 50 + 23.44, 400], rel=0.003)


def test_whole_day_is_the_mean_of_its_hours(lit):
    ground, hourly = lit("Tile(1, BLACK)", "absorbed((* Tile *))",
                         "mean(new Daylight(50, 100, (0:239) / 10.0).getGlobal())",
                         setup="lm.setPeriodicBorders(1, 1); lm.setDaylight(new Daylight(50, 100));")
    assert ground == approx(hourly, rel=0.005) and 150 < ground < 300


def test_results_depend_on_the_seed_and_not_on_threads(lit):
    def trace(threads, seed):
        scene = """[ M(3) PointLight ]
            for (1:200) ([ RH(random(0, 360)) RL(random(0, 80)) M(1) leaf(0.5, 0.3) ])"""
        return lit(scene, "absorbed((* Parallelogram *))", setup=f"lm.setSeed({seed});",
                   light="LightModel(50000, 5)", options=("--threads", threads))
    assert trace(1, 7) == trace(2, 7) == trace(5, 7) != trace(2, 8)


def test_compute_sees_what_changes_without_the_graph(xylem, model):
    name = model(PARTS + """
        LightModel lm = new LightModel(100000, 0);
        protected void init() [ Axiom ==> """ + ZENITH + """ Tile(1, BLACK); ]
        void show() { lm.compute(); println(lm.getAbsorbedPower((* Tile *)).integrate()); }
        public void run() {
            show();
            (* Tile *).side = 2;
            show();
            ((DirectionalLight) first((* Sun *)).getLight()).setPowerDensity(10);
            show();
        }""")
    assert [float(w) for w in xylem("run", name, "-n", 1).stdout.split()] == approx([100, 400, 40], rel=0.01)


def test_compute_for_each_match_traces_once(xylem, model):
    """Tracing anew for each leaf would take hours."""
    name = model(PARTS + """
        LightModel lm = new LightModel(200000, 0);
        double total;
        protected void init() [ Axiom ==> """ + ZENITH + """ for (int i : 0:19999) (
            [ Translate(i % 200 / 100f, i / 200 / 100f, 0) Tile(0.01, BLACK) ]); ]
        public void run() [ t:Tile ::> { lm.compute(); total += lm.getAbsorbedPower(t).integrate(); } ]""")
    assert float(xylem("run", name, "-n", 1, "--eval", "total").stdout) == approx(200, rel=0.01)


def test_new_nodes_inherit_no_result(xylem, model):
    name = model(PARTS + """
        module Ball(int age) extends Sphere(0.1);
        LightModel lm = new LightModel();
        double[] litter;
        protected void init() {
            [ Axiom ==> """ + ZENITH + """ for (int i : 1:3000) (
                [ Translate(i % 50 / 9f, i / 50 / 9f, 0) Ball(0) ]); ]
            derive();
            lm.compute();
            println(sum(lm.getAbsorbedPower((* Ball *)).integrate()) > 0);
        }
        public void run() {
            [ Ball(age) ==> Ball(age + 1); ]
            derive();
            litter = new double[1000000];
            if (sum(lm.getAbsorbedPower((* Ball *)).integrate()) != 0) println("inherited");
        }""")
    assert xylem("run", name, "-n", 12).stdout == "true\n"


@pytest.mark.parametrize("scene, warning", [
    ("[ M(2) RU(180) Sun(9) ] [ Tile(1, RED) ] M(5) Sphere(1)",
     "Sun at (0, 0, 2) has 1 shape behind it, such as a Sphere"),
    ("Sphere(1)", "finds no lamp")])
def test_warns_once(xylem, model, scene, warning):
    name = model(PARTS + f"""LightModel lm = new LightModel();
        protected void init() [ Axiom ==> {scene}; ]
        public void run() {{ lm.compute(true); }}""")
    assert xylem("run", name, "-n", 3).stderr.count(warning) == 1


@pytest.mark.parametrize("code, message", [
    ("new LightModel(20000000000L, 1).compute();", "1 to 10000000000 rays"),
    ("new LightModel(10, -1).compute();", "depth must be"),
    ("new LightModel().(setPeriodicBorders(1, -1)).compute();", "periodic borders need"),
    ("new LightModel().getAbsorbedPower(null);", "node that is null"),
    ("new Daylight(100, 1, 12);", "latitude from -90 to 90"),
    ("new Daylight(50, 1, 0).setIrradiance(5, 0);", "the sun is down"),
    ("new Measurement(2).add(new Measurement(3));", "3 values cannot be added to one of 2")])
def test_refusals_name_line_and_cause(xylem, model, code, message):
    error = xylem("run", model(f"\npublic void run() {{ {code} }}"), "-n", 1, status=1).stderr
    assert error.startswith("Model.rgg:2:") and message in error
