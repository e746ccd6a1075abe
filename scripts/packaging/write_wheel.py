"""Writes the tree that scripts/package has laid out as a wheel, and prints the wheel's path.

usage: write_wheel.py TREE VERSION FOLDER

The programs are the wheel's scripts, so `conform` starts without Python. Their libraries and data
are installed beside them, where the tarball has them.
"""

import base64
import hashlib
import platform
import sys
import zipfile
from collections.abc import Iterator
from pathlib import Path

# environment.yml pins the sysroot of this glibc.
TAG = f"py3-none-manylinux_2_28_{platform.machine()}"
PLACES = {"bin": "scripts", "lib": "data/lib", "share/conform": "data/share/conform"}
METADATA = """Metadata-Version: 2.1
Name: conform
Version: {version}
Summary: A conformance gate for LLM workflow engines and their traces
License: Apache-2.0
"""
WHEEL = f"Wheel-Version: 1.0\nGenerator: conform\nRoot-Is-Purelib: false\nTag: {TAG}\n"


def members(tree: Path, version: str) -> Iterator[tuple[str, bytes]]:
    for folder, place in PLACES.items():
        for file in sorted((tree / folder).rglob("*")):
            if file.is_file():
                name = f"conform-{version}.data/{place}/{file.relative_to(tree / folder)}"
                yield name, file.read_bytes()
    yield f"conform-{version}.dist-info/METADATA", METADATA.format(version=version).encode()
    yield f"conform-{version}.dist-info/WHEEL", WHEEL.encode()


def add(wheel: zipfile.ZipFile, name: str, content: bytes) -> str:
    """Adds a file, and returns its line of the wheel's RECORD."""
    entry = zipfile.ZipInfo(name)
    entry.external_attr = (0o100755 if ".data/scripts/" in name else 0o100644) << 16
    wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f'"{name}",sha256={digest},{len(content)}\n'


def write_wheel(tree: Path, version: str, folder: Path) -> Path:
    path = folder / f"conform-{version}-{TAG}.whl"
    record = f"conform-{version}.dist-info/RECORD"
    with zipfile.ZipFile(path, "w") as wheel:
        lines = [add(wheel, name, content) for name, content in members(tree, version)]
        add(wheel, record, "".join([*lines, f"{record},,\n"]).encode())
    return path


if __name__ == "__main__":
    print(write_wheel(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3])))
