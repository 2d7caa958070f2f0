"""Writes the man page or a shell's completion from what the command's own help says.

usage: describe.py XYLEM man|bash-completion|zsh|fish
"""
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path
from string import Template

HERE = Path(__file__).resolve().parent
MODEL_EXTENSIONS = "rgg|xl|lsys|txt|gsz|gs|dtd|mtg"


@dataclass
class Option:
    letter: str
    name: str
    value: str
    help: str

    @property
    def spellings(self) -> list[str]:
        return [f"-{self.letter}"] * bool(self.letter) + [f"--{self.name}"]


@dataclass
class Command:
    name: str
    usage: str
    summary: str
    options: list[Option]
    formats: list[tuple[str, str]]
    examples: str

    @property
    def takes_model(self) -> bool:
        return "MODEL" in self.usage


def ask(*words: str) -> str:
    return subprocess.run([sys.argv[1], *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def read_command(name: str, summary: str) -> Command:
    text, examples = ask("help", name).split("\nexamples:\n")
    # An option's help goes on in the lines that are indented deeper.
    options = re.findall(r"^  (?:-(\w),|   ) --(\S+)(?: (\S+))?(.*(?:\n {7,}.*)*)", text, re.M)
    return Command(name, text.splitlines()[0].removeprefix(f"usage: xylem {name} "), summary,
                   [Option(letter, long, value, " ".join(words.split()))
                    for letter, long, value, words in options],
                   re.findall(r"^  (\.\w+) +(.*)", text, re.M), examples)


def model_names() -> list[str]:
    """With the extension only where two models share a name."""
    paths = sorted(path for path in (HERE.parent / "models").iterdir() if path.suffix in (".rgg", ".lsys"))
    stems = [path.stem for path in paths]
    return [path.stem if stems.count(path.stem) == 1 else path.name for path in paths]


def roff(text: str) -> str:
    text = re.sub(r"`(.*?)`", r"\\fB\1\\fR", text.replace("\\", r"\e"))
    return r"\&" + text.replace("-", r"\-").replace("'", r"\(aq")


def man_section(command: Command, described: list[Option]) -> str:
    """Options that an earlier command has described are only named."""
    lines = [f".SS xylem {command.name} {roff(command.usage)}", roff(command.summary) + "."]
    for option in command.options:
        if option not in described:
            names = ", ".join(rf"\fB{roff(spelling)}\fR" for spelling in option.spellings)
            lines += [".TP", rf"{names} \fI{roff(option.value)}\fR", roff(option.help)]
    if shared := [rf"\fB{roff('--' + option.name)}\fR" for option in command.options if option in described]:
        lines += [".PP", f"As above: {', '.join(shared)}."]
    described += command.options
    return "\n".join([*lines, ".PP", ".EX", *map(roff, command.examples.splitlines()), ".EE"])


def man(commands: list[Command]) -> str:
    described: list[Option] = []
    formats = dict(entry for command in commands for entry in command.formats)
    return Template((HERE / "xylem.1.in").read_text()).substitute(
        version=ask("--version").strip(),
        synopsis="\n.br\n".join(rf"\fBxylem {command.name}\fR {roff(command.usage)}" for command in commands),
        commands="\n".join(man_section(command, described) for command in commands),
        formats="\n".join(f".TP 9\n.B {roff(name)}\n{roff(text)}" for name, text in formats.items()),
        models=roff(", ".join(model_names())))


def bash(commands: list[Command]) -> str:
    values = {"FILE": "_filedir", "DIR": "_filedir -d", "EXAMPLE": "words=$models"}
    cases, operands = "", ""
    for command in commands:
        for option in (option for option in command.options if option.value):
            pattern = "|".join(f"{command.name}:{spelling}" for spelling in option.spellings)
            cases += f"    {pattern}) {values.get(option.value, '')} ;;\n"
        names = " ".join(f"--{option.name}" for option in command.options)
        operands += f"        {command.name}:-*) words='{names} --help' ;;\n"
        if command.takes_model:
            operands += (f"        {command.name}:@*) words=$(printf '@%s ' $models) ;;\n"
                         f"        {command.name}:*) _filedir '@({MODEL_EXTENSIONS})' ;;\n")
    return f"""# Completion of xylem for bash
_xylem_words() {{
    local models='{" ".join(model_names())}'
    case $1:$prev in
    help:help | xylem:*) words='{" ".join(command.name for command in commands)} help --version' ;;
{cases}    *) case $1:$cur in
{operands}        esac ;;
    esac
}}

_xylem() {{
    local cur prev words cword split
    _init_completion -s -n @ || return
    local command=xylem
    ((cword > 1)) && command=${{words[1]}}
    words=
    _xylem_words "$command"
    [[ ! $words ]] || mapfile -t COMPREPLY < <(compgen -W "$words" -- "$cur")
}}
complete -F _xylem xylem
"""


def zsh_option(option: Option, spelling: str) -> str:
    values = {"FILE": "_files", "DIR": "_files -/", "EXAMPLE": "($models)"}
    text = re.sub(r"[][:\\]", r"\\\g<0>", option.help)
    if not option.value:
        return shlex.quote(f"{spelling}[{text}]")
    joint = "=" if spelling.startswith("--") else "+"
    return shlex.quote(f"*{spelling}{joint}[{text}]:{option.value}:{values.get(option.value, ' ')}")


def zsh(commands: list[Command]) -> str:
    summaries = " ".join(shlex.quote(f"{command.name}:{command.summary}") for command in commands)
    cases = ""
    for command in commands:
        specs = [zsh_option(option, spelling) for option in command.options for spelling in option.spellings]
        specs.append("':model:_xylem_model'" if command.takes_model else "':name: '")
        cases += f"{command.name}) _arguments " + " \\\n    ".join(specs) + " ;;\n"
    return f"""#compdef xylem
local -a commands=({summaries}) models=({" ".join(model_names())})
_xylem_model() {{
    if [[ $PREFIX == @* ]]; then compadd -- @$^models; else _files -g '*.({MODEL_EXTENSIONS})'; fi
}}
((CURRENT == 2)) && {{ _describe command commands; return }}
shift words
((CURRENT--))
case $words[1] in
{cases}help) _describe command commands ;;
esac
"""


def fish(commands: list[Command]) -> str:
    values = {"": "", "FILE": "-r", "DIR": "-xa '(__fish_complete_directories)'",
              "EXAMPLE": f"-xa '{' '.join(model_names())}'"}
    lines = []
    for command in commands:
        lines.append(f"-n __fish_use_subcommand -fa {command.name} -d {shlex.quote(command.summary)}")
        within = f"-n '__fish_seen_subcommand_from {command.name}'"
        if command.takes_model:
            lines.append(f"{within} -a '{' '.join('@' + name for name in model_names())}'")
        for option in command.options:
            names = f"-s {option.letter} " * bool(option.letter) + f"-l {option.name}"
            lines.append(f"{within} {names} {values.get(option.value, '-x')} -d {shlex.quote(option.help)}")
    return "".join(f"complete -c xylem {line}\n" for line in lines)


if __name__ == "__main__":
    listed = re.findall(r"^  (\w+)  +(.*)", ask("--help"), re.M)
    write = {"man": man, "bash-completion": bash, "zsh": zsh, "fish": fish}[sys.argv[2]]
    sys.stdout.write(write([read_command(name, summary) for name, summary in listed]))
