"""Keeps the protocol off the standard streams, and lends a debugger the terminal."""

import bdb
import contextlib
import fcntl
import os
import signal
import sys
from collections.abc import Iterator
from typing import Any, BinaryIO, TextIO

from .protocol import AdapterFault


def claim_streams() -> tuple[BinaryIO, TextIO]:
    """The requests and the replies. Standard input is then empty, and a print goes to stderr."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    with open(os.devnull) as nothing:
        os.dup2(nothing.fileno(), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return requests, replies


@contextlib.contextmanager
def _on_terminal() -> Iterator[None]:
    """Puts the standard streams on the terminal, and this process in its foreground."""
    with open("/dev/tty", "r+b", buffering=0) as terminal, contextlib.ExitStack() as undo:
        fcntl.flock(terminal, fcntl.LOCK_EX)  # Other workers may stop at the same line.
        # conform starts an adapter as a background group, which may not read the terminal.
        if (foreground := os.tcgetpgrp(terminal.fileno())) != os.getpgrp():
            undo.callback(signal.signal, signal.SIGTTOU, signal.getsignal(signal.SIGTTOU))
            signal.signal(signal.SIGTTOU, signal.SIG_IGN)
            os.tcsetpgrp(terminal.fileno(), os.getpgrp())
            undo.callback(os.tcsetpgrp, terminal.fileno(), foreground)
            terminal.write(b"The case's --timeout still applies. With --serve there is none.\n")
        for stream in (0, 1, 2):
            undo.callback(os.close, saved := os.dup(stream))
            undo.callback(os.dup2, saved, stream)
            os.dup2(terminal.fileno(), stream)
        yield


@contextlib.contextmanager
def debugging() -> Iterator[None]:
    """Gives any debugger that starts here the terminal, and raises `AdapterFault` if it is quit.

    Quitting raises `BdbQuit` inside the engine, which may wrap it, retry it or swallow it. So this
    watches `bdb.Bdb`, on which pdb and its relatives are built, and not the error.
    """
    start, stop = bdb.Bdb.__init__, bdb.Bdb.set_quit
    seen: set[str] = set()

    def on_start(debugger: bdb.Bdb, *arguments: Any, **options: Any) -> None:
        if "start" not in seen:
            seen.add("start")
            with contextlib.suppress(OSError):  # With no terminal it reads nothing, and quits.
                lent.enter_context(_on_terminal())
        start(debugger, *arguments, **options)

    def on_quit(debugger: bdb.Bdb) -> None:
        seen.add("quit")
        stop(debugger)

    base: Any = bdb.Bdb
    with contextlib.ExitStack() as lent:
        base.__init__, base.set_quit = on_start, on_quit
        try:
            yield
        finally:
            base.__init__, base.set_quit = start, stop
            if "quit" in seen:
                raise AdapterFault("a debugger stopped this case, and was quit or had no terminal")
