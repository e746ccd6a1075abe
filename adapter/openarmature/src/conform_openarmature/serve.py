"""The command line."""

from conform_kit import Json, command_line, serve, skip_certificates

from .case import Case


def _greet() -> Json:
    from .features import greeting

    return greeting()


def main() -> None:
    parser = command_line("openarmature")
    parser.add_argument(
        "--langfuse",
        choices=["sdk", "memory"],
        default="sdk",
        help="export through the real Langfuse SDK to conform's loopback server (the default), "
        "or record with the engine's in-memory client",
    )
    langfuse_sdk = parser.parse_args().langfuse == "sdk"

    def start(plan: object) -> Case:
        from .actions import ENGINE

        return Case(plan, ENGINE, langfuse_sdk=langfuse_sdk)

    skip_certificates()
    serve(_greet, start)
