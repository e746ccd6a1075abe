"""`conform check -- COMMAND`, with small programs that speak HTTP themselves."""

import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest
from conftest import Conform
from otlp_traces import AGENT_RUN_EXPECTED, agent_run, json_line

PRELUDE = f"""
import gzip, json, os, socket, subprocess, sys, time, urllib.error, urllib.request

def post(url, body, **headers):
    request = urllib.request.Request(url, body, {{"content-type": "application/json", **headers}})
    try:
        return urllib.request.urlopen(request).read()
    except urllib.error.HTTPError as error:
        return error.read()

SPANS = {json_line(agent_run()).encode()!r}
SESSION = os.environ["OTEL_EXPORTER_OTLP_ENDPOINT"].removesuffix("/otlp/private")
ORIGIN = SESSION.rpartition("/")[0]
ADDRESS = ("127.0.0.1", int(ORIGIN.rpartition(":")[2]))

def export(body=SPANS, **headers):
    post(os.environ["OTEL_EXPORTER_OTLP_TRACES_ENDPOINT"], body, **headers)

def ask():
    return post(os.environ["OPENAI_BASE_URL"] + "/chat/completions", b"{{}}")
"""
LINGER = "print(subprocess.Popen(['sleep', '600']).pid, file=open('pid', 'w'), flush=True)\n"


def program(conform: Conform, body: str) -> list[object]:
    return ["--", sys.executable, conform.write("program.py", PRELUDE + body)]


def has_ended(pid_file: Path) -> bool:
    """Whether the process ends, now that it may have been killed. Nobody may reap it."""
    state = Path(f"/proc/{pid_file.read_text().strip()}/stat")
    for _ in range(600):
        try:
            if state.read_text().split()[2] == "Z":
                return True
        except (FileNotFoundError, ProcessLookupError):
            return True
        time.sleep(0.05)
    return False


@pytest.mark.parametrize(
    "body",
    [
        "export()",
        "export(); export()",
        "export(gzip.compress(SPANS), **{'content-encoding': 'gzip'})",
        "export(iter([SPANS[:99], SPANS[99:]]))",
        "post(os.environ['OTEL_EXPORTER_OTLP_ENDPOINT'] + '/v1/traces', SPANS)",
    ],
    ids=["plain", "twice", "gzip", "chunked", "general endpoint"],
)
def test_what_a_command_exports_is_judged(conform: Conform, body: str) -> None:
    for tool, code in (("search", 0), ("fetch", 1)):
        expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED.replace("search", tool))
        assert conform("check", "--expect", expectation, *program(conform, body)).returncode == code


@pytest.mark.parametrize(
    ("body", "complaint"),
    [
        ("export(); sys.exit(3)", "the command exited with status 3"),
        ("export(); os.kill(os.getpid(), 9)", "the command was killed by signal 9"),
        ("pass", "no span at all"),
        ("ask(); ask()", "though the mock served 2 model calls"),
        ("export(); export(b'{\"spans\": 1}')", "evidence_incomplete"),
        ("export(); post(ORIGIN + '/v1/traces', SPANS)", "POST /v1/traces was refused"),
        ("export(); post(ORIGIN, SPANS)", "POST / was refused"),
        ("export(); post(SESSION + '/v1/logs', b'{}')", "no such endpoint"),
        ("export(); post(SESSION + '/langfuse/api/public/otel', SPANS)", "takes only spans"),
        ("export(); post(SESSION + '/next-action', b''); export()", "only for adapters"),
        ("export(); socket.create_connection(ADDRESS).send(b'\\x16\\x03')", "not plain HTTP"),
        ("export(); post(os.environ['OPENAI_BASE_URL'] + '/videos', b'')", "not know that API"),
    ],
)
def test_a_command_at_fault_fails_the_gate(conform: Conform, body: str, complaint: str) -> None:
    done = conform("check", *program(conform, body))
    assert done.returncode == 1
    assert complaint in done.stdout
    recorded = conform("record", *program(conform, body))
    assert (recorded.returncode, recorded.stdout) == (1, "")


def test_a_look_at_the_port_is_no_lost_export(conform: Conform) -> None:
    assert conform("check", *program(conform, "export(); post(ORIGIN, None)")).returncode == 0


