"""Random rule sets, as XL text and as data, and a rewriter for them that knows no shortcuts.

A node is its label, a number that a rule computes from the labels that it matched. The graph is a set of
(source, target, bit).
"""
import itertools
from dataclasses import dataclass

SUCCESSOR, BRANCH, SIDE = 0x100, 0x200, 0x20000
ROOT = 0
DECLARATIONS = """
module Part(int v);
module A(super.v) extends Part(v);
module B(super.v) extends Part(v);
module C(super.v) extends Part(v) { {setLayer(1);} }
static int label(Node n) { return n instanceof Part ? ((Part) n).v : 0; }
static boolean seen(String match) { println("match " + match); return true; }
static void dump() {
    for ((* n:Part *)) println("node " + n.v + " " + n.getClass().getSimpleName());
    for ((* a:Node --> b:Node *)) println("edge " + label(a) + " " + label(b) + " " + a.getEdgeBitsTo(b));
    println("end");
}
"""


@dataclass
class Pattern:
    text: str
    edges: tuple = ()    # (from, to, bit, is_context)
    context: tuple = ()
    ends: tuple = (0, 0)  # in and out


ONE_NODE = Pattern("{0}")
PATTERNS = [
    Pattern("{0} {1}", [(0, 1, SUCCESSOR, False)], ends=(0, 1)),
    Pattern("{0} +> {1}", [(0, 1, BRANCH, False)], ends=(0, 1)),
    Pattern("{0} {1} {2}", [(0, 1, SUCCESSOR, False), (1, 2, SUCCESSOR, False)], ends=(0, 2)),
    Pattern("{0} [{1}]", [(0, 1, BRANCH, False)]),
    Pattern("{0} [{1}] {2}", [(0, 1, BRANCH, False), (0, 2, SUCCESSOR, False)], ends=(0, 2)),
    Pattern("(* {0} *) {1}", [(0, 1, SUCCESSOR, True)], [0], (1, 1)),
    Pattern("{0} (* {1} *)", [(0, 1, SUCCESSOR, True)], [1]),
    Pattern("(* {0} +> *) {1}", [(0, 1, BRANCH, True)], [0], (1, 1)),
    Pattern("(* {0} *) [{1}]", [(0, 1, BRANCH, True)], [0], None),
    Pattern("{0} -EDGE_0-> {1}", [(0, 1, SIDE, False)], ends=(0, 1)),
    Pattern("{0} (* <-EDGE_0- {1} *)", [(1, 0, SIDE, True)], [1]),
    Pattern("{0} < {1}", [(1, 0, SUCCESSOR, False)], ends=(0, 1)),
]
EDGES = {">": (SUCCESSOR, False), "+>": (BRANCH, False), "-EDGE_0->": (SIDE, False),
         "<-EDGE_0-": (SIDE, True), "<": (SUCCESSOR, True)}


def wrapped(number):
    return (number + 2**31) % 2**32 - 2**31


@dataclass
class New:
    kind: str
    factors: list  # of the matched labels, then of the step, then of 1

    def label(self, match, step):
        return wrapped(sum(a * b for a, b in zip(self.factors, [*match, step, 1])))

    def __str__(self):
        names = [f"v{i}" for i in range(len(self.factors) - 2)] + ["step", "1"]
        return f"{self.kind}({' + '.join(f'{a} * {b}' for a, b in zip(self.factors, names))})"


@dataclass
class Rule:
    pattern: Pattern
    kinds: list
    divisor: int   # the rule skips matches whose first label it divides
    breaks: bool   # by `break` at the end of the right side, else by a condition
    arrow: str
    items: list    # New, the index of a matched node, or a token

    def text(self, number):
        left = self.pattern.text.format(*(f"n{i}:{kind}(v{i})" for i, kind in enumerate(self.kinds)))
        labels = "".join(f' + " " + v{i}' for i in range(len(self.kinds)))
        right = " ".join(f"n{item}" if isinstance(item, int) else str(item) for item in self.items)
        if self.breaks:
            right += f" if (v0 % {self.divisor} == 0) (break)"
        else:
            left += f", (v0 % {self.divisor} != 0)"
        return f'{left}, (seen("{number}"{labels})) {self.arrow} {right};'


def random_word(random, length, matched, reusable, has_edges, depth=0):
    items, has_node = [], False
    for _ in range(length):
        if depth < 2 and random.random() < (0.3 if has_node else 0.15):
            branch = random_word(random, random.randint(1, 2), matched, reusable, has_edges, depth + 1)
            items += ["[", *branch, "]"]
            continue
        if has_edges and has_node and random.random() < 0.4:
            items.append(random.choice(list(EDGES)))
        if reusable and random.random() < 0.5:
            items.append(reusable.pop(random.randrange(len(reusable))))
        else:
            factors = [random.randrange(1, 2**31, 2) for _ in range(matched + 2)]
            items.append(New(random.choice("AABBC"), factors))
        has_node = True
    return items


def random_rule(random, wildness):
    def sometimes():
        return random.random() < wildness
    pattern = random.choice(PATTERNS) if sometimes() else ONE_NODE
    count = pattern.text.count("{")
    kinds = [random.choice(["A", "B", "C", "Part"] + ["Part"] * (count - 1)) for _ in range(count)]
    reusable = list(range(count)) if sometimes() else []
    items = random_word(random, random.choice([0, 1, 1, 2, 2, 3, 4]), count, reusable, sometimes())
    if len(items) == 1 and isinstance(items[0], New) and kinds[0] != "Part":
        items[0].kind = kinds[0]
    if sometimes() and random.random() < 0.2:
        items += [",", "^", "[", *random_word(random, 1, count, reusable, False, depth=2), "]"]
    arrow = "==>>" if sometimes() and random.random() < 0.3 else "==>"
    return Rule(pattern, kinds, random.choice([2, 3, 1000]), sometimes(), arrow, items)


