"""A secret is found however it is encoded, and nothing that conform writes repeats one."""

import base64
import html
import itertools
import json
import re
from html.entities import codepoint2name
from urllib.parse import quote

import pytest
from conftest import Conform
from otlp_traces import json_line, span
from scripted_cases import adapter, case, fixture

SECRET = "hunter2>>>???/é+&'€\U0001f511~z"
KEY = "made-up-0123456789"
REPORTS = [word for kind in ("junit", "json", "markdown", "html") for word in (f"--{kind}", kind)]


def encodings(text: str) -> dict[str, str]:
    forms = {
        "lower percent": re.sub("%..", lambda code: code[0].lower(), quote(text, safe="")),
        "double percent": quote(quote(text)),
        "html": html.escape(text),
        "named": "".join(
            f"&{codepoint2name[ord(c)]};" if ord(c) in codepoint2name else c for c in text
        ),
        "decimal": "".join(f"&#{ord(letter)};" for letter in text),
        "hexadecimal": "".join(f"&#x{ord(letter):X};" for letter in text),
        "hex digits": text.encode().hex().upper(),
        "bytes": repr(text.encode()),
        "token": base64.urlsafe_b64encode(json.dumps([text], ensure_ascii=False).encode()).decode(),
    }
    for offset in range(3):
        padded = ("u" * (45 + offset) + text + "after").encode()
        forms[f"base64 {offset}"] = base64.b64encode(padded).decode()
        forms[f"url base64 {offset}"] = base64.urlsafe_b64encode(padded).decode().rstrip("=")
        forms[f"mime {offset}"] = base64.encodebytes(padded).decode()
        forms[f"base64 in a URL {offset}"] = quote(base64.b64encode(padded), safe="")
    return forms


def check(conform: Conform, entries: str, value: str, **env: str) -> tuple[int, str]:
    conform.write("t.json", json_line([span(1, None, "a", values={"k": value})]))
    conform.write("e.yaml", f"expected:\n  never_exported: {entries}\n")
    done = conform("check", "t.json", "--expect", "e.yaml", env=env)
    return done.returncode, done.stdout + done.stderr


def all_written(conform: Conform, *outputs: str) -> str:
    files = [conform.folder / kind for kind in REPORTS[1::2]]
    files += conform.folder.glob("evidence/*/*")
    return "".join([*outputs, *(file.read_text() for file in files)])


@pytest.mark.parametrize("form", encodings(SECRET))
def test_an_encoded_secret_is_found_and_a_near_one_is_not(conform: Conform, form: str) -> None:
    code, output = check(conform, "[{env: VAULT}]", encodings(SECRET)[form], VAULT=SECRET + "\n")
    assert (code, "entry 1 in attributes/k of a" in output) == (1, True)
    near = encodings(SECRET[:-1] + "y")[form]
    assert check(conform, "[{env: VAULT}]", near, VAULT=SECRET)[0] == 0


LAYERS = [
    lambda text: base64.encodebytes(text.encode()).decode(),
    lambda text: base64.urlsafe_b64encode(text.encode()).decode().rstrip("="),
    lambda text: text.encode().hex(),
    lambda text: quote(text, safe=""),
    lambda text: repr(text.encode()),
    json.dumps,
    html.escape,
]


def layered(text: str, layers: tuple) -> str:
    for layer in layers:
        text = layer(f"a/key-{text}/end")
    return text


