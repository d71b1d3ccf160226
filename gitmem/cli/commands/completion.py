"""`git mem completion`: a script made from the parsers, so it knows the plugins' commands too."""

import re
import shlex
from argparse import Namespace

from gitmem.capture.agents import BUILT_IN
from gitmem.cli import catalog
from gitmem.cli.commands.help import filter_help
from gitmem.cli.parsing import parser_of
from gitmem.contract.plugin_types import Reply
from gitmem.operations.declaration import Argument, Operation

_needs_no_quoting = re.compile(r"[\w.:-]+").fullmatch


def _run(args: Namespace) -> Reply:
    words = {name: _words(name) for name in catalog.everything() if _needs_no_quoting(name)}
    return Reply(None, {"bash": _bash, "zsh": _zsh, "fish": _fish}[args.shell](words))


def _words(name: str) -> str:
    """What may follow the command, separated by spaces."""
    actions = parser_of(catalog.find(name))._actions
    words = [word for action in actions for word in action.option_strings or action.choices or ()]
    if name == "search":
        words += filter_help()
    elif name == "help":
        words += ["vql", *catalog.everything()]
    elif name in ("init", "import"):
        words += BUILT_IN
    return " ".join(word for word in map(str, words) if _needs_no_quoting(word))


def _cases(words: dict[str, str]) -> str:
    return "".join(f"        {name}) offer='{offer}' ;;\n" for name, offer in words.items())


def _bash(words: dict[str, str]) -> str:
    return f"""\
# Git's own completion calls _git_mem for `git mem`.
_git_mem() {{
    local at=0 offer='{" ".join(words)}' typed=${{COMP_WORDS[COMP_CWORD]}}
    while [[ $at -lt $COMP_CWORD && ${{COMP_WORDS[at]}} != *mem ]]; do ((++at)); done
    [[ $COMP_CWORD -gt $((at + 1)) ]] && case ${{COMP_WORDS[at + 1]}} in
{_cases(words)}        *) offer= ;;
    esac
    COMPREPLY=()
    for offer in $offer; do
        [[ $offer == "$typed"* && ( $offer != -* || $typed == -* ) ]] || continue
        [[ $offer == *: ]] && COMPREPLY+=("$offer") || COMPREPLY+=("$offer ")
    done
}}
complete -o default -o nospace -F _git_mem git-mem"""


def _zsh(words: dict[str, str]) -> str:
    return f"""\
# Zsh's completion for git calls _git-mem for `git mem`.
_git-mem() {{
    local offer='{" ".join(words)}'
    (( CURRENT > 2 )) && case $words[2] in
{_cases(words)}        *) offer= ;;
    esac
    local -a all=(${{=offer}})
    compadd -S '' -- ${{(M)all:#*:}}
    compadd -- ${{all:#*:}}
    (( CURRENT > 2 )) && _files
    return 0
}}
compdef _git-mem git-mem
zstyle ':completion:*:*:git:*' user-commands mem:"a repository's memory\""""


def _fish(words: dict[str, str]) -> str:
    commands, lines = catalog.everything(), []
    for program, within in (("git-mem", "true"), ("git", "__fish_seen_subcommand_from mem")):
        unchosen = f"{within}; and not __fish_seen_subcommand_from {' '.join(words)}"
        for name, offer in words.items():
            about = shlex.quote(commands[name].help.replace("\\", ""))
            lines.append(f"complete -c {program} -f -n '{unchosen}' -a {name} -d {about}")
            chosen = f"{within}; and __fish_seen_subcommand_from {name}"
            lines.append(f"complete -c {program} -n '{chosen}' -a '{offer}'")
    return "\n".join(lines)


OPERATION = Operation(
    "completion",
    "print a shell completion script",
    group="setup",
    arguments=[
        Argument(
            "shell", str, "the shell", cli="SHELL", required=True, choices=["bash", "zsh", "fish"]
        )
    ],
    standalone=_run,
    takes_json=False,
    epilog="In ~/.bashrc:  source <(git mem completion bash)\n"
    "In ~/.zshrc, after compinit:  source <(git mem completion zsh)\n"
    "In fish's config.fish:  git mem completion fish | source",
)
