"""Reads Android's API signature file, which lists every public class and member of one API level."""

import re
from dataclasses import dataclass, field
from pathlib import Path

ANNOTATION = re.compile(r'@(?!interface\b)[\w.]+(\((?:"(?:\\.|[^"\\])*"|[^()"]|\([^()]*\))*\))? *')
HEADING = re.compile(r"(.*?)(class|@interface|interface|enum) ([\w.]+)(.*) \{")
CALLABLE = re.compile(r"(.*?)([\w.]+)\((.*?)\)(.*);")


@dataclass
class Method:
    """A method, or a constructor if it is named `<init>`."""

    prefix: str
    name: str
    parameters: list[str]
    suffix: str


@dataclass
class Type:
    """A class, interface or enum. A nested one has a dot in its name."""

    package: str
    name: str
    modifiers: str
    kind: str
    variables: str
    parents: dict[str, list[str]]
    methods: list[Method] = field(default_factory=list)
    fields: list[tuple[str, str]] = field(default_factory=list)
    constants: list[str] = field(default_factory=list)


def split(text: str, separators: str) -> list[str]:
    """Splits at the separators that are outside angle brackets."""
    parts, depth = [""], 0
    for character in text:
        depth += (character == "<") - (character == ">")
        if depth == 0 and character in separators:
            parts.append("")
        else:
            parts[-1] += character
    return [part.strip() for part in parts if part.strip()]


def heading(package: str, line: str) -> Type:
    modifiers, kind, name, rest = HEADING.fullmatch(line).groups()
    words = split(rest, " ,")
    variables = words.pop(0) if rest.startswith("<") else ""
    parents: dict[str, list[str]] = {}
    for word in words:
        if word in ("extends", "implements"):
            names = parents[word] = []
        else:
            names.append(word)
    return Type(package, name, modifiers, kind, variables, parents)


def read(path: Path) -> list[Type]:
    types: list[Type] = []
    for raw in path.read_text(encoding="utf-8").splitlines():
        line, value = raw.strip(), ""
        if constant := re.fullmatch(r"(field .*? \w+) = (.*?);(?: // .*)?", line):
            line, value = constant.groups()
        line = ANNOTATION.sub("", line)
        keyword, _, rest = line.partition(" ")
        if keyword == "package":
            package = rest.split()[0]
        elif line.endswith("{"):
            types.append(heading(package, line))
        elif keyword == "field":
            types[-1].fields.append((rest.rstrip(";"), value))
        elif keyword == "enum_constant":
            types[-1].constants.append(rest.rstrip(";").split()[-1])
        elif keyword in ("ctor", "method"):
            prefix, name, parameters, suffix = CALLABLE.fullmatch(rest).groups()
            name = "<init>" if keyword == "ctor" else name
            types[-1].methods.append(Method(prefix, name, split(parameters, ","), suffix))
    return types
