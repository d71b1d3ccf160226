"""`git mem config`."""

import json
from argparse import Namespace

from gitmem.base.config import Config
from gitmem.base.errors import UsageError
from gitmem.contract.plugin_types import Reply
from gitmem.operations.declaration import Argument, Operation, Switch
from gitmem.operations.opening import opened


def _run(args: Namespace) -> Reply:
    if args.unset and (args.key is None or args.value is not None):
        raise UsageError("--unset takes a key and no value")
    changing = args.unset or args.value is not None
    with opened() as (memory, workspace):
        if args.key is None:
            return _listing(workspace.settings())
        if changing:
            memory.set_config(args.key, args.value, scope=args.scope)
        value = memory.config(args.key)
    text = value if isinstance(value, str) else _written(value)
    return Reply({"key": args.key, "value": value}, "" if changing else text)


def _listing(config: Config) -> Reply:
    values, lines = {}, []
    for key, setting in config.settings.items():
        values[key], origin = config.lookup(key)
        source = "" if origin == "default" else f" (from the {origin} file)"
        lines.append(f"{f'{key} = {_written(values[key])}':<40} # {setting.help}{source}")
    return Reply(values, "\n".join(lines))


def _written(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)


OPERATION = Operation(
    "config",
    "read or change a setting",
    group="setup",
    arguments=[
        Argument("key", str, "with none, list every setting", cli="KEY"),
        Argument("value", str, 'a list is written ["a", "b"]', cli="VALUE"),
        Argument("unset", bool, "remove the key"),
        Argument(
            "scope",
            str,
            "the file to change",
            cli="",
            default="clone",
            exclusive=True,
            switches=[
                Switch("--user", "user", "change your own file, not this clone's"),
                Switch("--committed", "committed", "change .gitmem.toml, not this clone's"),
            ],
        ),
    ],
    standalone=_run,
)