@pytest.mark.parametrize(("limit", "code"), [("-Sn", 0), ("-n", 1)], ids=["soft", "hard"])
def test_running_out_of_descriptors_loses_nothing_or_fails(
    conform: Conform, limit: str, code: int
) -> None:
    body = """
export()
held = [socket.create_connection(ADDRESS) for _ in range(35)]
subprocess.run([sys.executable, "-c", f"""
    body += """'''import socket
held = [socket.create_connection({ADDRESS}) for _ in range(35)]
held[-1].settimeout(1)
held[-1].send(b"GET / HTTP/1.0" + bytes([13, 10, 13, 10]))
held[-1].recv(1)'''])
"""
    limited = ["sh", "-c", f'ulimit {limit} 60; exec "$@"', "sh", conform.binary]
    command = [*limited, "check", *program(conform, body)]
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert (done.returncode, "raise `ulimit -n`" in done.stdout) == (code, code == 1)


def test_as_many_log_records_as_fill_the_queue_may_hide_lost_ones(conform: Conform) -> None:
    body = """
export()
# Protobuf, in which an empty record takes two bytes.
def field(tag, content):
    size = len(content)
    return bytes([tag, size & 127 | 128, size >> 7 & 127 | 128, size >> 14]) + content
records = b"\\x12\\x00" * int(os.environ["OTEL_BLRP_MAX_QUEUE_SIZE"])
post(os.environ["OTEL_EXPORTER_OTLP_LOGS_ENDPOINT"], field(10, field(18, records)),
     **{"content-type": "application/x-protobuf"})
"""
    done = conform("check", *program(conform, body), env={"OTEL_BLRP_MAX_QUEUE_SIZE": "8"})
    assert done.returncode == 1
    assert "queue of 262144 may have dropped others" in done.stdout


def test_the_mock_answers_in_order_and_an_extra_request_fails(conform: Conform) -> None:
    mock = conform.write("mock.yaml", "mock_llm: [{body: {n: 1}}, {body: {n: 2}}]")
    done = conform(
        "check",
        "--rules=none",
        "--expect",
        mock,
        *program(conform, "export(); print(ask(), ask())"),
    )
    assert done.returncode == 0
    assert """b'{"n":1}' b'{"n":2}'""" in done.stdout
    done = conform("check", "--expect", mock, *program(conform, "export(); ask(); ask(); ask()"))
    assert done.returncode == 1
    assert "has no reply for the request POST /v1/chat/completions" in done.stdout


def test_streams_pass_through_but_a_recording_has_standard_output_to_itself(
    conform: Conform,
) -> None:
    command = program(conform, "export(); print('out', input()); print('err', file=sys.stderr)")
    done = conform("check", *command, stdin="in\n")
    assert done.stdout.startswith("out in\n")
    assert done.stderr == "err\n"
    done = conform("record", *command, stdin="in\n")
    assert done.stdout.startswith("# Made by")
    assert sorted(done.stderr.splitlines()) == ["err", "out in"]


def environment_of(conform: Conform, inherited: dict[str, str], *options: str) -> dict[str, str]:
    command = program(conform, "json.dump(dict(os.environ), open('variables', 'w'))")
    conform("check", *options, *command, env=inherited)
    return json.loads((conform.folder / "variables").read_text())


def test_no_inherited_variable_leads_elsewhere(conform: Conform) -> None:
    signals = ("", "TRACES_", "LOGS_", "METRICS_")
    settings = ("ENDPOINT", "PROTOCOL", "HEADERS", "CERTIFICATE")
    names = [f"OTEL_EXPORTER_OTLP_{kind}{setting}" for kind in signals for setting in settings]
    names += ["OTEL_TRACES_EXPORTER", "OTEL_EXPORTER_ZIPKIN_ENDPOINT", "OTEL_CONFIG_FILE"]
    names += ["OTEL_SDK_DISABLED", "OTEL_TRACES_SAMPLER", "LANGFUSE_TRACING_ENABLED"]
    names += ["LANGFUSE_HOST", "LANGFUSE_BASE_URL", "LANGFUSE_BASEURL", "LANGFUSE_SECRET_KEY"]
    names += [
        "LANGFUSE_OTEL_TRACES_EXPORT_PATH",
        "OPENAI_BASE_URL",
        "OPENAI_API_BASE",
        "OPENAI_API_KEY",
    ]
    kept = {"OTEL_SERVICE_NAME": "shop", "LANGFUSE_RELEASE": "7"}
    seen = environment_of(conform, dict.fromkeys(names, "inherited") | kept)
    assert "inherited" not in seen.values()
    assert kept.items() <= seen.items()


