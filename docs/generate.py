"""Write the command reference, the man page and the table of settings from the code.

python docs/generate.py          writes them
python docs/generate.py --check  exits 1 if any is stale
"""

import json
import re
import sys
from argparse import SUPPRESS
from pathlib import Path

from gitmem import Setting, __version__
from gitmem.base.settings import SETTINGS
from gitmem.cli import catalog
from gitmem.cli.commands.help import vql
from gitmem.cli.parsing import parser_of

DOCS = Path(__file__).parent
MARK = "<!-- What follows is written by docs/generate.py. -->\n"


def commands():
    """Each command's name, usage, description and arguments."""
    for name, command in catalog.everything().items():
        parser = parser_of(command)
        usage = " ".join(parser.format_usage().split()[1:]).replace(" [-h]", "")
        arguments = [
            (written(action), action.help or "")
            for action in parser._actions
            if action.dest not in ("help", "json") and action.help != SUPPRESS
        ]
        yield name, usage, parser.description, arguments, parser.epilog


def written(action):
    value = action.metavar or "|".join(action.choices or [action.dest.upper()])
    return " ".join(filter(None, [", ".join(action.option_strings), action.nargs != 0 and value]))


def cell(text):
    return text.replace("|", "\\|")


def reference():
    for name, usage, description, arguments, epilog in commands():
        yield f"\n## {name}\n\n{description}\n\n    {usage}"
        if arguments:
            yield "\n| argument | meaning |\n|---|---|"
            yield from (f"| `{cell(argument)}` | {cell(help)} |" for argument, help in arguments)
        if epilog:
            yield f"\n```\n{epilog}\n```"


def settings():
    yield "\n| key | default | committed file | meaning |\n|---|---|---|---|"
    for setting in (*SETTINGS, *catalog.plugins().collect("gitmem_settings", Setting)):
        allowed = "may set" if setting.committed else ""
        default = json.dumps(setting.default)
        yield f"| `{setting.key}` | `{default}` | {allowed} | {cell(setting.help)} |"


def roff(text):
    escaped = text.replace("\\", "\\e").replace("-", "\\-").replace("'", "\\(aq").replace("`", "")
    escaped = escaped.replace("…", "...")  # which an ASCII locale cannot print
    return re.sub(r"(?m)^\.", r"\\&.", escaped)


def man_page():
    yield f'.TH GIT-MEM 1 "" "gitmem {__version__}" "Git Manual"'
    yield ".SH NAME\ngit\\-mem \\- a repository's memory"
    yield ".SH SYNOPSIS\n.B git mem\n.I COMMAND\n.RI [ ARGUMENTS ]"
    yield ".SH DESCRIPTION\nHooks record commits, decisions and the work of coding agents in a log"
    yield "inside the git folder. A search finds them, and git brings back the files as they were."
    yield 'Start with\n.BR "git mem init" .\nEvery command that prints data takes\n.BR \\-\\-json .'
    yield ".SH COMMANDS"
    for name, usage, description, arguments, _ in commands():
        yield f".SS {name}\n.na\n{roff(usage)}\n.ad\n.PP\n{roff(description)}"
        yield from (f".TP\n.B {roff(argument)}\n{roff(help)}" for argument, help in arguments)
    yield f".SH QUERIES\n.nf\n{roff(vql())}\n.fi"
    yield ".SH ENVIRONMENT\n.TP\n.B GITMEM_DISABLE=1\nturns every hook into a no\\-op"
    yield ".TP\n.B GITMEM_TOKEN\nthe bearer token of serve\n.TP\n.B NO_COLOR\nturns colour off"
    yield ".SH EXIT STATUS\n0 on success, also with no results; 2 for a wrong call or query;"
    yield "1 for any other failure."


def main():
    stale = []
    for name, lines in (
        ("commands.md", reference),
        ("settings.md", settings),
        ("git-mem.1", man_page),
    ):
        path = DOCS / name
        old = path.read_text() if path.exists() else ""
        introduction = old.partition(MARK)[0] + MARK if name.endswith(".md") else ""
        new = introduction + "\n".join(lines()) + "\n"
        if new != old and "--check" in sys.argv:
            stale.append(name)
        elif new != old:
            path.write_text(new)
    if stale:
        sys.exit(f"stale, so run docs/generate.py: {', '.join(stale)}")


if __name__ == "__main__":
    main()
