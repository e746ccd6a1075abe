"""Finds file-local names that collide in the translation units that the arguments name.

An overload counts too: it compiles, but may take calls meant for the other file's function.
"""

import os
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]

# clang-format starts a definition at namespace scope in the first column, and indents all else.
DEFINITION = re.compile(
    r"(?:struct|class|enum class|enum) (\w+)(?: final)? (?:\{|: )"
    r"|using (\w+) ="
    r"|(?!template|using|namespace|static_assert)[\w\[][^=(){}]*?[ &*](\w+)(?:\(| =|\{|;)"
)


def definitions(source: Path, aliases: set[str]) -> Iterator[tuple[str, bool]]:
    """Each name with its namespace, and whether it is local to the file.

    An alias may be repeated, so those in `aliases` are left out, and new ones are added to it.
    """
    namespaces: list[str] = []
    for line in source.read_text(encoding="utf-8").splitlines():
        if opened := re.match(r"namespace ([\w:]*) ?\{", line):
            namespaces.append(opened[1])
        elif line.startswith("}  // namespace"):
            namespaces.pop()
        elif line not in aliases and (defined := DEFINITION.match(line)):
            if line.startswith("using "):
                aliases.add(line)
            yield "::".join(filter(None, [*namespaces, *defined.groups()])), "" in namespaces


def included(source: Path, found: set[Path]) -> set[Path]:
    """Adds to `found` the project's files that the source includes, directly or not."""
    for name in re.findall(r'^#include "(.*)"', source.read_text(encoding="utf-8"), re.MULTILINE):
        if (ROOT / name).is_file() and ROOT / name not in found:
            found.add(ROOT / name)
            included(ROOT / name, found)
    return found


def collisions(unit: Path) -> Iterator[str]:
    files = defaultdict(set)
    local = set()
    aliases: set[str] = set()
    for source in sorted(included(unit, set())):
        for name, is_local in definitions(source, aliases):
            files[name].add(os.path.relpath(source))
            if is_local:
                local.add(name)
    for name in sorted(local):
        if len(files[name]) > 1:
            yield f"{name} is defined in {' and '.join(sorted(files[name]))}; rename one"


found = [line for unit in sys.argv[1:] for line in collisions(Path(unit))]
print("\n".join(found) or "No file-local names collide.")
sys.exit(1 if found else 0)
