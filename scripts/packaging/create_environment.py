"""Installs conda-forge packages in a folder, on a machine that has no conda tool.

usage: create_environment.py PREFIX PACKAGE...
"""

import asyncio
import sys

import rattler


async def create(prefix: str, packages: list[str]) -> None:
    records = await rattler.solve(
        ["conda-forge"], packages, virtual_packages=rattler.VirtualPackage.detect()
    )
    await rattler.install(records, prefix, execute_link_scripts=True, show_progress=False)


if __name__ == "__main__":
    asyncio.run(create(sys.argv[1], sys.argv[2:]))
