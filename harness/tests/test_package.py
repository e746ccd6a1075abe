"""The tarball of scripts/package, unpacked outside the checkout, and the CMake package in it."""

import os
import re
import subprocess
import tarfile
from pathlib import Path

import pytest
from conftest import REPOSITORY, Conform

pytestmark = pytest.mark.optimised

TOOLCHAIN = Path(os.environ.get("CONFORM_TOOLCHAIN", REPOSITORY / ".toolchain")) / "build"
GLIBC = re.compile(r"lib(c|m|dl|rt|pthread)\.so\.\d")

ONE_NODE = """
state: {fields: {bird: {type: string, default: ""}}}
entry: look
nodes: {look: {update: {bird: wren}}}
edges: [{from: look, to: END}]
expected: {final_state: {bird: BIRD}}
"""


def output_of(*command: object, **options) -> str:
    done = subprocess.run(
        list(map(str, command)), capture_output=True, text=True, check=False, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def unpacked(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("package")
    path = output_of(REPOSITORY / "scripts/package", folder, REPOSITORY / "build").strip()
    with tarfile.open(path) as tarball:
        tarball.extractall(folder / "unpacked", filter="data")
    [tree] = (folder / "unpacked").iterdir()
    return tree.rename(folder / "moved elsewhere")


def test_the_binary_passes_its_fixtures_through_a_link_and_without_an_environment(
    unpacked: Path, tmp_path: Path
) -> None:
    (tmp_path / "conform").symlink_to(unpacked / "bin/conform")
    report = output_of(
        "./conform", "run", unpacked / "share/conform/fixtures", cwd=tmp_path, env={}
    )
    assert re.search(r"\b[1-9]\d+ pass", report)


def test_every_library_but_glibc_is_the_tarballs_own_whatever_the_search_path(
    unpacked: Path,
) -> None:
    listing = output_of(
        unpacked / "bin/conform",
        env={"LD_TRACE_LOADED_OBJECTS": "1", "LD_LIBRARY_PATH": str(TOOLCHAIN / "lib")},
    )
    loaded = re.findall(r"(\S+) => (.*) \(0x", listing)
    foreign = [name for name, path in loaded if not Path(path).resolve().is_relative_to(unpacked)]
    assert "not found" not in listing
    assert foreign
    assert all(map(GLIBC.fullmatch, foreign)), foreign


def test_the_licence_of_each_library_is_included(unpacked: Path) -> None:
    licences = unpacked / "share/conform/licences"
    packages = {line.split()[0] for line in (licences / "PACKAGES.txt").read_text().splitlines()}
    assert packages >= {"jq", "libabseil", "libprotobuf", "nlohmann_json", "yaml-cpp"}
    assert all(any((licences / package).iterdir()) for package in packages)
    assert "Apache License" in (unpacked / "share/conform/LICENSE").read_text()


def test_the_example_in_cpp_builds_against_the_exported_interface_and_is_judged(
    unpacked: Path, tmp_path: Path
) -> None:
    cmake = TOOLCHAIN / "bin/cmake"
    output_of(
        cmake,
        *("-S", unpacked / "share/conform/adapter/example/cpp", "-B", tmp_path, "-G", "Ninja"),
        f"-DCMAKE_PREFIX_PATH={unpacked};{TOOLCHAIN}",
        f"-DCMAKE_MAKE_PROGRAM={TOOLCHAIN}/bin/ninja",
        f"-DCMAKE_CXX_COMPILER={TOOLCHAIN}/bin/x86_64-conda-linux-gnu-g++",
        "-DCMAKE_UNITY_BUILD=ON",
    )
    output_of(cmake, "--build", tmp_path)
    conform = Conform(unpacked / "bin/conform", tmp_path)
    checked = conform("adapter", "check", "./example_adapter")
    assert "The adapter speaks the protocol." in checked.stdout
    birds = {"right": "wren", "wrong": "heron"}
    files = [conform.write(f"{name}.yaml", ONE_NODE.replace("BIRD", birds[name])) for name in birds]
    verdicts = conform.verdicts("run", *files, "--adapter", "./example_adapter")
    assert verdicts == {"right": "pass", "wrong": "fail"}
