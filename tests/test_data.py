"""Datasets, charts, measures, tables that a model reads, and colouring by a field."""
import csv
import xml.etree.ElementTree as ElementTree

import pytest
from PIL import Image

GROWING = """module Bud;
protected void init() [ Axiom ==> Bud; ]
public void run() [ Bud ==> F(0.1) [ Bud ] Bud; ]"""


def rows(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))


def words(path):
    return {element.text for element in ElementTree.parse(path).iter() if element.tag.endswith("}text")}


@pytest.fixture
def saved(xylem, model, tmp_path):
    """Runs statements, and gives the folder of --data."""
    def run(code):
        xylem("run", model(f"public void run() {{ {code} }}"), "-n", 1, "--data", "out/data")
        return tmp_path / "out/data"
    return run


def test_points_that_share_x_get_one_column_for_it(saved):
    folder = saved("""DatasetRef d = dataset("mass");
        d.setTitle("Growth").setAxisLabels("day", "g").setColumnKey(0, "leaf").setColumnKey(1, "root");
        chart(d, XY_PLOT);
        d.addRow().set(0, 5, 0.1).set(1, 5, 2);
        d.addRow().set(1, 6, 3);""")
    assert rows(folder / "mass.csv") == [["day", "leaf", "root"], ["5", "0.1", "2"], ["6", "", "3"]]
    assert {"Growth", "day", "g", "leaf", "root"} <= words(folder / "mass.svg")


def test_other_cells_keep_all_their_numbers(saved):
    folder = saved("""dataset("t").addRow("first").set(0, 1, 2).set(1, 3, 4, 5).setText(2, "a, \\"b\\"");
        dataset("t").addRow().setText(0, "none").set(2, 7);""")
    assert rows(folder / "t.csv") == [["row", "A.x", "A.y", "B.x", "B.y", "B.z", "C"],
                                      ["first", "1", "2", "3", "4", "5", 'a, "b"'],
                                      ["2", "none", "", "", "", "", "7"]]
    assert not (folder / "t.svg").exists()


def test_every_type_of_chart_is_drawn_even_when_empty(saved):
    folder = saved("""for (int type : AREA_PLOT:HISTOGRAM) {
        chart(dataset("empty" + type), type);
        chart(dataset("full" + type), type | Y_LOG);
        for (int i : 1:4)
            dataset("full" + type).setSeriesInRows(type == BAR_PLOT).addRow("r" + i) << i << i * i; }""")
    for kind in range(9):
        assert f"empty{kind}" in words(folder / f"empty{kind}.svg")
        assert {f"full{kind}", "A", "B"} <= {word.split()[0] for word in words(folder / f"full{kind}.svg")}


def test_text_stays_text_and_names_stay_in_the_folder(saved):
    folder = saved("""DatasetRef d = dataset("../up");
        d.setTitle("<b>&").setColumnKey(0, "=1+1").addRow().set(0, -5);
        chart(d, BAR_PLOT);
        dataset("Same") << 1;
        dataset("same") << 2;
        chart(new Dataset(), XY_PLOT);""")
    assert sorted(p.name for p in folder.iterdir()) == [
        "Same.csv", "_._up.csv", "_._up.svg", "chart.csv", "chart.svg", "same-2.csv"]
    assert rows(folder / "_._up.csv") == [["'=1+1"], ["-5"]] and "<b>&" in words(folder / "_._up.svg")


def test_measures_are_printed_or_saved(xylem, model, tmp_path):
    command = ["run", model(GROWING), "-n", 2, "--measure", "buds = count((* Bud *))",
               "--measure", "count((* F *)) == 1",
               "--measure", 'note="a," + 1', "--measure", "top=(* f:F, (false) *).length"]
    table = 'step,buds,count((* F *)) == 1,note,top\n0,1,false,"a,1",\n1,2,true,"a,1",\n2,4,false,"a,1",\n'
    assert xylem(*command).stdout == table
    assert xylem(*command, "--data", "out").stdout == ""
    assert (tmp_path / "out/measures.csv").read_text() == table
    assert {"buds", "step"} <= words(tmp_path / "out/measures-buds.svg")