@pytest.mark.parametrize("inner", range(len(LAYERS)))
@pytest.mark.parametrize("depth", [1, 2])
def test_a_secret_in_layers_of_encoding_is_found_and_hidden(conform, inner, depth):
    stacks = [(LAYERS[inner], *outer) for outer in itertools.product(LAYERS, repeat=depth)]
    conform.write("e.yaml", "expected:\n  never_exported: [{env: VAULT}]\n")
    for text in (SECRET, SECRET[:-1] + "y"):
        values = [{"k": layered(text, stack)} for stack in stacks]
        spans = [span(n + 1, None, f"s{n}", values=value) for n, value in enumerate(values)]
        conform.write("t.json", json_line(spans))
        line = ["check", "t.json", "--rules", "none", "--expect", "e.yaml", "--payloads", *REPORTS]
        done = conform(*line, env={"VAULT": SECRET})
        if text != SECRET:
            assert done.returncode == 0, done.stdout
            continue
        named = set(re.findall(r"attributes/k of (s\d+)", done.stdout))
        more = re.search(r"in (\d+) more places", done.stdout)
        assert len(named) + int(more[1] if more else 0) == len(stacks)
        written = all_written(conform, done.stdout)
        assert not any(value["k"][:60] in written for value in values)


@pytest.mark.parametrize(
    ("entries", "complaint"),
    [
        ("[{env: UNSET_KEY}]", "UNSET_KEY is unset or empty"),
        ("[{env: EMPTY_KEY}]", "EMPTY_KEY is unset or empty"),
        ("[{env: hunter2}]", "is unset or empty"),
        ("['Bearer ${API_KEY}']", "`{env: NAME}`"),
        ("[$API_KEY]", "`{env: NAME}`"),
        ("hunter2", "must be a list"),
        ("{hunter2: a}", "must be a list"),
        ("[{hunter2: a}]", "must be a list"),
        ("[[hunter2]]", "must be a list"),
        ("[27182818]", "must be a list"),
        ("[*hunter2]", "e.yaml:2"),
        ("[!hunter2 a]", "e.yaml:2"),
    ],
)
def test_a_faulty_entry_is_refused_and_not_quoted(
    conform: Conform, entries: str, complaint: str
) -> None:
    code, output = check(conform, entries, "nothing", EMPTY_KEY="")
    assert (code, complaint in output) == (1, True), output
    assert not re.search("hunter2|27182818", output)


def test_the_made_up_key_that_a_command_gets_is_looked_for(conform: Conform) -> None:
    name = "OPENAI_API_KEY"
    given = conform("check", "--", "printenv", name, env={name: KEY}).stdout.splitlines()[0]
    assert given != KEY
    for value, code in ((given, 1), (KEY, 1), ("conform", 0)):
        assert check(conform, f"[{{env: {name}}}]", value, OPENAI_API_KEY=KEY)[0] == code


def test_run_looks_for_a_variable_and_does_not_repeat_it(conform: Conform) -> None:
    expected = {"never_exported": [{"env": "VAULT"}], "span_tree": [{"name": "other"}]}
    conform.write("s/f.yaml", fixture({"a": case("export", text=KEY, expected=expected)}))
    done = conform("run", "s", *adapter(), *REPORTS, env={"VAULT": KEY})
    assert (done.returncode, "entry 1 in name" in done.stdout) == (1, True)
    assert KEY not in all_written(conform, done.stdout)
    assert "VAULT is unset" in conform("lint", "s").stdout


@pytest.mark.parametrize(
    "command",
    [
        ["env", f"MY_KEY={KEY}", "false"],
        ["false", f"--api-key={KEY}"],
        ["false", "--token", KEY],
        ["sh", "-c", f"PASSWORD='{KEY}' false"],
    ],
)
def test_a_key_in_a_checked_command_reaches_no_report(conform: Conform, command: list[str]) -> None:
    done = conform("check", *REPORTS, "--", *command)
    assert (done.returncode, "[hidden]" in done.stdout) == (1, True)
    assert KEY not in all_written(conform, done.stdout, done.stderr)


def test_a_key_in_the_adapters_command_reaches_no_report_or_evidence(conform: Conform) -> None:
    conform.write("s/f.yaml", fixture({"a": case("crash"), "b": case(value=2)}))
    repeating = f"""echo "$MY_KEY" >&2; {adapter()[1]} | sed -u "s/behave/$MY_KEY/" """
    command = ["--adapter", f"export MY_KEY={KEY}; {repeating}"]
    done = conform("run", "s", *command, *REPORTS, "--evidence", "evidence")
    assert 'observed: "[hidden]"' in done.stdout
    assert KEY not in all_written(conform, done.stdout, done.stderr)


