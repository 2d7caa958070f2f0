"""Writes the editor's help as JSON: the prelude's classes and members with their comments, and the
headers and symbols in the tables of the page on L-systems."""
import json
import re
import sys
from pathlib import Path
from typing import Iterator

from prelude import Declaration, read_classes


def entry(name: str, owner: str, signature: str, text: str, is_global: bool) -> dict[str, object]:
    signature = re.sub(r"\b(abstract|static|transient) ", "", signature)
    return {"name": name, "owner": owner, "signature": signature, "text": text, "global": is_global}


def class_entries(owner: Declaration) -> Iterator[dict[str, object]]:
    is_named = "$" not in owner.name
    if is_named:
        yield entry(owner.name, "", owner.signature, owner.comment, True)
    for member in owner.members:
        is_static = bool(re.search(r"\b(static|const) ", member.signature))
        is_global = is_static and (owner.is_implicit or owner.name == "Math") or owner.name == "RGG"
        if member.is_internal or member.name.startswith("operator") or not (is_named or is_global):
            continue
        kind = member.signature.split(",")[0].removesuffix(member.name)
        for name in member.names:
            signature = kind + name if len(member.names) > 1 else member.signature
            yield entry(name, owner.name if is_named else "", signature, member.comment, is_global)


def lsystem_entries(path: Path) -> Iterator[dict[str, object]]:
    for table in re.findall(r"^\| (?:Header|Symbol) \|.*\n.*\n((?:\|.*\n)+)", path.read_text(), re.MULTILINE):
        for row in table.splitlines():
            examples, text = row.split(" | ")[:2]
            for example in re.findall(r"`(.+?)`", examples.replace(r"\|", "|")):
                yield entry(re.split(r"(?<=\w)[: ]", example)[0], "", example,
                            re.sub(r"`|\[|\]\(.*?\)", "", text), True)


paths = [Path(name) for name in sys.argv[1:]]
xl = [item for path in paths[1:] for owner in read_classes(path) for item in class_entries(owner)]
json.dump({"lsys": list(lsystem_entries(paths[0])), "xl": xl}, sys.stdout, separators=(",", ":"))
