"""Checks that the app's code can link on a phone. Usage: check_dex.py DEXDUMP MANIFEST [SIGNATURES]"""

import re
import sys
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

import signatures

ANDROID = "{http://schemas.android.com/apk/res/android}"
PRIMITIVES = dict(zip("ZBCSIJFD", ("boolean", "byte", "char", "short", "int", "long", "float", "double"), strict=True))
REFERENCE = re.compile(r"L([\w/$]+);\.([\w$<>]+):(\S+) // (?:method|field)@")
CLASS_REFERENCE = re.compile(r"L([\w/$]+); // type@")
ANY = "?"

# A name, with the types of the parameters unless it is a field.
Member = tuple[str, tuple[str, ...] | None]


@dataclass
class Class:
    parents: list[str] = field(default_factory=list)
    members: list[Member] = field(default_factory=list)


def dotted(name: str) -> str:
    return re.sub(r"[/$]", ".", name)


def member(name: str, descriptor: str) -> Member:
    if not descriptor.startswith("("):
        return name, None
    found = re.findall(r"(\[*)(?:L([^;]+);|(\w))", descriptor[1 : descriptor.index(")")])
    return name, tuple((dotted(kind) or PRIMITIVES[letter]) + "[]" * len(depth) for depth, kind, letter in found)


def read_dex(dump: str) -> tuple[dict[str, Class], set[tuple[str, str, Member | None]]]:
    """The classes in a dump, and what each refers to."""
    classes: dict[str, Class] = defaultdict(Class)
    references: set[tuple[str, str, Member | None]] = set()
    for block in dump.split("\nClass #")[1:]:
        name, *parents = map(dotted, re.findall(r"(?m)^ +(?:Class descriptor|Superclass|#\d+) +: 'L(.*);'", block))
        classes[name].parents = parents
        classes[name].members = [member(*it) for it in re.findall(r"name +: '(.*)'\n +type +: '(.*)'", block)]
        references |= {(name, dotted(owner), member(*it)) for owner, *it in REFERENCE.findall(block)}
        references |= {(name, dotted(owner), None) for owner in parents + CLASS_REFERENCE.findall(block)}
    return classes, references


def erased(kind: str) -> str:
    name, arrays = re.fullmatch(r"(.*?)((?:\[\])*)", re.sub(r"<.*>", "", kind).replace("...", "[]")).groups()
    if re.fullmatch(r"[A-Z]{1,2}\d?|Params|Progress|Result", name):
        return ANY
    return ("java.lang." if name[0].isupper() else "") + name + arrays


def read_api(path: Path) -> dict[str, Class]:
    classes = {}
    for it in signatures.read(path):
        parents = [erased(name) for names in it.parents.values() for name in names]
        members: list[Member] = [(method.name, tuple(map(erased, method.parameters))) for method in it.methods]
        members += [(name.split()[-1], None) for name in [name for name, _ in it.fields] + it.constants]
        if it.kind == "enum":
            parents.append("java.lang.Enum")
            members += [("values", ()), ("valueOf", ("java.lang.String",))]
        name = f"{it.package}.{it.name}"
        classes[name] = Class([] if name == "java.lang.Object" else [*parents, "java.lang.Object"], members)
    return classes


def matches(declared: Member, wanted: Member) -> bool:
    if declared[0] != wanted[0] or declared[1] is None or wanted[1] is None:
        return declared == wanted
    return len(declared[1]) == len(wanted[1]) and all(
        a in (ANY, b) for a, b in zip(declared[1], wanted[1], strict=True)
    )


def resolves(classes: dict[str, Class], owner: str, wanted: Member | None) -> bool:
    if owner not in classes:
        return False
    if wanted is None or any(matches(declared, wanted) for declared in classes[owner].members):
        return True
    return wanted[0] != "<init>" and any(resolves(classes, parent, wanted) for parent in classes[owner].parents)


def components(manifest: Path) -> list[str]:
    root = ElementTree.parse(manifest).getroot()
    tags = ("application", "activity", "service", "receiver", "provider")
    names = [element.attrib[f"{ANDROID}name"] for element in root.iter() if element.tag in tags and element.attrib]
    return [dotted(root.attrib["package"] + name if name.startswith(".") else name) for name in names]


def main(dump_file: Path, manifest: Path, api: Path | None = None) -> None:
    dump = dump_file.read_text(encoding="utf-8", errors="replace")
    classes, references = read_dex(dump)
    faults = [
        f"The manifest names {name}, which is not in the dex." for name in components(manifest) if name not in classes
    ]
    if count := len(re.findall(r"\|[0-9a-f]{4}: invoke-custom", dump)):
        faults.append(f"The dex has {count} invoke-custom instructions, which Android can't run.")
    if not references:
        faults.append("The dump shows no code.")
    if api:
        known = read_api(api) | classes
        faults += sorted(
            f"{user} uses {owner} {wanted or ''}, which neither the APK nor API 29 has."
            for user, owner, wanted in references
            if not resolves(known, owner, wanted)
        )
    if faults:
        sys.exit("\n".join(faults))
    print(f"{len(references)} references link on API 29." if api else "API levels were not checked on the SDK route.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
