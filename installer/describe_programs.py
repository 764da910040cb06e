"""Writes the man pages and the shell completions from the programs' own --help.

describe_programs.py BIN OUT fills OUT as a `share` folder.
"""

import gzip
import re
import shlex
import subprocess
import sys
from dataclasses import dataclass, field
from itertools import groupby
from pathlib import Path

CLI = "warplens-cli"
MANUAL = "The manual is installed in share/doc/warplens."
EXIT_STATUS = "Exit status: "


@dataclass
class Entry:
    names: str
    text: str

    def flags(self) -> list[str]:
        return re.findall(r"(?<![\w-])--[a-z][\w-]*", self.names)

    def section(self) -> str:
        if self.names.startswith("-"):
            return "OPTIONS"
        return "COMMANDS" if self.names.islower() else "ARGUMENTS"

    def choices(self) -> list[str]:
        """Its values, where the text lists them as "a (default), b or c"."""
        plain = re.sub(r" \(.*?\)", "", self.text)
        listed = re.search(
            r"(?:^|: )((?:[a-z][\w-]*, )*[a-z][\w-]*,? or [a-z][\w-]*)(?:$|:)", plain
        )
        return re.split(r",? or |, ", listed[1]) if listed and " " in self.names else []


@dataclass
class Help:
    summary: str = ""
    usage: str = ""
    status: str = ""
    entries: list[Entry] = field(default_factory=list)

    def flags(self) -> list[str]:
        return [flag for entry in self.entries for flag in entry.flags()]

    def choices(self) -> dict[str, str]:
        return {one.flags()[0]: " ".join(one.choices()) for one in self.entries if one.choices()}


def read_help(program: Path, *command: str) -> Help:
    text = subprocess.check_output([program, *command, "--help"], text=True)
    found = Help()
    for line in text.replace(str(program), program.name).splitlines():
        if line.startswith("   "):
            found.entries[-1].text = f"{found.entries[-1].text} {line.strip()}".strip()
        elif line.startswith("  "):
            # CLI11 puts the text in column 30, unless the names reach that far.
            parts = re.split(r"  +|(?<=^.{27}) (?=[A-Z][a-z ])", line.strip(), maxsplit=1)
            found.entries.append(Entry(parts[0], "".join(parts[1:])))
        elif line.startswith("Usage: "):
            found.usage = line.removeprefix("Usage: ")
        elif line.startswith(EXIT_STATUS):
            found.status = line.removeprefix(EXIT_STATUS)
        elif not found.summary:
            found.summary = line.rstrip(".")
    return found


def man_page(name: str, described: Help, version: str, others: list[str]) -> bytes:
    def plain(text: str) -> str:
        return "\\&" + text.replace("\\", "\\e").replace("-", "\\-")

    lines = [f'.TH {name.upper()} 1 "" "Warplens {version}"', ".SH NAME"]
    lines += [f"{name} \\- {plain(described.summary)}", ".SH SYNOPSIS", plain(described.usage)]
    for title, group in groupby(described.entries, Entry.section):
        lines.append(f".SH {title}")
        for entry in group:
            lines += [".TP", f"\\fB{plain(entry.names)}\\fR", plain(entry.text)]
    if described.status:
        lines += [".SH EXIT STATUS", plain(described.status)]
    lines += [".SH SEE ALSO", ".ad l", ".nh", ", ".join(f"\\fB{page}\\fR(1)" for page in others)]
    return gzip.compress("\n".join([*lines, ".PP", MANUAL, ""]).encode(), mtime=0)


def value_cases(top: Help, commands: dict[str, Help]) -> str:
    """For bash and zsh: sets `values` by the command and the option before the cursor."""
    return "".join(
        f"    '{word} {flag}') values='{values}' ;;\n"
        for word, one in {"": top, **commands}.items()
        for flag, values in one.choices().items()
    )


def bash(name: str, top: Help, commands: dict[str, Help]) -> str:
    function = "_" + name.replace("-", "_")
    cases = "".join(
        f"    {word}) flags='{' '.join(one.flags())}' ;;\n" for word, one in commands.items()
    )
    return f"""{function}() {{
    local word command= flags='{" ".join(top.flags())}' names='{" ".join(commands)}' values=
    for word in "${{COMP_WORDS[@]:1:COMP_CWORD-1}}"; do
        [[ $word == -* || -z $names ]] || command=$word names=
    done
    case $command in\n{cases}    esac
    case "$command $3" in\n{value_cases(top, commands)}    esac
    [[ $2 != -* ]] || values=$flags
    COMPREPLY=($(compgen -W "${{values:-$names}}" -- "$2"))
}}
complete -o default -F {function} {name}
"""


def zsh(name: str, top: Help, commands: dict[str, Help]) -> str:
    def listed(pairs: list[tuple[str, str]]) -> str:
        return " ".join(shlex.quote(f"{word}:{text}") for word, text in pairs)

    def options(one: Help) -> str:
        return listed([(flag, entry.text) for entry in one.entries for flag in entry.flags()])

    cases = "".join(f"    {word}) flags=({options(one)}) ;;\n" for word, one in commands.items())
    return f"""#compdef {name}
local word command= values=
local -a flags=({options(top)})
local -a names=({listed([(word, one.summary) for word, one in commands.items()])})
for word in ${{words[2,CURRENT-1]}}; do
    [[ $word == -* || $#names == 0 ]] || {{ command=$word; names=() }}
done
case $command in\n{cases}esac
case "$command $words[CURRENT-1]" in\n{value_cases(top, commands)}esac
if [[ $PREFIX == -* ]]; then _describe option flags
elif [[ -n $values ]]; then compadd -- $=values
elif (( $#names )); then _describe command names
else _files
fi
"""


def fish(name: str, top: Help, commands: dict[str, Help]) -> str:
    def options(one: Help, condition: str) -> list[str]:
        return [
            f"{condition}-l {flag[2:]} -d {shlex.quote(entry.text)}"
            + (f" -x -a '{one.choices()[flag]}'" if flag in one.choices() else "")
            for entry in one.entries
            for flag in entry.flags()
        ]

    rules = options(top, "")
    for word, one in commands.items():
        rules.append(f"-f -n __fish_use_subcommand -a {word} -d {shlex.quote(one.summary)}")
        rules += options(one, f"-n '__fish_seen_subcommand_from {word}' ")
    return "".join(f"complete -c {name} {rule}\n" for rule in rules)


def main(programs: Path, share: Path) -> None:
    def write(name: str, content: bytes) -> None:
        (share / name).parent.mkdir(parents=True, exist_ok=True)
        (share / name).write_bytes(content)

    version = subprocess.check_output([programs / CLI, "--version"], text=True).split()[-1]
    for name in ("warplens", CLI):
        top = read_help(programs / name)
        words = [entry.names for entry in top.entries if name == CLI and not entry.flags()]
        commands = {word: read_help(programs / name, word) for word in words}
        pages = {f"{name}-{word}": one for word, one in commands.items()}
        others = [*pages, "warplens"] if pages else [CLI]
        write(f"man/man1/{name}.1.gz", man_page(name, top, version, others))
        for page, one in pages.items():
            write(f"man/man1/{page}.1.gz", man_page(page, one, version, [name]))
        write(f"bash-completion/completions/{name}", bash(name, top, commands).encode())
        write(f"zsh/vendor-completions/_{name}", zsh(name, top, commands).encode())
        write(f"fish/vendor_completions.d/{name}.fish", fish(name, top, commands).encode())


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
