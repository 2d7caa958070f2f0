"""A naive L-system, as a textbook states it: a string rewriter and a turtle with a stack."""
import numpy as np


def skip_branch(word, at):
    """The index after the `]` that closes the branch in which `at` lies."""
    depth = 1
    while depth:
        depth += (word[at] == "[") - (word[at] == "]")
        at += 1
    return at


def follows(word, at, context, ignored):
    for wanted in reversed(context):
        depth, at = 0, at - 1
        while at >= 0 and (depth or word[at] in "[]" + ignored):
            depth = max(0, depth + (word[at] == "]") - (word[at] == "["))
            at -= 1
        if at < 0 or word[at] != wanted:
            return False
    return True


def precedes(word, at, context, ignored):
    at += 1
    for wanted in context:
        if wanted == "]":
            at = skip_branch(word, at)
            continue
        while at < len(word) and (word[at] in ignored or (word[at] == "[" and wanted != "[")):
            at = skip_branch(word, at + 1) if word[at] == "[" else at + 1
        if word[at:at + 1] != wanted:
            return False
        at += 1
    return True


def derive(word, rules, ignored=""):
    """One step. A rule is (left context, symbol, right context, successor); contexts come first."""
    rules = sorted(rules, key=lambda rule: not (rule[0] or rule[2]))
    return "".join(next((successor for before, symbol, after, successor in rules
                         if symbol == letter and follows(word, at, before, ignored)
                         and precedes(word, at, after, ignored)), letter)
                   for at, letter in enumerate(word))


def segments(word, angle, length=1, draws="F", moves="f"):
    """The starts and ends of the lines. The turtle heads along z and has its back to a viewer at -y."""
    place, head, left, up = np.array([[0., 0, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0]])
    stack, lines = [], []

    def turned(first, second, sign):
        cosine, sine = np.cos(np.radians(angle)), sign * np.sin(np.radians(angle))
        return cosine * first + sine * second, cosine * second - sine * first

    for letter in word:
        if letter in draws:
            lines.append([place, place + length * head])
        if letter in draws + moves:
            place = place + length * head
        elif letter in "+-":
            head, left = turned(head, left, 1 if letter == "+" else -1)
        elif letter in "^&":
            head, up = turned(head, up, 1 if letter == "^" else -1)
        elif letter in "/\\":
            left, up = turned(left, up, 1 if letter == "/" else -1)
        elif letter == "|":
            head, left = -head, -left
        elif letter == "[":
            stack.append((place, head, left, up))
        elif letter == "]" and stack:
            place, head, left, up = stack.pop()
    return np.array(lines).reshape(-1, 2, 3)
