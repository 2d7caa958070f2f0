"""Reads the declarations of the prelude, for the library's tables, its reference and the editor's help."""
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Iterator

TOKEN = re.compile(r"""//.*|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[\w$]+|\s+|.""")
NOTE = re.compile(r"@(\w+)(?:\(([^)]*)\))?")
TYPE = re.compile(r"\b(?:class|interface|module) ([\w$]+)")
Tokens = Iterator[re.Match[str]]


@dataclass
class Declaration:
    comment: str = ""
    head: str = ""  # up to the body, with annotations and without the values of fields
    start: int = 0  # of the head, in the file's text
    package: str = ""
    members: list["Declaration"] = field(default_factory=list)

    @property
    def signature(self) -> str:
        return " ".join(re.sub(r"\b(public|protected|native|final)\b", "", NOTE.sub("", self.head)).split())

    @property
    def names(self) -> list[str]:
        """Several for a list of fields."""
        if found := TYPE.search(self.signature) or re.search(r"(operator[^(]*|[\w$]+)\(", self.signature):
            return [found[1]]
        return re.findall(r"([\w$]+),", self.signature + ",")

    @property
    def name(self) -> str:
        return self.names[0]

    @property
    def notes(self) -> list[tuple[str, str]]:
        return NOTE.findall(self.head)

    @property
    def is_implicit(self) -> bool:
        return ("Implicit", "") in self.notes

    @property
    def is_internal(self) -> bool:
        return "$" in self.signature or "private" in self.signature.split()


def skip_group(tokens: Tokens) -> None:
    depth = 1
    while depth:
        token = next(tokens)[0]
        depth += (token in "({[") - (token in ")}]")


def skip_value(tokens: Tokens) -> str:
    """Returns the comma or semicolon that ends it."""
    while (token := next(tokens)[0]) not in ",;":
        if token in "({[":
            skip_group(tokens)
    return token


def read_declarations(tokens: Tokens) -> Iterator[Declaration]:
    """Up to the end of the text, or of the enclosing class."""
    item = Declaration()
    for match in tokens:
        token = match[0]
        if token == "}":
            break
        if not item.head.strip():
            item.start = match.start()
        if token == "=" and not re.search(r"operator\W*$", item.head):
            item.head, token = item.head.rstrip(), skip_value(tokens)
        if token.startswith("//"):
            item.comment = (item.comment + token[2:]).strip()
        elif token.count("\n") > 1:
            item.comment = ""
        elif token not in "{;":
            item.head += token
        else:
            if token == "{" and TYPE.search(item.head):
                item.members = list(read_declarations(tokens))
            elif token == "{":
                skip_group(tokens)
            if item.signature not in ("", "static"):
                yield item
            item = Declaration()


def read_classes(path: Path) -> Iterator[Declaration]:
    package = ""
    for item in read_declarations(TOKEN.finditer(path.read_text())):
        if item.signature.startswith("package "):
            package = item.signature.split()[1]
        else:
            item.package = package
            yield item
