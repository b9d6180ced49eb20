"""Help, the tool's description and the command reference, all from the command table."""

import textwrap
from collections import defaultdict

from pilothouse.commands.options import GLOBAL_FLAGS
from pilothouse.commands.table import VERBS, Flag, Verb


def entries() -> list[Verb]:
    return list({entry.name: entry for entry in VERBS.values()}.values())


def families() -> dict[str, list[Verb]]:
    grouped = defaultdict(list)
    for entry in entries():
        grouped[entry.name.split()[0]].append(entry)
    return grouped


def overview() -> str:
    lines = ["Commands (`VERB --help` has the details):"]
    for family, members in families().items():
        subcommands = [" ".join(member.name.split()[1:]) for member in members]
        about = members[0].summary if len(members) == 1 else ", ".join(filter(None, subcommands))
        about = textwrap.shorten(about.partition(". ")[0].rstrip("."), 80, placeholder="…")
        lines.append(f"  {family:16}{about}")
    lines += ["", "Targets are @eN from a snapshot, CSS, xpath=... or text=...", "", "Flags:"]
    return "\n".join(lines + [_flag_line(flag) for flag in GLOBAL_FLAGS])


def pages_for(words: list[str]) -> str | None:
    exact = VERBS.get(" ".join(words[:2])) if len(words) > 1 else None
    members = [exact] if exact else families().get(words[0]) or [VERBS.get(words[0])]
    return "\n\n".join(_page(member) for member in members if member) or None


def _page(entry: Verb) -> str:
    lines = [entry.usage, f"  {entry.summary}", *map(_flag_line, entry.flags)]
    if entry.aliases:
        lines.append(f"  Also: {', '.join(entry.aliases)}")
    return "\n".join(lines)


def _flag_line(flag: Flag) -> str:
    spelling = f"{flag.short}, {flag}" if flag.short else str(flag)
    return f"  {spelling:28} {flag.help}"


def reference() -> str:
    """The text of docs/commands.md."""
    lines = [
        "# Commands",
        "",
        "Generated from the command table by `make reference`.",
        "",
        "A target is `@eN` from a snapshot, CSS, `xpath=...` or `text=...`. Words after `--` are",
        "literal. The class is the command's own [effect class](security.md#effect-classes); a URL,",
        "a file or code among its arguments adds that argument's class.",
        "",
        "| Command | Class | What it does |",
        "|---|---|---|",
    ]
    for entry in entries():
        usage = " ".join([entry.name, *map(str, entry.operands)])
        notes = [entry.summary, *(f"`{flag}`: {flag.help}" for flag in entry.flags)]
        if entry.aliases:
            notes[0] += f" Also {', '.join(f'`{alias}`' for alias in entry.aliases)}."
        lines.append(f"| `{usage}` | {entry.effect or ''} | {'<br>'.join(notes)} |")
    lines += ["", "## Global flags", "", "| Flag | What it does |", "|---|---|"]
    lines += [f"| `{str(flag).strip()}` | {flag.help} |" for flag in GLOBAL_FLAGS]
    return "\n".join(lines) + "\n"
