"""The build backend that lets pip install a checkout or a git URL. It runs scripts/package."""

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

# pip sets these to hide installed packages from a build, but the toolchain may need pip itself.
ISOLATION = ("PYTHONPATH", "PYTHONNOUSERSITE")


def build_wheel(
    wheel_directory: str, config_settings: object = None, metadata_directory: object = None
) -> str:
    environment = {name: text for name, text in os.environ.items() if name not in ISOLATION}
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["scripts/package", folder], env=environment, check=True)
        [wheel] = Path(folder).glob("*.whl")
        shutil.move(wheel, Path(wheel_directory) / wheel.name)
        return wheel.name
