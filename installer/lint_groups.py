"""Joins sources for clang-tidy, which spends most of its time on the headers that they share.

lint_groups.py BUILD OUT FILE... writes the joined files and their compile_commands.json into OUT,
and prints the files to check, largest first. Sources that the build leaves out are skipped.
"""

import json
import re
import shlex
import sys
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
# Clang cannot read GCC's precompiled headers or its warning names.
GCC_ONLY = re.compile(r" -Winvalid-pch -include \S*cmake_pch.hxx| -Wno-(restrict|maybe-unin\w+)")


def sources_in(compiled: Path) -> list[Path]:
    """The file itself, or those that CMake has joined in it."""
    if compiled.parent.name != "Unity":
        return [compiled.resolve()]
    return [Path(name).resolve() for name in re.findall(r'#include "(.+)"', compiled.read_text())]


def group_of(source: Path, flags: list[str]) -> str:
    """A layer's libraries are one group. Programs join only what has the same flags."""
    # Highway includes such a file again for each instruction set, so it stays alone.
    if "HWY_TARGET_INCLUDE" in source.read_text():
        return str(source)
    layer = source.relative_to(ROOT).parts[0]
    return shlex.join(flags) if layer == "tests" or source.name == "main.cpp" else layer


def main(build: Path, out: Path, wanted: set[Path]) -> None:
    sources: dict[str, list[Path]] = defaultdict(list)
    words: dict[str, dict[str, None]] = defaultdict(dict)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        command = GCC_ONLY.sub("", entry["command"].split(" -o ")[0])
        flags = shlex.split(command.replace("-isystem ", "-isystem"))
        for source in filter(wanted.__contains__, sources_in(Path(entry["file"]))):
            wanted.remove(source)
            group = group_of(source, flags)
            sources[group].append(source)
            words[group] |= dict.fromkeys(flags)

    commands = []
    for number, group in enumerate(sorted(sources, key=lambda name: -len(sources[name]))):
        joined = out / f"group{number}.cpp"
        joined.write_text("".join(f'#include "{source}" // NOLINT\n' for source in sources[group]))
        # CI builds with -Werror, which makes Clang's own warnings findings; here they must be too.
        arguments = [*words[group], "-Werror", "-c", str(joined)]
        commands.append({"directory": str(build), "file": str(joined), "arguments": arguments})
        print(joined)
    (out / "compile_commands.json").write_text(json.dumps(commands))


if __name__ == "__main__":
    build, out, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    main(build, out, set(files))
