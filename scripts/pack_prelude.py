"""Writes the C tables of runtime/library/native.h from the prelude and the library's C files."""
import re
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

HEAD = re.compile(r"(?:(?:public|abstract|final) )*(?:class|interface|module) ([\w$]+)")


@dataclass
class Piece:
    name: str
    package: str
    path: Path
    line: int
    text: str
    is_implicit: bool


def cut(path: Path) -> Iterator[Piece]:
    """A class starts in the first column, at its annotations, and lasts until the next one."""
    package, notes = "", ""
    piece = None
    for number, line in enumerate(path.read_text().splitlines(keepends=True), 1):
        if line.startswith("package "):
            package = line.split()[1].rstrip(";")
        elif line.startswith("@"):
            notes += line
        elif head := HEAD.match(line):
            if piece:
                yield piece
            piece = Piece(head[1], package, path, number - notes.count("\n"), notes + line, "@Implicit" in notes)
            notes = ""
        elif piece:
            # Comments and indentation would only slow every start down.
            piece.text += "\n" if line.lstrip().startswith("//") else line.lstrip(" ")
    if piece:
        yield piece


def literal(text: str) -> str:
    return '"' + "".join(chr(b) if 32 <= b < 127 and b not in b'"\\?' else f"\\{b:03o}" for b in text.encode()) + '"'


def main(paths: list[Path]) -> None:
    print('#include "library/native.h"\n\nconst PreludeClass prelude_classes[] = {')
    pieces = [piece for path in paths if path.suffix == ".xl" for piece in cut(path)]
    for piece in sorted(pieces, key=lambda piece: piece.name):
        print(f'{{"{piece.name}", "{piece.package}", "{piece.path.name}", {piece.line}, {literal(piece.text)}, '
              f"{len(piece.text.encode())}, {int(piece.is_implicit)}}},")
    print(f"}};\nconst size_t prelude_class_count = {len(pieces)};")
    tables = [name for path in paths if path.suffix == ".c"
              for name in re.findall(r"^const Native (\w+_natives)\[\]", path.read_text(), re.MULTILINE)]
    for name in tables:
        print(f"extern const Native {name}[];")
    print(f"const Native *const native_tables[] = {{{', '.join([*tables, '0'])}}};")


main([Path(argument) for argument in sys.argv[1:]])
