"""Turns the protocol's schemas into TypeScript, with json2ts, and into Python's `TypedDict`s.

Each schema that has a `title` becomes a type of that name. Python's generators make numbered
classes of these schemas, which refer to each other in a cycle, so that half is done here.
"""

import json
import keyword
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

type Schema = dict[str, Any]

BANNER = (
    "Written by scripts/generate-types. The schemas in schema/protocol say what each key means."
)
SCALARS = {"string": "str", "integer": "int", "number": "float", "boolean": "bool", "null": "None"}


def without_prose(schema: Schema) -> Schema:
    """Leaves the descriptions out, so that rewording one does not change the types."""
    return {k: v for k, v in schema.items() if k != "description" or not isinstance(v, str)}


def typescript(schemas: dict[str, Schema]) -> str:
    with tempfile.TemporaryDirectory() as folder:
        for name, schema in schemas.items():
            Path(folder, name).write_text(json.dumps(schema))
        banner = f"// {BANNER}\n// clang-format off"
        command = ["json2ts", "message.schema.json", "--no-additionalProperties"]
        return subprocess.check_output([*command, "--bannerComment", banner], cwd=folder, text=True)


class PythonTypes:
    """Declares each titled schema that it meets."""

    def __init__(self, schemas: dict[str, Schema]) -> None:
        self._schemas = schemas
        self.declarations: dict[str, str] = {}

    def _resolve(self, schema: Schema, file: str) -> tuple[Schema, str]:
        if "$ref" not in schema:
            return schema, file
        other, _, name = schema["$ref"].partition("#/$defs/")
        document = self._schemas[other or file]
        return document["$defs"][name] if name else document, other or file

    def _fields(self, schema: Schema, file: str) -> dict[str, str]:
        fields: dict[str, str] = {}
        for part in schema.get("allOf", []):
            fields |= self._fields(*self._resolve(part, file))
        for name, member in schema.get("properties", {}).items():
            kind = self.annotation(member, file)
            fields[name] = kind if name in schema.get("required", []) else f"NotRequired[{kind}]"
        return fields

    def _declare(self, title: str, schema: Schema, file: str) -> str:
        if schema.keys() & {"anyOf", "oneOf"} or not (fields := self._fields(schema, file)):
            return f"type {title} = {self._inline(schema, file)}"
        if any(map(keyword.iskeyword, fields)):
            return f"{title} = TypedDict({title!r}, {fields!r})"
        members = "".join(f"\n    {name}: {kind}" for name, kind in fields.items())
        return f"class {title}(TypedDict):{members}"

    def _inline(self, schema: Schema, file: str) -> str:
        variants = schema.get("oneOf") or schema.get("anyOf") or [schema]
        if all(each.keys() & {"const", "enum"} for each in variants):
            values = [value for each in variants for value in each.get("enum") or [each["const"]]]
            return f"Literal[{', '.join(map(repr, values))}]"
        if variants != [schema]:
            return " | ".join(dict.fromkeys(self.annotation(each, file) for each in variants))
        kinds = SCALARS | {
            "array": f"list[{self.annotation(schema.get('items'), file)}]",
            "object": f"dict[str, {self.annotation(schema.get('additionalProperties'), file)}]",
        }
        named = schema.get("type", [])
        return " | ".join(map(kinds.__getitem__, [named] if isinstance(named, str) else named))

    def annotation(self, schema: Any, file: str) -> str:
        if not isinstance(schema, dict):
            return "Any"
        schema, file = self._resolve(schema, file)
        if not (title := schema.get("title")):
            return self._inline(schema, file) or "Any"
        if title not in self.declarations:
            self.declarations[title] = ""  # A type may hold itself.
            self.declarations[title] = self._declare(title, schema, file)
        return str(title)


def python(schemas: dict[str, Schema]) -> str:
    types = PythonTypes(schemas)
    types.annotation({"$ref": "plan.schema.json"}, "")
    head = (
        f'"""The types of a plan.\n\n{BANNER}\n"""\n\n# fmt: off\n# ruff: noqa\n'
        "from __future__ import annotations\n\n"
        "from typing import Any, Literal, NotRequired, TypedDict"
    )
    return "\n\n".join([head, *types.declarations.values()]) + "\n"


def main(source: Path, kits: Path) -> None:
    schemas = {
        file.name: json.loads(file.read_bytes(), object_hook=without_prose)
        for file in source.glob("*.schema.json")
    }
    for file, text in {
        kits / "typescript/src/protocol.ts": typescript(schemas),
        kits / "python/src/conform_kit/plans.py": python(schemas),
    }.items():
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
