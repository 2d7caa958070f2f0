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
            first_line = number - notes.count("\n")
            piece = Piece(head[1], package, path, first_line, notes + line, "@Implicit" in notes)
            notes = ""
        elif piece:
            # Comments and indentation would only slow every start down.
            piece.text += "\n" if line.lstrip().startswith("//") else line.lstrip(" ")
    if piece:
        yield piece


def member_names(text: str) -> str:
    """The words of a class's declarations, between blanks: its members' names, and a few more."""
    body, removed = re.sub(r'"(?:\\.|[^"\\])*"|\'(?:\\.|[^\'\\])*\'|//.*', "", text).partition("{")[2], 1
    while removed:
        body, removed = re.subn(r"\{[^{}]*\}|\([^()]*\)", ";", body)
    return " " + " ".join(sorted(set(re.findall(r"(operator|[\w$]+(?= *[;=,]))", body)))) + " "


def literal(text: str) -> str:
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in text.encode()) + '"'


def main(paths: list[Path]) -> None:
    print('#include "library/native.h"\n\nconst PreludeClass prelude_classes[] = {')
    pieces = [piece for path in paths if path.suffix == ".xl" for piece in cut(path)]
    for piece in sorted(pieces, key=lambda piece: piece.name):
        names = literal(member_names(piece.text)) if piece.is_implicit else "0"
        print(f'{{"{piece.name}", "{piece.package}", "{piece.path.name}", {piece.line},',
              f"{literal(piece.text)}, {len(piece.text.encode())}, {names}}},")
    print(f"}};\nconst size_t prelude_class_count = {len(pieces)};")
    tables = [name for path in paths if path.suffix == ".c"
              for name in re.findall(r"^const Native (\w+_natives)\[\]", path.read_text(), re.MULTILINE)]
    for name in tables:
        print(f"extern const Native {name}[];")
    print(f"const Native *const native_tables[] = {{{', '.join([*tables, '0'])}}};")


main([Path(argument) for argument in sys.argv[1:]])
