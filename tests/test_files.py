"""What a model may read and write, and what else it learns from the machine."""
import os
import resource
import signal
import subprocess

import pytest
from conftest import BUILD


class Desk:
    """A working folder, a model's folder and a private folder, side by side."""

    def __init__(self, root):
        self.work, self.home, self.private = (root.resolve() / name for name in ("work", "home", "private"))
        for folder in self.work, self.home, self.private:
            folder.mkdir()
        (self.private / "marks.txt").write_text("secret\n")
        self.source = self.home / "Model.rgg"

    def run(self, body, *options, status=0, **how):
        self.source.write_text("public void run() {\n" + body + "\n}\n")
        done = subprocess.run([BUILD / "xylem", "run", self.source, "--steps", "1", *options], cwd=self.work,
                              capture_output=True, text=True, timeout=120, **how)
        assert done.returncode == status, done.stderr
        return done


@pytest.fixture
def desk(tmp_path):
    return Desk(tmp_path)


def quoted(path):
    return '"' + str(path).replace("\\", "\\\\") + '"'


def read(path):
    return f"println(new BufferedReader(new FileReader({quoted(path)})).readLine());"


def write(path):
    return f'new PrintWriter({quoted(path)}).println("written");'


def test_reads_from_the_working_folder_and_then_the_models(desk):
    (desk.home / "both.txt").write_text("home")
    (desk.work / "both.txt").write_text("work")
    (desk.home / "input").mkdir()
    (desk.home / "input/only.txt").write_text("only")
    body = read("both.txt") + read("input\\only.txt") + read(desk.home / "both.txt") + "println(getWD());"
    assert desk.run(body).stdout.split() == ["work", "only", "home", f"{desk.home}/"]


def test_a_writer_that_is_left_open_loses_nothing(desk):
    desk.run(write("a.txt") + "System.exit(0);")
    desk.run(write("b.txt") + "int[] none = {}; none[0] = 1;", status=1)
    desk.run(write("c.txt"))
    assert [(desk.work / name).read_text() for name in ("a.txt", "b.txt", "c.txt")] == ["written\n"] * 3


def test_forgotten_writers_do_not_use_up_the_descriptors(desk):
    desk.run('for (int i = 0; i < 3000; i++) new FileWriter("log.txt", true).write("x");',
             preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, (1024, 1024)))
    assert (desk.work / "log.txt").read_text() == "x" * 3000


def test_an_output_folder_of_the_model_is_made_in_the_working_folder(desk):
    (desk.home / "output").mkdir()
    desk.run(write("output/a.txt"))
    assert (desk.work / "output/a.txt").exists() and not (desk.home / "output/a.txt").exists()


@pytest.mark.parametrize("path", ["../private/marks.txt", "{private}/marks.txt", "..\\private\\marks.txt",
                                  "link.txt", "door/marks.txt", "absent/../door/marks.txt",
                                  "door/../private/marks.txt"])
@pytest.mark.parametrize("action", [read, write, lambda path: f"new File({quoted(path)}).delete();"])
def test_other_folders_need_allow(desk, path, action):
    (desk.work / "link.txt").symlink_to(desk.private / "marks.txt")
    (desk.work / "door").symlink_to(desk.private)
    body = "try { " + action(path.format(private=desk.private)) + " } catch (Throwable t) {}"
    refused = desk.run(body, status=1)
    assert "Model.rgg:2:" in refused.stderr and f"--allow {desk.private}" in refused.stderr
    assert not refused.stdout and (desk.private / "marks.txt").read_text() == "secret\n"
    allowed = desk.run(body, "--allow", "../private")
    marks = desk.private / "marks.txt"
    assert allowed.stdout == "secret\n" or not marks.exists() or marks.read_text() == "written\n"


def test_a_folder_whose_name_only_starts_alike_is_outside(desk):
    (desk.work.parent / "work2").mkdir()
    assert "--allow" in desk.run(write("../work2/a.txt"), status=1).stderr


def test_the_models_folder_is_not_for_writing(desk):
    assert f"--allow {desk.home}" in desk.run('new FileWriter(getWD() + "a.txt");', status=1).stderr


def test_a_link_to_a_missing_file_makes_none(desk):
    (desk.work / "link.txt").symlink_to(desk.private / "new.txt")
    assert "leads nowhere" in desk.run(write("link.txt"), status=1).stderr
    assert not (desk.private / "new.txt").exists()


def test_outside_files_do_not_exist_for_the_model(desk):
    done = desk.run('File f = new File("../private/marks.txt"); println(f.exists() + " " + f.length());')
    assert done.stdout == "false 0\n" and done.stderr.count("--allow") == 1
    assert "--allow" in desk.run('new File("../private").list();', status=1).stderr


@pytest.mark.parametrize("body", [write("../home/Model.rgg"), write("twin.rgg"),
                                  'new File("../home/Model.rgg").delete();',
                                  'new File("../home").renameTo(new File("moved"));',
                                  write("a") + 'new File("a").renameTo(new File("../home/Model.rgg"));'])
