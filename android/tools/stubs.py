"""Writes Java sources for an android.jar, since Debian's own stops at API 23. Usage: stubs.py SIGNATURES FOLDER"""

import re
import sys
from collections import defaultdict
from pathlib import Path

from signatures import Method, Type, read

FROM_THE_JDK = ("java.", "javax.crypto", "javax.net", "javax.security", "javax.sql", "javax.xml", "org.w3c", "org.xml.")
# The signatures leave out overrides, so a class would seem not to implement these.
OVERRIDDEN = ("onLayout", "hashCode", "equals", "getAttributeNamespace")
# A stub's constructor passes no arguments up, and these classes need some.
NEEDS_ARGUMENTS = re.compile(r"java\.(io\.Fil(e|ter)(In|Out)putStream|text\.(Format\.Field|ParseException)|.*\.Subset)")
NUMBERS = ("byte", "char", "short", "int", "long", "float", "double")


def field_source(declaration: str, value: str) -> str:
    """A value that only the device knows must not be a constant here, or the compiler would copy it into the app."""
    kind = declaration.split()[-2]
    unknown = f'({kind}) "".length()' if kind in NUMBERS else '"".isEmpty()' if kind == "boolean" else "null"
    return f"{declaration} = {value or unknown};"


def method_source(owner: Type, method: Method) -> str:
    name = owner.name.split(".")[-1] if method.name == "<init>" else method.name
    parameters = ", ".join(f"{kind} p{index}" for index, kind in enumerate(method.parameters))
    modifiers = method.prefix.split()
    bodiless = "abstract" in modifiers or ("interface" in owner.kind and not {"default", "static"} & set(modifiers))
    # The signatures leave out a constructor's own type variable.
    variable = "<T> " if method.name == "<init>" and "Class<T>" in method.parameters and not owner.variables else ""
    return f"{method.prefix}{variable}{name}({parameters}){method.suffix}{';' if bodiless else ' { throw null; }'}"


def type_source(it: Type, nested: dict[tuple[str, str], list[Type]]) -> str:
    name = it.name.split(".")[-1]
    modifiers = it.modifiers.replace("final ", "").replace("abstract ", "") if it.kind == "enum" else it.modifiers
    if NEEDS_ARGUMENTS.fullmatch(it.parents.get("extends", [""])[0]):
        it.parents["extends"] = ["Exception" if name.endswith("Exception") else "Object"]
    parents = " ".join(f"{word} {', '.join(names)}" for word, names in it.parents.items())
    lines = [f"{modifiers}{it.kind} {name}{it.variables} {parents} {{"]
    if it.kind == "enum":
        lines.append(", ".join(it.constants) + ";")
    if it.kind == "class" and not any(method.name == "<init>" and not method.parameters for method in it.methods):
        # For the constructors of subclasses to call. The check of the dex refuses an app that calls it.
        lines.append(f"protected {name}() {{}}")
    lines += [field_source(*field) for field in it.fields]
    lines += [method_source(it, method) for method in it.methods if method.name not in OVERRIDDEN]
    lines += [type_source(inner, nested) for inner in nested[it.package, it.name]]
    return "\n".join([*lines, "}"])


def main(signatures: Path, folder: Path) -> None:
    types = [it for it in read(signatures) if not it.package.startswith(FROM_THE_JDK)]
    nested: dict[tuple[str, str], list[Type]] = defaultdict(list)
    for it in types:
        nested[it.package, it.name.rpartition(".")[0]].append(it)
    for it in types:
        if "." not in it.name:
            file = folder.joinpath(*it.package.split("."), f"{it.name}.java")
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(f"package {it.package};\n{type_source(it, nested)}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