@pytest.mark.parametrize("options, status, message", [
    (["--measure", "n=(* F *).length"], 1, "`n` has 3 values after step 2"),
    (["--measure", "n=1 / (3 - (int) count((* F *)))"], 1, "in the measure `n`"),
    (["--measure", "n=count((* Bus *))"], 2, "Bud"),
    (["--measure", "n="], 2, "needs NAME=EXPR"),
    (["--measure", "n=1", "--measure", "n=2"], 2, "two measures are named"),
    (["--data", "Model.rgg/out"], 1, "cannot make the folder"),
    (["--color-by", "lenght", "-o", "a.png"], 2, "did you mean length?")])
def test_refusals(xylem, model, options, status, message):
    assert message in xylem("run", model(GROWING), "-n", 3, *options, status=status).stderr


def test_failed_run_keeps_what_it_recorded(xylem, model, tmp_path):
    name = model('int n = 3; public void run() { n--; dataset("d") << 6 / n; }')
    xylem("run", name, "-n", 5, "--data", ".", "--measure", "n", status=1)
    assert (tmp_path / "measures.csv").read_text() == "step,n\n0,3\n1,2\n2,1\n"
    assert (tmp_path / "d.csv").read_text() == "A\n3\n6\n"


WEATHER = """CsvTable weather = new CsvTable("weather.csv");
public void run() { println(sum(weather.getColumn("tmax")[:]) + " " + weather.getString(1, "Sky")); }"""


@pytest.mark.parametrize("content", [
    b"day,tmax,sky\n1,20.5,clear\n2,-3,tr\xc3\xbcb\n",
    b"Station 7\r\n\r\nDay;Tmax;Sky\r\n1;20,5;clear\r\n;;\r\n2;-3;tr\xfcb\r\n",
    "sky\tTMAX\nclear\t20.5\ntrüb\t-3".encode("utf-16")])
def test_weather_as_spreadsheets_save_it(xylem, model, tmp_path, content):
    (tmp_path / "weather.csv").write_bytes(content)
    assert xylem("run", model(WEATHER), "-n", 1).stdout == "17.5 trüb\n"


@pytest.mark.parametrize("content, message", [
    (None, "weather.csv"), ("day,tmin\n1,2\n", "tmin"), ("tmax,sky\n1,a\nwarm,b\n", "weather.csv:3"),
    ("tmax,sky\n1,a\n", "there is no row 1")])
def test_faulty_weather_is_named(xylem, model, tmp_path, content, message):
    if content:
        (tmp_path / "weather.csv").write_text(content)
    assert message in xylem("run", model(WEATHER), "-n", 1, status=1).stderr


def test_weather_outside_the_models_folders_needs_allow(xylem, model, tmp_path_factory):
    other = tmp_path_factory.mktemp("other")
    (other / "weather.csv").write_text("tmax,sky\n1,a\n2,b\n")
    name = model(WEATHER.replace("weather.csv", str(other / "weather.csv")))
    assert "--allow" in xylem("run", name, "-n", 1, status=1).stderr
    assert xylem("run", name, "-n", 1, "--allow", other).stdout == "3.0 b\n"


def test_color_by_paints_every_export(xylem, model, tmp_path):
    name = model("""module Organ(double sugar) ==> Sphere(1);
        protected void init() [
            Axiom ==> Organ(10) M(2) Organ(30) M(2) Organ(Double.NaN) M(2) P(RED) Box(1); ]""")
    xylem("run", name, "--color-by", "sugar", "--size", "200x200",
          "-o", "a.obj", "-o", "a.svg", "-o", "a.png")
    colors = [tuple(round(float(x), 2) for x in line.split()[1:])
              for line in (tmp_path / "a.mtl").read_text().splitlines() if line.startswith("Kd")]
    assert colors == [(0.27, 0.02, 0.35), (0.99, 0.91, 0.15), (0.7, 0.7, 0.7)]
    assert "sugar" in words(tmp_path / "a.svg")
    legend = Image.open(tmp_path / "a.png").convert("RGB").crop((150, 0, 200, 200))
    assert any(r < 60 and g > 130 and b > 120 for r, g, b in legend.getdata()), "the scale's middle is teal"
