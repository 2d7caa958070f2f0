"""Writes the library's reference from the prelude's declarations and their comments.

usage: make_reference.py FOLDER, which is docs/ unless the result is only to be compared
"""
import re
import sys
from pathlib import Path
from typing import Iterator

from prelude import Declaration, read_classes

PRELUDE = Path(__file__).resolve().parent.parent / "runtime/library/prelude"
# The name and title of each page, and the files of the prelude that it describes.
PAGES = {
    "rules": ("Rules, nodes and the graph", "control node graph rates"),
    "turtle": ("The turtle's commands", "turtle symbols"),
    "state": ("The turtle's variables, places and volumes", "turtle_state geometry volumes"),
    "shapes": ("Shapes and shaders", "null shapes splines shaders"),
    "light": ("Lamps, spectra and light models", "lights spectra light_model"),
    "numbers": ("Numbers and chance", "math chance numbers"),
    "vectors": ("Vectors and matrices", "vectors matrices"),
    "data": ("Datasets and files", "datasets files"),
    "text": ("Objects, text and exceptions", "object string formats exceptions"),
    "collections": ("Lists and maps", "lists value_lists maps"),
    "projects": ("Projects, measured plants and terrain", "project workbench research measured terrain"),
}
NOTICE = "<!-- Made from runtime/library/prelude by `make reference`: edit the comments there. -->"
INTRODUCTION = """# The library

Everything here is visible without an import. `xylem check` says whether a model uses anything else.
Java's classes keep Java's meaning, without generics. [The language](language.md) has its own page.
"""
AGGREGATES = """
## Aggregates

An aggregate consumes all values of a generator, an array or a query, and runs through its arguments together:
`selectWhereMin((* f:F *), f.length)`. *Zero* is NaN for `float` and `double`, and else 0, false or null.

| Aggregate | Gives | Without values |
|---|---|---|
| `count(v)` | The number of values, as a `long`. False and null count too. | 0 |
| `sum(v)`, `prod(v)` | The sum or product, in the type of v, at least `int`. | 0, 1 |
| `mean(v)` | The mean of numbers or tuples. Integers are divided as integers. | NaN; an error for integers |
| `min(v)`, `max(v)` | The smallest or largest value, or NaN if there is one. | The type's other extreme |
| `empty(v)` | Whether there is no value. | true |
| `exist(b)`, `forall(b)` | Whether one or every boolean is true. They stop once that is known. | false, true |
| `first(v)`, `last(v)` | That value. `first` stops at once. | Zero |
| `selectWhere(v, b)` | The first v for which b holds. | Zero |
| `selectWhereMin(v, k)`, `selectWhereMax(v, k)` | The v with the smallest or largest k; the last of equals. | Zero |
| `selectRandomly(v)`, `selectRandomly(v, w)` | One v at random, evenly or by the weights w. | Zero |
| `array(v)` | An array of the values. | An empty array |
| `string(v)` | The values as text, such as `[1,2,3]`. | `[]` |
| `statistics(v)` | A `Statistics` with count, sum, mean, variance and more. | A count of 0 |
| `first(v, n)`, `slice(v, a, b)` | A generator of the first n values, or of those from a up to b, from 0. | |
"""  # noqa: E501


def prose(comment: str) -> str:
    """Escapes what Markdown would take for markup, except in code."""
    return re.sub(r"(`[^`]*`)|[*<\[]", lambda found: found[1] or "\\" + found[0], comment)


def subject(member: Declaration) -> str:
    return re.sub(r"^(get|set|is)(?=[A-Z])", "", member.name)


def describe_members(members: list[Declaration], are_global: bool) -> Iterator[str]:
    """Overloads, and the accessors of one property, share a line."""
    groups: list[list[Declaration]] = []
    for member in members:
        if groups and not member.comment and subject(member) == subject(groups[-1][-1]):
            groups[-1].append(member)
        else:
            groups.append([member])
    for group in groups:
        prefix = "static " if are_global else ""
        names = ", ".join(f"`{item.signature.removeprefix(prefix)}`" for item in group)
        yield f"- {names}: {prose(group[0].comment)}" if group[0].comment else f"- {names}"


def describe_class(declaration: Declaration, outer: str = "") -> Iterator[str]:
    members = [member for member in declaration.members if not member.is_internal]
    name = outer + declaration.name
    if name.startswith("$"):
        if not (declaration.is_implicit and members):
            return
        first, *rest = re.findall(r"[A-Z][^A-Z]*", name)
        yield f"\n## {' '.join([first, *map(str.lower, rest)])}\n"
        yield f"{prose(declaration.comment)} These are used without a class's name.".strip()
    else:
        patterns = ", ".join(f"`{name}({fields})`" for note, fields in declaration.notes
                             if note == "Pattern")
        signature = re.sub(r" (extends|implements) \$\w+$", "", declaration.signature)
        yield f"\n## {name}\n"
        summary = f"`{signature}`. {prose(declaration.comment)}".strip()
        yield f"{summary} Patterns: {patterns}." if patterns else summary
    if members:
        yield ""
    yield from describe_members([member for member in members if not member.members], name.startswith("$"))
    for member in members:
        if member.members:
            yield from describe_class(member, name + ".")


def describe_files(names: list[str]) -> list[str]:
    return [line for name in names for declaration in read_classes(PRELUDE / f"{name}.xl")
            for line in describe_class(declaration)]


def main(folder: Path) -> None:
    listed = {name for _, names in PAGES.values() for name in names.split()}
    others = sorted(path.stem for path in PRELUDE.glob("*.xl") if path.stem not in listed)
    if unlisted := [name for name in others if describe_files([name])]:
        sys.exit(f"give {', '.join(unlisted)} a page in PAGES of {Path(__file__).name}")
    (folder / "library").mkdir(exist_ok=True)
    index = [NOTICE, INTRODUCTION, "| Page | Describes |", "|---|---|"]
    for page, (title, names) in PAGES.items():
        lines = describe_files(names.split())
        (folder / f"library/{page}.md").write_text("\n".join([NOTICE, f"# {title}", *lines, ""]))
        headings = [line.strip("#\n ") for line in lines if line.startswith("\n## ")]
        index.append(f"| [{title}](library/{page}.md) | {', '.join(headings)} |")
    (folder / "library.md").write_text("\n".join([*index, AGGREGATES]))


main(Path(sys.argv[1]))