def test_sources_are_never_changed(desk, body):
    desk.source.touch()
    os.link(desk.source, desk.work / "twin.rgg")
    assert "its own sources" in desk.run(body, "--allow", desk.home, status=1).stderr
    assert body in desk.source.read_text()


@pytest.mark.parametrize("path", ["C:\\Users\\Ada\\out.txt", "d:/data/out.txt", "\\\\server\\share\\out.txt"])
def test_windows_paths_are_written_here_and_not_read(desk, path):
    done = desk.run(f"new File({quoted(path)}).getParentFile().mkdirs();" + write(path) * 2)
    assert os.listdir(desk.work) == ["out.txt"] and (desk.work / "out.txt").read_text() == "written\n"
    assert done.stderr.count("--map-path") == 1
    assert "--map-path" in desk.run(read(path), status=1).stderr


def test_map_path_redirects_whole_names_only(desk):
    option = "--map-path", f"C:\\Users\\Ada={desk.private}"
    done = desk.run(read("c:/users/ada/marks.txt") + write("C:\\Users\\Ada\\new.txt"), *option)
    assert done.stdout == "secret\n" and (desk.private / "new.txt").read_text() == "written\n"
    assert "--map-path" in desk.run(read("C:\\Users\\Adam\\marks.txt"), *option, status=1).stderr
    assert "--allow" in desk.run(write("C:\\Users\\Ada\\..\\new.txt"), *option, status=1).stderr


@pytest.mark.parametrize("options", [("--map-path", "C:\\x"), ("--map-path", "=x")])
def test_bad_options_are_wrong_usage(desk, options):
    assert options[0] in desk.run("", *options, status=2).stderr


@pytest.mark.parametrize("size, ending", [(99999, ""), (2000, "p.close();"),
                                          (2000, "p.flush();"), (2000, "")])
def test_a_file_that_cannot_grow_is_an_error(desk, monkeypatch, size, ending):
    monkeypatch.setenv("XYLEM_NATIVE", "never")  # the cap would stop the compiler too

    def limit():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))
    body = f'try {{ PrintWriter p = new PrintWriter("big.txt"); p.print("x".repeat({size})); {ending} }}'
    assert "big.txt" in desk.run(body + " catch (Exception e) {}", status=1, preexec_fn=limit).stderr


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_properties_as_users_save_them(desk, encoding, line_end):
    lines = ["# Größen", "", "name = Fichte ö; // of the stand", "n : 3", "ok=TRUE",
             "x\t= 0.1;", "list = 1, 2", "bad = 1,5"]
    (desk.home / "p.txt").write_bytes(line_end.join(lines).encode(encoding))
    done = desk.run('''PropertyFileReader p = new PropertyFileReader(new File("p.txt"));
        println(Arrays.deepToString(new Object[] {p.load(), new PropertyFileReader("absent.txt").load(),
            p.getString("name"), p.getInteger("n"), p.getBoolean("ok"), p.getFloat("x"), p.getDouble("bad"),
            p.getInteger("none"), p.getIntArray("list"), p.getFloatArray("list"), p.getDoubleArray("x"),
            p.getNumberOfReadProperties()}));''')
    assert done.stdout == "[false, true, Fichteö, 3, true, 0.1, 0.0, 0, [1, 2], [1.0, 2.0], [0.1], 8]\n"
    assert 'bad is "1,5"' in done.stderr and "no property none" in done.stderr
    assert "absent.txt" in done.stderr


def test_errors_go_to_the_standard_error(desk):
    done = desk.run('System.err.print("one "); new IOException("two").printStackTrace();'
                    'System.err.print("three");')
    assert not done.stdout and "one java.io.IOException: two\n" in done.stderr and "three" in done.stderr


def test_dates_are_in_local_time(desk):
    done = desk.run('Date d = new Date(1000000000123L); println(d);'
                    'println(new SimpleDateFormat("EEE EEEE d D HH h:mm a z Z").format(d));',
                    env={**os.environ, "TZ": "CET-1"})
    assert done.stdout == "Sun Sep 09 02:46:40 CET 2001\nSun Sunday 9 252 02 2:46 AM CET +0100\n"


def test_other_random_streams_follow_the_seed(desk):
    def draw(seed):
        body = "println(Math.random()); println(new Random().nextDouble());"
        return desk.run(body, "--seed", seed).stdout.split()
    assert draw("1") == draw("1") and len({*draw("1"), *draw("2")}) == 4


def test_hidden_files_in_the_working_folder_need_permission(desk):
    (desk.work / ".cache").mkdir()
    (desk.work / ".key").write_text("secret\n")
    plant = 'new FileWriter(".cache/code.so").close();'
    assert "is hidden" in desk.run(plant, status=1).stderr
    assert "secret" not in desk.run(read(".key"), status=1).stdout
    assert not (desk.work / ".cache/code.so").exists()
    desk.run(plant, "--allow", desk.work / ".cache")
    assert (desk.work / ".cache/code.so").exists()
