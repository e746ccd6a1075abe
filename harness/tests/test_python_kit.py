"""The Python kit's stacks, streams and debugger, under a very small engine."""

import json
import os
import pty
import select
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from conftest import REPOSITORY

KIT = REPOSITORY / "adapter/kits/python"
ADAPTER = (sys.executable, str(Path(__file__).parent / "programs/kit_adapter.py"))
ONE_NODE = """
state: {fields: {n: {type: int, default: 0}}}
entry: only
nodes: {only: {update: {n: 2}}}
edges: [{from: only, to: END}]
initial_state: {n: 41}
expected: {final_state: {n: 2}}
"""


def request():
    graph = {"nodes": [{"name": "only", "steps": []}]}
    action = {"do": "invoke", "graph": "@root", "state": {"n": 41}}
    return json.dumps({"id": 1, "plan": {"graphs": {"@root": graph}, "actions": [action]}}) + "\n"


def environment(engine):
    return os.environ | {"PYTHONPATH": str(KIT / "src"), "ENGINE": engine, "TERM": "dumb"}


def replies(requests, engine=""):
    """The replies of an adapter that has no terminal."""
    options = {"input": requests, "text": True, "env": environment(engine), "timeout": 60}
    output = subprocess.check_output(ADAPTER, start_new_session=True, **options)
    return [json.loads(line) for line in output.splitlines()]


def at_the_prompt(command, engine, *typed):
    """Runs a shell command on a terminal, types a line at each prompt, and gives the screen."""
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stdout": theirs, "stderr": theirs}
    with subprocess.Popen(
        ["setsid", "--ctty", "sh", "-c", command], env=environment(engine), **streams
    ):
        os.close(theirs)
        screen, answered = b"", 0
        try:
            while select.select([ours], [], [], 60)[0]:
                screen += os.read(ours, 4096)
                if screen.count(b"(Pdb) ") > answered:
                    os.write(ours, f"{typed[answered]}\n".encode())
                    answered += 1
        except OSError:  # The command has ended.
            pass
        finally:
            os.close(ours)
    return screen.decode()


def test_each_link_of_an_engines_error_has_its_stack():
    (reply,) = replies(request(), engine="\n\nstate.missing")
    error = reply["results"][0]["error"]
    assert 'raise RuntimeError("the node failed")' in error["stack"]
    assert error["cause"]["type"] == "AttributeError"
    assert error["cause"]["stack"].endswith('File "<string>", line 3, in <module>\n')


def test_an_engine_neither_reads_the_requests_nor_writes_among_the_replies():
    noisy = "import os, sys; print(1); os.write(1, b'2'); state['n'] = sys.stdin.read()"
    padded = request().replace("{", "{" + " " * 100_000, 1)  # More than a buffer holds.
    answers = replies(padded * 2, noisy)
    assert [each["results"][0]["state"] for each in answers] == [{"n": ""}] * 2


@pytest.mark.parametrize("stop", ["breakpoint()", "import pdb; pdb.set_trace()"])
def test_a_breakpoint_prompts_on_the_terminal_while_the_streams_are_files(tmp_path, stop):
    (tmp_path / "requests").write_text(request())
    command = f"cd {tmp_path}; {shlex.join(ADAPTER)} <requests >replies"
    screen = at_the_prompt(command, f"{stop}\npass", "p state['n'] * 1000 + 7", "continue")
    assert "41007" in screen
    assert json.loads((tmp_path / "replies").read_text())["results"][0]["outcome"] == "completed"


@pytest.mark.parametrize(("last", "verdict"), [("continue", "pass"), ("quit", "error")])
def test_a_breakpoint_prompts_during_a_run_and_quitting_is_no_failure(conform, last, verdict):
    fixture, results = conform.write("one.yaml", ONE_NODE), conform.folder / "results.json"
    line = [conform.binary, "run", fixture, "--json", results, "--adapter", shlex.join(ADAPTER)]
    screen = at_the_prompt(
        shlex.join(map(str, line)), "breakpoint()\npass", "p state['n'] * 1000 + 7", last
    )
    assert "41007" in screen
    assert [case["verdict"] for case in json.loads(results.read_text())["cases"]] == [verdict]


def test_a_breakpoint_without_a_terminal_is_an_error_even_if_the_engine_swallows_it():
    swallowing = "try:\n  breakpoint()\n  pass\nexcept BaseException:\n  pass"
    answers = replies(request() * 2, swallowing)
    assert ["had no terminal" in each["error"] for each in answers] == [True, True]
