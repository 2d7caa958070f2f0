"""Models that call each method of the built-in library with awkward arguments."""
import re
from pathlib import Path
from random import Random

PRELUDE = Path(__file__).resolve().parents[2] / "runtime/library/prelude"
WHOLE = ["2", "0", "1", "-1", "5", "2147483647", "-2147483648"]
REAL = ["1", "0", "-1", "0.5f", "1e38f", "1e-40f", "(0f / 0)", "(1f / 0)"]
VALUES = {"int": WHOLE, "long": WHOLE + ["9223372036854775807L"], "float": REAL, "double": REAL + ["1e308"],
          "boolean": ["true", "false"], "char": ["'a'", "(char) 0xD800"], "byte": ["(byte) -1"],
          "short": ["(short) -1"], "String": ['"a"', '""', '"%s(["', "(String) null"],
          "Object": ['(Object) "a"', "(Object) null", "(Object) 1"],
          "Class": ["F.class", "String.class", "(Class) null"],
          "Node": ["(Node) first((* F *))", "(Node) new F()", "(Node) null", "(Node) first((* RGGRoot *))"]}
CLASS = re.compile(r"^(?:@\S+(?:\(.*\))? |abstract |final |public )*"
                   r"(?:class|module) (\w+)(?:.*? extends (\w+))?.*\{")
MEMBER = re.compile(r"^    (?:@\w+(?:\([^)]*\))? |public |final )*(static )?(?:native )?"
                    r"(?:[\w\[\]]+ )?(\w+)\(([\w\[\], ]*)\) *[{;]")
CALLS = 12


class Library:
    def __init__(self) -> None:
        self.random = Random(1)
        self.constructors: dict[str, list[list[str]]] = {}
        self.members: list[tuple[str, bool, str, list[str]]] = []
        self.heirs: dict[str, str] = {}
        self.abstract: set[str] = set()
        owner, parent = "", ""
        for line in (line for path in sorted(PRELUDE.glob("*.xl")) for line in path.read_text().splitlines()):
            if re.match(r"\w|@", line):
                owner, parent = found.groups() if (found := CLASS.match(line)) else ("", "")
                self.constructors.setdefault(owner, [])
                if parent and "abstract" not in line:
                    self.heirs.setdefault(parent, owner)
            elif owner and (found := MEMBER.match(line)):
                types = [parameter.split()[0] for parameter in found[3].split(",") if parameter.strip()]
                self.members.append((owner, bool(found[1]), found[2], types))
                if found[2] == owner:
                    self.constructors[owner].append(types)
            if line.startswith("abstract"):
                self.abstract.add(owner)

    def arguments(self, types: list[str], depth: int) -> str:
        return ", ".join(self.value(kind, depth + 1) for kind in types)

    def instance(self, kind: str, depth: int) -> str:
        made = self.heirs.get(kind, "") if kind in self.abstract else kind
        if made not in self.constructors or made in self.abstract or not made or depth > 3:
            return f"(({kind}) null)"
        types = self.random.choice(self.constructors[made] or [[]])
        return f"(({kind}) new {made}({self.arguments(types, depth)}))"

    def value(self, kind: str, depth: int) -> str:
        if kind in VALUES:
            return VALUES[kind][0] if self.random.random() < 0.4 else self.random.choice(VALUES[kind])
        if self.random.random() < 0.15:
            return f"({kind}) null"
        if kind.endswith("[]"):
            elements = [kind[:-2]] * self.random.choice([0, 1, 3, 4, 9])
            return f"new {kind} {{{self.arguments(elements, depth)}}}"
        return self.instance(kind, depth)

    def call(self, owner: str, is_static: bool, name: str, types: list[str]) -> str:
        """What is made or changed joins the graph if it can, so that the turtle and the exporters meet it."""
        arguments = self.arguments(types, 0)
        if is_static:
            return f"{owner}.{name}({arguments});"
        if name == owner:
            return f"keep(new {owner}({arguments}));"
        return f"{owner} it = {self.instance(owner, 0)}; it.{name}({arguments}); keep(it);"


def library_calls() -> list[bytes]:
    library = Library()
    head = ("void keep(Object it) { println(it); if (it instanceof Node) [ ==>> ^ [`(Node) it` F(1)]; ]\n"
            "    if (it instanceof Shader) [ ==>> ^ [Box.(setShader((Shader) it))]; ] }\n"
            "protected void init() [ Axiom ==> F(1) [RU(30) F(2)]; ]\n")
    return [(head + "public void run() {\n" + "".join(
        f"try {{ {library.call(*member)} }} catch (Exception e) {{}}\n" for _ in range(CALLS)
    ) + "}").encode() for member in library.members]
