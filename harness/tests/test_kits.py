"""What the Python and TypeScript kits have in common, and their packages."""

import json
import os
import random
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY

KITS = REPOSITORY / "adapter/kits"
PROGRAMS = Path(__file__).parent / "programs"
NODE = ("node", "--experimental-strip-types")
COMMANDS = {
    "python": ("env", f"PYTHONPATH={KITS}/python/src", sys.executable, PROGRAMS / "kit_adapter.py"),
    "typescript": (*NODE, PROGRAMS / "kit_adapter.ts"),
}
each_kit = pytest.mark.parametrize("command", COMMANDS.values(), ids=COMMANDS)


def succeed(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def ask(command, *steps):
    """The reply to a plan whose one node has those steps."""
    graph = {
        "fields": {"n": {"type": "int", "default": 0}},
        "entry": "only",
        "nodes": [{"name": "only", "steps": steps}],
        "edges": [{"from": "only", "to": None}],
    }
    action = {"do": "invoke", "graph": "@root", "state": {"n": 41}}
    plan = {"features": ["graph"], "graphs": {"@root": graph}, "actions": [action]}
    return json.loads(succeed(*command, input=json.dumps({"id": 1, "plan": plan}) + "\n"))


def expression(choose, kind, depth=3):
    """A random expression whose value is a number, a list or anything."""
    number, items, anything = (
        lambda kind=kind: expression(choose, kind, depth - 1) for kind in ("number", "list", "any")
    )
    leaves = {
        "number": [0, 1, 7, ["get", ["state"], "n"], ["calls"], ["run"]],
        "list": [["quote", []], ["quote", [1, "é", None]], ["quote", [[2], {"k": 0}]]],
        "any": [None, True, False, "", "k", {}, ["update"], ["var", "toString"], ["state"]],
    }
    operations = {
        "number": [
            lambda: [choose(["+", "*"]), number(), number()],
            lambda: ["//", number(), 2],
            lambda: ["len", items()],
        ],
        "list": [lambda: ["+", items(), items()], lambda: ["if", anything(), items(), items()]],
        "any": [
            number,
            items,
            lambda: {"k": anything()},
            lambda: ["get", anything(), choose([0, -1, 9, "k", "length"])],
            lambda: ["==", anything(), anything()],
            lambda: ["<", number(), number()],
            lambda: ["in", anything(), items()],
            lambda: ["text", anything(), anything()],
        ],
    }
    return choose(operations[kind])() if depth and choose([0, 1, 1]) else choose(leaves[kind])


@each_kit
def test_a_kit_evaluates_expressions_as_the_reference_engine_does(conform, command):
    choose = random.Random(1).choice
    steps = [{"do": "probe", "name": "p", "value": expression(choose, "any")} for _ in range(1500)]
    reference = [conform.binary.with_name("conform-reference")]
    ours, theirs = (ask(each, *steps)["results"][0]["probes"] for each in (command, reference))
    assert len(ours) == len(steps)
    for step, one, other in zip(steps, ours, theirs, strict=True):
        assert json.dumps(one, sort_keys=True) == json.dumps(other, sort_keys=True), step


@each_kit
def test_a_planned_error_keeps_its_type_category_and_cause(command):
    error = {"message": "outer", "type": "Odd", "category": "c", "cause": {"message": "inner"}}
    (result,) = ask(command, {"do": "raise", "error": error})["results"]
    assert "kit_adapter" in result["error"]["stack"]
    raised = result["error"]["cause"]
    assert (raised["type"], raised["category"], raised["cause"]["message"]) == ("Odd", "c", "inner")


@each_kit
def test_a_mistake_in_a_step_is_an_error_even_if_the_engine_wraps_it(command):
    assert (
        "TypeError" in ask(command, {"do": "probe", "name": "p", "value": ["len", None]})["error"]
    )


@each_kit
@pytest.mark.parametrize(
    ("step", "feature"),
    [({"do": "juggle"}, "step juggle"), ({"do": "yield", "when": ["odd"]}, "operator odd")],
)
def test_what_a_kit_lacks_is_unsupported_even_if_the_engine_wraps_it(command, step, feature):
    assert ask(command, step)["unsupported"] == feature


@pytest.fixture(scope="module")
def generated(tmp_path_factory):
    """Fresh types. Making them installs the TypeScript kit's tools too."""
    folder = tmp_path_factory.mktemp("generated")
    succeed(REPOSITORY / "scripts/generate-types", folder)
    return folder


@pytest.mark.adapters
@pytest.mark.parametrize("file", ["typescript/src/protocol.ts", "python/src/conform_kit/plans.py"])
def test_the_types_are_those_of_the_schemas(generated, file):
    is_current = (KITS / file).read_text() == (generated / file).read_text()
    assert is_current, "run scripts/generate-types"


@pytest.mark.adapters
def test_the_python_kit_installs_from_its_wheel(tmp_path):
    pip = (Path(sys.base_prefix) / "bin/python3", "-m", "pip")
    source, python = shutil.copytree(KITS / "python", tmp_path / "kit"), tmp_path / "own/bin/python"
    succeed(*pip, "wheel", "--wheel-dir", tmp_path, source)
    shutil.rmtree(source)
    succeed(sys.executable, "-m", "venv", "--without-pip", tmp_path / "own")
    succeed(*pip, "--python", python, "install", "--no-index", *tmp_path.glob("*.whl"))
    reply = ask((python, PROGRAMS / "kit_adapter.py"), {"do": "update", "fields": {"n": 1}})
    assert reply["results"][0]["state"] == {"n": 1}
    assert list(tmp_path.glob("own/lib/*/site-packages/conform_kit/py.typed"))


@pytest.mark.adapters
@pytest.mark.usefixtures("generated")
def test_the_example_runs_and_type_checks_on_the_packed_typescript_kit(conform, tmp_path):
    tools = Path(os.environ.get("CONFORM_TOOLCHAIN", REPOSITORY / ".toolchain"), "kit/node_modules")
    unbuilt = shutil.ignore_patterns("node_modules", "dist", "*.tgz", "cpp")
    source = shutil.copytree(KITS / "typescript", tmp_path / "kit", ignore=unbuilt)
    (source / "node_modules").symlink_to(tools)
    succeed("npm", "pack", "--pack-destination", tmp_path, cwd=source)
    shutil.rmtree(source)
    project = shutil.copytree(REPOSITORY / "adapter/example", tmp_path / "own", ignore=unbuilt)
    script = project / "adapter.ts"
    script.write_text(script.read_text().replace("../kits/typescript/src/index.ts", "conform-kit"))
    succeed("npm", "install", "--offline", "--no-audit", *tmp_path.glob("*.tgz"), cwd=project)
    options = "--noEmit --strict --module nodenext --allowImportingTsExtensions --types node"
    succeed(tools / ".bin/tsc", *options.split(), "--typeRoots", tools / "@types", script)
    done = conform("adapter", "check", shlex.join([*NODE, str(script)]))
    assert done.returncode == 0, done.stdout + done.stderr
