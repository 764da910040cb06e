"""Joins sources for clang-tidy, which spends most of its time on the headers that they share.

lint_groups.py BUILD OUT FILE... writes the joined files and their compile_commands.json into OUT,
and prints the files to check, largest first. Sources that the build leaves out are skipped.
"""

import json
import re
import sys
from collections import defaultdict
from pathlib import Path

MOST_IN_A_GROUP = 16
# Clang cannot read GCC's precompiled headers or its warning names.
GCC_ONLY = re.compile(r" -Winvalid-pch -include \S*cmake_pch.hxx| -Wno-(restrict|maybe-unin\w+)")


def main(build: Path, out: Path, wanted: set[Path]) -> None:
    by_flags: dict[str, list[Path]] = defaultdict(list)
    for entry in json.loads((build / "compile_commands.json").read_text()):
        source = Path(entry["file"]).resolve()
        if source in wanted:
            wanted.remove(source)
            flags = GCC_ONLY.sub("", entry["command"].split(" -o ")[0])
            # Highway includes such a file again for each instruction set, so it stays alone.
            alone = "HWY_TARGET_INCLUDE" in source.read_text()
            by_flags[f"{flags} -DALONE_{source.stem}" if alone else flags].append(source)

    groups = [
        (flags, sources[start : start + MOST_IN_A_GROUP])
        for flags, sources in by_flags.items()
        for start in range(0, len(sources), MOST_IN_A_GROUP)
    ]
    commands = []
    for number, (flags, sources) in enumerate(sorted(groups, key=lambda group: -len(group[1]))):
        joined = out / f"group{number}.cpp"
        joined.write_text("".join(f'#include "{source}" // NOLINT\n' for source in sources))
        # CI builds with -Werror, which makes Clang's own warnings findings; here they must be too.
        command = f'{flags} -Werror -c "{joined}"'
        commands.append({"directory": str(build), "file": str(joined), "command": command})
        print(joined)
    (out / "compile_commands.json").write_text(json.dumps(commands))


if __name__ == "__main__":
    build, out, *files = (Path(argument).resolve() for argument in sys.argv[1:])
    main(build, out, set(files))
