"""What a command or an adapter can reach. Every name here is under `.invalid`, which `conform`
either refuses or hands to a proxy of the test's own, so none is ever looked up."""

import base64
import json
import threading
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from conftest import Conform
from scripted_cases import adapter, case, fixture
from test_check_commands import environment_of, program

KEYS = """OPENAI_API_KEY OPENAI_ADMIN_KEY AZURE_OPENAI_API_KEY AZURE_OPENAI_AD_TOKEN
ANTHROPIC_API_KEY ANTHROPIC_AUTH_TOKEN GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_APPLICATION_CREDENTIALS
AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY AWS_SESSION_TOKEN AWS_BEARER_TOKEN_BEDROCK MISTRAL_API_KEY
CO_API_KEY HF_TOKEN REPLICATE_API_TOKEN"""
MODEL_KEYS = dict.fromkeys(KEYS.split(), "FAKE")
TRACING = """LANGSMITH_API_KEY LANGCHAIN_API_KEY LOGFIRE_TOKEN TRACELOOP_API_KEY PHOENIX_API_KEY
LANGFUSE_SECRET_KEY BRAINTRUST_API_KEY OTEL_EXPORTER_OTLP_HEADERS"""
TRACING_KEYS = dict.fromkeys(TRACING.split(), "FAKE")

CLIENT = """
import http.client
export()

def through_proxy(url):
    connection = http.client.HTTPConnection(os.environ["HTTP_PROXY"].removeprefix("http://"))
    connection.request("POST", url, b"sent")
    answer = connection.getresponse()
    print(answer.status, answer.read().decode())

def through_tunnel(host):
    connection = http.client.HTTPConnection(os.environ["https_proxy"].removeprefix("http://"))
    connection.set_tunnel(host)
    connection.request("POST", "/inside", b"sent")
    print(connection.getresponse().read().decode())
"""


class Echo(BaseHTTPRequestHandler):
    """A server, and a proxy whose tunnels lead back to itself."""

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers["content-length"])).decode()
        self.send_response(200)
        self.end_headers()
        self.wfile.write(f"{self.path} {body} {self.headers['proxy-authorization']}".encode())

    def do_CONNECT(self) -> None:
        self.send_response(200)
        self.end_headers()
        self.close_connection = False


@pytest.fixture(scope="module")
def echo() -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), Echo) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def proxied_by(address: str) -> dict[str, str]:
    names = {"http_proxy": f"http://{address}", "https_proxy": f"http://{address}"}
    return names | {"no_proxy": "", "NO_PROXY": ""}


def test_a_command_gets_no_vendors_key(conform: Conform) -> None:
    seen = environment_of(conform, MODEL_KEYS | TRACING_KEYS | {"SHOP_API_KEY": "own"})
    assert [name for name, value in seen.items() if value == "FAKE"] == []
    assert seen["SHOP_API_KEY"] == "own"
    assert "GROQ_API_KEY" not in seen


def test_real_llm_keeps_the_keys_of_models_alone(conform: Conform) -> None:
    seen = environment_of(conform, MODEL_KEYS | TRACING_KEYS, "--real-llm")
    assert {name for name, value in seen.items() if value == "FAKE"} == MODEL_KEYS.keys()


def test_a_vendor_whose_host_is_allowed_keeps_its_key(conform: Conform) -> None:
    seen = environment_of(conform, MODEL_KEYS, "--allow-host", "API.mistral.ai")
    assert [name for name, value in seen.items() if value == "FAKE"] == ["MISTRAL_API_KEY"]


def test_an_adapter_gets_no_vendors_key(conform: Conform) -> None:
    file = conform.write("s/f.yaml", fixture({"a": case()}))
    inherited = MODEL_KEYS | TRACING_KEYS | {"LANGSMITH_TRACING": "FAKE", "SHOP_API_KEY": "own"}
    done = conform("run", file, "--adapter", f"env > variables; {adapter()[1]}", env=inherited)
    assert done.returncode == 0
    seen = (conform.folder / "variables").read_text().splitlines()
    assert [line for line in seen if line.endswith("=FAKE")] == []
    assert "SHOP_API_KEY=own" in seen


