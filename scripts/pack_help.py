"""Writes the editor's help as JSON: the prelude's classes and members with their comments, and the
headers and symbols in the tables of the page on L-systems."""
import json
import re
import sys
from pathlib import Path
from typing import Iterator

ANNOTATION = re.compile(r"@\w+(?:\([^)]*\))? *")
CLASS = re.compile(r"(?:(?:public|abstract|final) )*((?:class|interface|module) ([\w$]+)[^{]*)")
MODIFIER = re.compile(r"\b(?:public|protected|abstract|final|native|static|transient) ")
METHOD = re.compile(r"(?:[\w.\[\]*]+ )?(\w+)\([^)]*\)")
FIELDS = re.compile(r"((?:const )?[\w.\[\]]+) (\w+(?: = [^,;(]+)?(?:, \w+(?: = [^,;(]+)?)*)(?:;| =)")


def members(line: str) -> Iterator[tuple[str, str]]:
    """The names that a line declares, each with its signature."""
    line = MODIFIER.sub("", line)
    if method := METHOD.match(line):
        yield method[1], method[0]
    elif fields := FIELDS.match(line):
        for field in fields[2].split(", "):
            yield field.split()[0], f"{fields[1]} {field}"


def entries(path: Path) -> Iterator[dict[str, object]]:
    owner, comment, is_implicit, marked = "", [], False, False
    for whole in path.read_text().splitlines():
        line, indent = ANNOTATION.sub("", whole).strip(), len(whole) - len(whole.lstrip())
        marked |= whole.startswith("@") and "@Implicit" in whole
        if line.startswith("//"):
            comment.append(line[2:].strip())
            continue
        if whole.strip() and not line:
            continue
        text, comment = " ".join(comment), []
        if indent == 0 and (head := CLASS.match(line)):
            owner, is_implicit, marked = head[2], marked, False
            if "$" not in owner:
                yield {"name": owner, "owner": "", "signature": head[1].strip(), "text": text, "global": True}
            line, text = line[head.end() + 1:].strip(), ""
        elif indent != 4:
            continue
        is_global = (is_implicit or owner == "Math") and bool(re.search(r"\b(static|const) ", line))
        for name, signature in members(line) if not line.startswith("private ") else ():
            if "$" not in signature and (is_global or "$" not in owner):
                yield {"name": name, "owner": "" if "$" in owner else owner, "signature": signature,
                       "text": text, "global": is_global or owner == "RGG"}


def lsystem_entries(path: Path) -> Iterator[dict[str, object]]:
    for table in re.findall(r"^\| (?:Header|Symbol) \|.*\n.*\n((?:\|.*\n)+)", path.read_text(), re.MULTILINE):
        for row in table.splitlines():
            examples, text = row.split(" | ")[:2]
            for example in re.findall(r"`(.+?)`", examples.replace(r"\|", "|")):
                yield {"name": re.split(r"(?<=\w)[: ]", example)[0], "owner": "", "signature": example,
                       "text": re.sub(r"`|\[|\]\(.*?\)", "", text), "global": True}


paths = [Path(name) for name in sys.argv[1:]]
json.dump({"lsys": list(lsystem_entries(paths[0])),
           "xl": [entry for path in paths[1:] for entry in entries(path)]}, sys.stdout, separators=(",", ":"))
