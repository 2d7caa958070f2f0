"""Writes the C tables of runtime/library/native.h from the prelude and the library's C files."""
import re
import sys
from pathlib import Path
from typing import Iterator

from prelude import Declaration, read_classes


def member_names(declaration: Declaration) -> str:
    """Between blanks, with one word for all operators."""
    names = {re.sub(r"^operator.*", "operator", name)
             for member in declaration.members for name in member.names}
    return f" {' '.join(sorted(names))} "


def rows(path: Path) -> Iterator[tuple[str, str]]:
    """The name of each class, and its row of the table. Its text lasts until the next class."""
    whole, classes = path.read_text(), list(read_classes(path))
    for item, end in zip(classes, [item.start for item in classes[1:]] + [len(whole)]):
        # Comments and indentation would only slow every start down.
        text = re.sub(r"^ *//.*|^package .*|^ +", "", whole[item.start:end], flags=re.MULTILINE)
        line = whole.count("\n", 0, item.start) + 1
        names = literal(member_names(item)) if item.is_implicit else "0"
        yield item.name, (f'{{"{item.name}", "{item.package}", "{path.name}", {line}, '
                          f"{literal(text)}, {len(text.encode())}, {names}}},")


def literal(text: str) -> str:
    plain = set(range(32, 127)) - set(b'"\\?')
    return '"' + "".join(chr(byte) if byte in plain else f"\\{byte:03o}" for byte in text.encode()) + '"'


def main(paths: list[Path]) -> None:
    print('#include "library/native.h"\n\nconst PreludeClass prelude_classes[] = {')
    classes = sorted(row for path in paths if path.suffix == ".xl" for row in rows(path))
    for _, row in classes:
        print(row)
    print(f"}};\nconst size_t prelude_class_count = {len(classes)};")
    tables = [name for path in paths if path.suffix == ".c"
              for name in re.findall(r"^const Native (\w+_natives)\[\]", path.read_text(), re.MULTILINE)]
    for name in tables:
        print(f"extern const Native {name}[];")
    print(f"const Native *const native_tables[] = {{{', '.join([*tables, '0'])}}};")


main([Path(argument) for argument in sys.argv[1:]])