def test_the_inherited_proxy_is_replaced_unless_every_host_is_allowed(conform: Conform) -> None:
    inherited = {"https_proxy": "http://proxy.invalid", "no_proxy": "a.invalid"}
    seen = environment_of(conform, inherited)
    assert seen["https_proxy"] == seen["ALL_PROXY"]
    assert seen["OTEL_EXPORTER_OTLP_ENDPOINT"].startswith(seen["https_proxy"] + "/")
    assert seen["no_proxy"] == seen["NO_PROXY"] == "127.0.0.1,localhost"
    seen = environment_of(conform, inherited, "--allow-host", "*")
    assert seen["https_proxy"] == "http://proxy.invalid"
    assert seen["NO_PROXY"] == "a.invalid,127.0.0.1,localhost"


def test_a_refusal_that_is_survived_is_a_note_that_names_the_host(conform: Conform) -> None:
    hosts = ["one.invalid", "localhost.invalid", "127.0.0.1.invalid"]
    body = CLIENT + f"for host in {hosts} * 2: through_proxy(f'http://localhost@{{host}}/?key=k')"
    done = conform("check", "--json", "r.json", *program(conform, body))
    assert (done.returncode, done.stdout.count("403 conform")) == (0, 6)
    notes = json.loads((conform.folder / "r.json").read_text())["notes"]
    assert [note.split("`")[1] for note in notes[:-1]] == [f"--allow-host {h}" for h in hosts]
    recorded = conform("record", *program(conform, body))
    assert recorded.returncode == 0
    assert recorded.stderr.count("connection to one.invalid") == 3


def test_a_refusal_that_ends_the_command_is_named_with_the_failure(conform: Conform) -> None:
    body = CLIENT + "through_tunnel('two.invalid:443')"
    assert conform("check", "--junit", "r.xml", *program(conform, body)).returncode == 1
    assert "--allow-host two.invalid" in (conform.folder / "r.xml").read_text()


def test_loopback_is_let_through(conform: Conform, echo: str) -> None:
    body = CLIENT + f"through_proxy('http://{echo}/path?q'); through_tunnel('{echo}')"
    done = conform("check", *program(conform, body))
    assert done.stdout.startswith("200 /path?q sent None\n/inside sent None\n")
    assert "Refused" not in done.stdout


def test_an_allowed_host_goes_through_the_users_own_proxy(conform: Conform, echo: str) -> None:
    conform.write("conform.toml", 'allow-host = ["*.shop.invalid"]')
    body = "through_proxy('http://a.shop.invalid/x'); through_tunnel('b.shop.invalid:443')\n"
    body += "through_proxy('http://shop.invalid/x')"
    done = conform("check", *program(conform, CLIENT + body), env=proxied_by(f"me:p%40ss@{echo}"))
    assert done.stdout.splitlines()[:2] == [
        f"200 http://a.shop.invalid/x sent Basic {base64.b64encode(b'me:p@ss').decode()}",
        "/inside sent None",
    ]
    assert "Refused the command a connection to shop.invalid" in done.stdout


def test_real_llm_allows_the_host_of_a_base_url_and_no_other(conform: Conform, echo: str) -> None:
    body = CLIENT + "print(ask()); through_proxy('http://other.invalid')"
    inherited = proxied_by(echo) | {"OPENAI_BASE_URL": "http://llm.invalid/v1"}
    done = conform("check", "--real-llm", *program(conform, body), env=inherited)
    assert done.returncode == 0
    assert done.stdout.startswith("b'http://llm.invalid/v1/chat/completions {} None'\n403")


@pytest.mark.parametrize("host", ["https://a.invalid", "a.invalid:443", "a.invalid,b.invalid"])
def test_allow_host_takes_one_bare_name(conform: Conform, host: str) -> None:
    done = conform("check", "--allow-host", host, "--", "true")
    assert done.returncode == 2
    assert "with no scheme, port or path" in done.stderr


def test_a_vendors_key_in_a_dotenv_file_is_shadowed(conform: Conform) -> None:
    conform.write(".env", 'export GROQ_API_KEY="FAKE"\r\n# XAI_API_KEY=FAKE\nSHOP_KEY=FAKE\n')
    names = ["GROQ_API_KEY", "XAI_API_KEY", "SHOP_KEY"]
    assert conform("check", "--", "printenv", *names).stdout.count("conform-made-up-") == 1
    assert "made-up" not in conform("check", "--real-llm", "--", "printenv", *names).stdout
