#!/usr/bin/python3
"""Remakes the pictures of the README, the course and the gallery, and the gallery's page, from the
first comment of each model.

usage: scripts/make_pictures.py [NAME]...    (all pictures, or those of the models with these names)
"""
import io
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

ROOT = Path(__file__).resolve().parent.parent
DOCS = ROOT / "docs"
XYLEM = ROOT / "build/xylem"
GALLERY = """# Gallery

The models in [models/](../models). Each starts with a comment on what it shows.
The commands are for the top folder of the project; `xylem view MODEL` opens a model in the browser.
New to XL? Start with [the course](tutorial/README.md).

`scripts/make_pictures.py` writes this page and its pictures from the models' comments.
"""
SECTIONS = {".rgg": "XL models", ".lsys": "Classic L-systems"}


@dataclass
class Picture:
    model: Path
    target: Path
    kilobytes: int
    size: tuple[int, int]
    options: str = ""


def models() -> list[Path]:
    return sorted(path for path in (ROOT / "models").iterdir() if path.suffix in SECTIONS)


def thumbnail(model: Path) -> str:
    return f"images/gallery/{model.name.replace('.', '-')}.png"


def header_options(model: Path) -> str:
    command = re.search(r"\bxylem run \S+\.(?:rgg|lsys)\b(.*)", model.read_text())
    if not command:
        sys.exit(f"{model}: the first comment has no `xylem run` command")
    return command[1]


def first_sentence(model: Path) -> str:
    text = re.sub(r"^(//|#) *", "", model.read_text(), flags=re.M)
    sentence = re.split(r"(?<=\.)\s", text, maxsplit=1)[0]
    return re.sub(r"([][<>*|_])", r"\\\1", " ".join(sentence.split()))


def gallery() -> str:
    page = GALLERY
    for suffix, title in SECTIONS.items():
        page += f"\n## {title}\n\n| Picture | Model |\n|---|---|\n"
        for model in (model for model in models() if model.suffix == suffix):
            command = f"xylem run models/{model.name}{header_options(model)}".replace("|", r"\|")
            page += (f"| ![{model.stem}]({thumbnail(model)}) | [{model.name}](../models/{model.name})"
                     f"<br>{first_sentence(model)}<br><br>`{command}` |\n")
    return page


def pictures() -> list[Picture]:
    return [
        Picture(ROOT / "models/spruce.rgg", DOCS / "images/spruce.png", 250, (1000, 860),
                "--camera 25,11,1.02"),
        *(Picture(model, DOCS / thumbnail(model), 40, (360, 300)) for model in models()),
        *(Picture(model, DOCS / f"tutorial/images/{model.stem}.png", 60, (480, 380))
          for model in sorted(DOCS.glob("tutorial/*.rgg"))),
    ]


def render(picture: Picture) -> Image.Image:
    options = re.sub(r" (-o|--data|--size|--samples) \S+", "", header_options(picture.model))
    # At twice the size, as the renderer widens twigs that are thinner than a pixel until they hide needles.
    width, height = picture.size
    arguments = shlex.split(f"{options} {picture.options} --size {2 * width}x{2 * height}")
    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "picture.png"
        subprocess.run([XYLEM, "run", picture.model, *arguments, "-o", output],
                       cwd=picture.model.parent, check=True, stdout=subprocess.DEVNULL)
        return Image.open(output).convert("RGBA").reduce(2)


def shrink(image: Image.Image, kilobytes: int) -> bytes:
    """The PNG with the most colours that fits."""
    for colors in (256, 192, 128, 96, 64, 48, 32):
        file = io.BytesIO()
        image.quantize(colors, Image.Quantize.LIBIMAGEQUANT.value).save(file, "PNG", optimize=True)
        if file.tell() < 1000 * kilobytes:
            return file.getvalue()
    sys.exit(f"the picture does not fit into {kilobytes} KB")


def make_chart(lesson: Path) -> None:
    """Of the first sweep that the lesson shows."""
    command = re.findall(r"xylem (sweep \S+\.rgg .*)", lesson.read_text().replace("\\\n", ""))[0]
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(lesson.with_suffix(".rgg"), folder)
        subprocess.run([XYLEM, *shlex.split(command)], cwd=folder, check=True)
        shutil.copy(Path(folder) / "chart.svg", lesson.parent / "images/10-chart.svg")


def main(names: list[str]) -> None:
    (DOCS / "gallery.md").write_text(gallery())
    for picture in pictures():
        if not names or picture.model.stem in names:
            print(picture.target.relative_to(ROOT))
            picture.target.parent.mkdir(parents=True, exist_ok=True)
            picture.target.write_bytes(shrink(render(picture), picture.kilobytes))
    if not names or "10-parameter-study" in names:
        make_chart(DOCS / "tutorial/10-parameter-study.md")


if __name__ == "__main__":
    main(sys.argv[1:])