@pytest.mark.parametrize(
    "command",
    [
        ["explore", "--adapter", f"MY_KEY={KEY} printenv MY_KEY"],
        ["adapter", "check", "--", "env", f"MY_KEY={KEY}", "false"],
        ["check", "--", f"MY_KEY={KEY}", "app"],
        ["check", f"--api-key={KEY}"],
    ],
)
def test_a_key_reaches_no_error_message(conform: Conform, command: list[str]) -> None:
    done = conform(*command)
    assert (done.returncode, KEY in done.stdout + done.stderr) == (2, False)


@pytest.mark.parametrize("given", [f"VAULT={KEY}", f"env VAULT='{KEY}'", 'VAULT="$OTHER"'])
def test_a_secret_given_in_the_adapters_command_is_looked_for(conform: Conform, given: str) -> None:
    expected = {"never_exported": [{"env": "VAULT"}]}
    conform.write("s/f.yaml", fixture({"a": case("export", text=KEY, expected=expected)}))
    command = ["--adapter", f"{given} {adapter()[1]}"]
    done = conform("run", "s", *command, *REPORTS, env={"VAULT": "another value", "OTHER": KEY})
    assert (done.returncode, "entry 1 in name" in done.stdout) == (1, True)
    assert KEY not in all_written(conform, done.stdout)


@pytest.mark.parametrize("own_value", ["", "another value"])
def test_no_shard_shows_a_secret_in_the_adapters_command(conform: Conform, own_value: str) -> None:
    expected = {"never_exported": [{"env": "VAULT"}]}
    cases = {"a": case("export", text="x", expected=expected)}
    conform.write("s/f.yaml", fixture(cases | {name: case(value=2) for name in "bcdefg"}))
    command = ["run", "s", "--adapter", f"VAULT={KEY} {adapter()[1]}"]
    for shard in "12":
        done = conform(*command, "--shard", f"{shard}/2", "--json", shard, env={"VAULT": own_value})
        assert KEY not in done.stdout + (conform.folder / shard).read_text()
    assert conform("report", "1", "2").returncode == 1


@pytest.mark.parametrize(
    "expected", [{"never_exported": [KEY]}, {"log_records_absent": [{"event_name": "late"}]}]
)
def test_a_log_record_that_is_flushed_at_exit_is_judged(conform: Conform, expected: object) -> None:
    cases = {"a": case("log_at_exit", text=KEY, expected=expected), "b": case()}
    conform.write("s/f.yaml", fixture(cases))
    logging = adapter("--features", "graph,otel,otel.logs")
    assert conform.verdicts("run", "s", *logging) == {"a": "fail", "b": "pass"}


CREDENTIAL = "a8Zk3Qw9Lm2Xp7Rt5Vb1Nc4Y"


@pytest.mark.parametrize(
    "values",
    [
        {"app.api_key": CREDENTIAL},
        {"http.request.header.authorization": [f"Basic {CREDENTIAL}"]},
        {"app.url": f"/?api_key={CREDENTIAL}", "app.repeated": CREDENTIAL},
    ],
)
def test_a_credential_that_the_rule_finds_is_quoted_nowhere(
    conform: Conform, values: dict[str, object]
) -> None:
    conform.write("t.json", json_line([span(1, None, "a", values=values)]))
    tree = [{"name": "a", "attributes": dict.fromkeys(values, "other")}]
    conform.write("e.yaml", json.dumps({"expected": {"span_tree": tree}}))
    assert CREDENTIAL not in conform("check", "t.json", "--expect", "e.yaml").stdout
    done = conform("check", "t.json", "--expect", "e.yaml", *REPORTS)
    shown = conform("show", "t.json", "--payloads").stdout
    assert (done.returncode, "[hidden]" in done.stdout) == (1, True)
    assert CREDENTIAL not in all_written(conform, done.stdout, shown)