def random_case(random):
    """A start word and rules. Tame cases are L-systems; wild ones have cycles and shared nodes."""
    wildness = random.choice([0, 0.2, 0.5, 0.8])
    start = [New("A", [0, 1]), *random_word(random, random.randint(3, 7), 0, [], random.random() < wildness)]
    return start, [random_rule(random, wildness) for _ in range(random.randint(1, 4))]


class Open(Exception):
    """The language leaves the result open."""


class Graph:
    def __init__(self, start):
        self.kinds, self.edges = {}, set()  # `kinds` is in match order
        self.begin()
        first, _, _ = self.produce(start, (), 0)
        self.added.add((ROOT, first, SUCCESSOR))
        self.derive()

    def begin(self):
        self.born, self.added, self.removed, self.deleted = {}, set(), set(), set()
        self.in_order, self.firsts, self.lasts = [], {}, {}

    def matches(self, rule):
        found = [(node,) for node in self.kinds]
        for source, target, bit, _ in rule.pattern.edges:
            pairs = [(a, b) if source < target else (b, a) for a, b, bits in self.edges if bits == bit]
            found = [(*match, b) for match in found for a, b in pairs
                     if a == match[min(source, target)] and b not in (*match, ROOT)]
        return [match for match in found
                if all(kind in ("Part", self.kinds[node]) for kind, node in zip(rule.kinds, match))]

    def produce(self, items, match, step):
        """Records the nodes and edges. Returns first, last, and the heads of the leading brackets."""
        outer, heads, stack, tip, edge, is_separated = [None], [], [], None, None, False
        for item in items:
            if item == "[":
                stack.append(tip)
            elif item == "]":
                tip = stack.pop()
            elif item == ",":
                tip, is_separated = None, True
            elif isinstance(item, str) and item in EDGES:
                edge = EDGES[item]
            else:
                node = match[item] if isinstance(item, int) else ROOT
                if isinstance(item, New):
                    node = item.label(match, step)
                    if node in self.kinds or node in self.born:
                        raise Open("two nodes have one label")
                    self.born[node] = item.kind
                bit, is_backward = edge or (BRANCH if stack and stack[-1] == tip else SUCCESSOR, False)
                if tip is not None:
                    self.added.add((node, tip, bit) if is_backward else (tip, node, bit))
                elif stack:
                    heads.append(node)
                if not stack and not is_separated:
                    outer.append(node)
                tip, edge = node, None
        return outer[min(1, len(outer) - 1)], outer[-1], heads

    def apply(self, rule, match, step):
        pattern = rule.pattern
        own = {node for i, node in enumerate(match) if i not in pattern.context}
        if own & self.deleted or match[0] % rule.divisor == 0:
            return
        others, self.added = self.added, set()
        first, last, heads = self.produce(rule.items, match, step)
        matched = {(match[a], match[b], bit) for a, b, bit, is_context in pattern.edges if not is_context}
        self.deleted |= own - {match[item] for item in rule.items if isinstance(item, int)}
        if rule.arrow == "==>" and pattern.ends:
            entry, exit = (match[end] for end in pattern.ends)
            self.in_order += [("bracket", entry, head) for head in heads]
            # The embedding does not take a matched edge along.
            embedded = {edge for edge in matched if edge[1] == entry or edge[0] == exit}
            self.in_order += [("unmatch", edge, None) for edge in embedded]
            matched -= embedded
            if first is None:
                self.in_order.append(("splice", entry, exit))
                self.firsts.setdefault(entry, [])
            if first not in (None, entry):
                self.firsts.setdefault(entry, []).append(first)
            if last not in (None, exit):
                self.lasts.setdefault(exit, []).append(last)
        self.removed |= matched - self.added
        self.added = others | self.added - matched

    def parent(self, node):
        parents = {a for a, b, bit in self.edges if b == node and bit != SIDE}
        if len(parents) > 1 or (parents and not self.hangs_on_root(node)):
            raise Open("which is the parent")
        return parents.pop() if parents else None

    def hangs_on_root(self, node):
        return node in self.reached({(a, b) for a, b, bit in self.edges if bit != SIDE})

    @staticmethod
    def reached(pairs):
        found, size = {ROOT}, 0
        while size < len(found):
            size = len(found)
            found |= {b for a, b in pairs if a in found}
        return found

    def derive(self):
        heads = []
        for what, node, other in self.in_order:
            if what == "unmatch":
                self.edges.discard(node)
            elif (parent := self.parent(node)) is None:
                continue
            elif what == "bracket":
                # A stand-in takes part in the embedding, which a reused head's own changes must not reach.
                heads.append(other)
                self.edges.add((parent, ("head", other), BRANCH))
            else:
                self.edges = {(parent if a == other else a, b, bit) for a, b, bit in self.edges
                              if (a, b) != (other, parent) or parent == other}
        self.firsts |= {("head", head): [head] for head in heads}
        self.edges = {(*ends, bit) for a, b, bit in self.edges
                      for ends in itertools.product(self.lasts.get(a, [a]), self.firsts.get(b, [b]))}
        if any(a == b and a not in self.deleted for a, b, _ in self.edges):
            raise Open("a loop")
        self.edges = {(a, b, bit) for a, b, bit in (self.edges | self.added) - self.removed
                      if not {a, b} & self.deleted}
        alive = self.reached({pair for a, b, _ in self.edges for pair in [(a, b), (b, a)]})
        self.kinds = {node: kind for node, kind in (self.born | self.kinds).items() if node in alive}
        self.edges = {edge for edge in self.edges if edge[0] in alive}
        self.begin()
