"""The tarball and the wheel of scripts/package, installed outside the checkout."""

import os
import re
import subprocess
import sys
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
def tarball(tmp_path_factory: pytest.TempPathFactory) -> Path:
    folder = tmp_path_factory.mktemp("package")
    return Path(output_of(REPOSITORY / "scripts/package", folder, REPOSITORY / "build").strip())


@pytest.fixture(scope="module")
def unpacked(tarball: Path) -> Path:
    folder = tarball.parent
    with tarfile.open(tarball) as archive:
        archive.extractall(folder / "unpacked", filter="data")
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


def test_the_wheel_is_small_and_pip_installs_a_working_gate(tarball: Path, tmp_path: Path) -> None:
    [wheel] = tarball.parent.glob("*.whl")
    assert wheel.stat().st_size <= 20 << 20
    output_of(sys.executable, "-m", "venv", "--without-pip", tmp_path / "venv")
    pip = [TOOLCHAIN.parent / "python/bin/python", "-m", "pip", "--python", tmp_path / "venv"]
    output_of(*pip, "install", "--no-index", wheel)
    fixtures = "venv/share/conform/fixtures/observability"
    report = output_of("venv/bin/conform", "run", fixtures, cwd=tmp_path, env={})
    assert re.search(r"\b[1-9]\d+ pass", report)


def test_no_file_needs_a_newer_glibc_than_the_wheel_says(unpacked: Path) -> None:
    files = [*unpacked.glob("bin/*"), *unpacked.glob("lib/conform/*")]
    needs = output_of(TOOLCHAIN / "bin/x86_64-conda-linux-gnu-objdump", "--private-headers", *files)
    assert max(map(int, re.findall(r"\bGLIBC_2\.(\d+)", needs))) <= 28


def test_only_the_reference_engine_loads_the_opentelemetry_sdk(unpacked: Path) -> None:
    def loads_it(program: str) -> bool:
        listing = output_of(unpacked / "bin" / program, env={"LD_TRACE_LOADED_OBJECTS": "1"})
        return bool(re.search("libopentelemetry|libprotobuf", listing))

    assert loads_it("conform-reference")
    assert not loads_it("conform")


@pytest.mark.parametrize("program", ["conform", "conform-reference"])
def test_every_library_but_glibc_is_the_tarballs_own_whatever_the_search_path(
    unpacked: Path, program: str
) -> None:
    listing = output_of(
        unpacked / "bin" / program,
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