def test_a_provider_is_kept_if_it_is_local_or_asked_for(conform: Conform) -> None:
    for url, options in (("http://localhost:9/v1", []), ("inherited", ["--real-llm"])):
        inherited = {"OPENAI_BASE_URL": url, "OPENAI_API_KEY": "own"}
        assert inherited.items() <= environment_of(conform, inherited, *options).items()


def test_what_the_command_leaves_behind_is_ended(conform: Conform) -> None:
    done = conform("check", *program(conform, LINGER + "export()"))
    assert done.returncode == 0
    assert "left a process running" in done.stdout
    assert has_ended(conform.folder / "pid")


@pytest.mark.parametrize("detach", ["pass", "os.setsid()"])
def test_what_a_fork_exports_after_the_command_exits_is_judged(
    conform: Conform, detach: str
) -> None:
    body = f"""
import signal
signal.signal(signal.SIGTERM, signal.SIG_IGN)
parent = os.getpid()
if os.fork() == 0:
    {detach}
    while os.getppid() == parent:
        time.sleep(0.01)
    time.sleep(0.05)
    export()
"""
    assert conform("check", *program(conform, body)).returncode == 0


@pytest.mark.parametrize(
    "url",
    [
        "os.environ['OTEL_EXPORTER_OTLP_METRICS_ENDPOINT']",
        "os.environ['LANGFUSE_HOST'] + '/api/public/scores'",
        "os.environ['LANGSMITH_ENDPOINT'] + '/runs/multipart'",
    ],
)
def test_a_secret_is_found_in_what_is_not_decoded(conform: Conform, url: str) -> None:
    expectation = conform.write("run.yaml", AGENT_RUN_EXPECTED)
    for text, code in ((b"\n\xc3the vault code", 1), (b"\n\xc3the vault door", 0)):
        command = program(conform, f"export(); post({url}, {text!r})")
        done = conform("check", "--expect", expectation, *command)
        assert (done.returncode, "never_exported" in done.stdout) == (code, code == 1)


def test_a_command_that_ignores_the_time_out_is_killed(conform: Conform) -> None:
    command = ["--", "sh", "-c", "trap '' TERM; sleep 600"]
    (case,) = conform.cases("check", "--timeout", "0.3", *command).values()
    assert (case["verdict"], case["category"]) == ("error", "command_timeout")


def test_a_signal_ends_the_command_and_fails_the_gate(conform: Conform) -> None:
    body = LINGER + "export(); print('ready', flush=True); time.sleep(600)"
    with subprocess.Popen(
        [conform.binary, "check", "--junit", "junit.xml", *map(str, program(conform, body))],
        cwd=conform.folder,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout and process.stdout.readline() == b"ready\n"
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=120)
    assert process.returncode == 1
    assert "a signal stopped the command" in (conform.folder / "junit.xml").read_text()
    assert has_ended(conform.folder / "pid")


@pytest.mark.parametrize(
    ("exporters", "inherited", "protocol"),
    [
        ("grpc", "http/protobuf", "its own"),
        ("grpc http", "grpc", "http/protobuf"),
        ("", "", "its own"),
        ("", "http/protobuf", "http/protobuf"),
    ],
)
def test_pythons_launcher_gets_a_protocol_that_it_has(
    conform: Conform, exporters: str, inherited: str, protocol: str
) -> None:
    script = '#!/bin/sh\necho "${OTEL_EXPORTER_OTLP_TRACES_PROTOCOL:-its own}"'
    conform.write("env/bin/opentelemetry-instrument", script).chmod(0o755)
    for name in exporters.split():
        conform.write(
            f"env/lib/python3/site-packages/opentelemetry/exporter/otlp/proto/{name}/x", ""
        )
    env = {"PATH": f"{conform.folder}/env/bin", "OTEL_EXPORTER_OTLP_PROTOCOL": inherited}
    assert conform("check", "--", "opentelemetry-instrument", env=env).stdout.startswith(protocol)
