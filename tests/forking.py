"""Starting a command by a fork, from a process that has already imported gitmem.

Loading and unloading modules is two thirds of what a command costs. A forked command is still a
process of its own, and enters at the program's `run`. This file is also the parent's script.
"""

import atexit
import contextlib
import gc
import importlib
import io
import marshal
import os
import pkgutil
import resource
import signal
import subprocess
import sys
import tempfile
import threading

TIMEOUT_S = 300
_PACKAGES = ("gitmem", "gitmem_decisions", "gitmem_errors", "gitmem_reverts", "gitmem_stacks")
_LIBRARIES = ("importlib.metadata", "pygit2", "regex")  # which gitmem imports inside functions
_NOT_LOADED = ("gitmem.__main__", "gitmem.serve", "gitmem.index.vectors")
_SET_FOR_EACH_TEST = ("HOME", "PYTEST_CURRENT_TEST")


class Forker:
    """The parent process, as the tests see it."""

    def __init__(self):
        self._variables = _lasting(os.environ)
        self._busy = threading.Lock()
        self._parent = subprocess.Popen(
            [sys.executable, "-P", __file__], stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )

    def run(self, command, caps, cwd, env, input):
        """Run `git mem …` as `subprocess.run` would. Gives None if it needs a real start.

        That is so while another thread's command runs, and if the variables differ from the
        parent's, since they can change how Python starts.
        """
        if _lasting(env) != self._variables or not self._busy.acquire(blocking=False):
            return None
        arguments = [os.fsencode(argument) for argument in command[2:]]
        request = (arguments, caps, str(cwd), env, input.encode(errors="surrogateescape"))
        marshal.dump(request, self._parent.stdin)
        self._parent.stdin.flush()
        status, output, errors = marshal.load(self._parent.stdout)
        self._busy.release()
        return subprocess.CompletedProcess(command, status, _text(output), _text(errors))

    def close(self):
        self._parent.communicate()


def _lasting(env):
    return {name: value for name, value in env.items() if name not in _SET_FOR_EACH_TEST}


def _text(raw):
    return io.TextIOWrapper(io.BytesIO(raw), "utf-8", "surrogateescape").read()


def _import_all(name):
    module = importlib.import_module(name)
    for inner in pkgutil.iter_modules(getattr(module, "__path__", []), f"{name}."):
        if inner.name not in _NOT_LOADED:
            _import_all(inner.name)


def _answer(arguments, caps, cwd, env, input):
    reading, writing = os.pipe()
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as errors:
        if not (pid := os.fork()):
            for fd, source in enumerate((reading, output.fileno(), errors.fileno())):
                os.dup2(source, fd)
            os.close(reading)
            os.close(writing)
            _run_and_exit(arguments, caps, cwd, env)
        os.close(reading)
        with contextlib.suppress(BrokenPipeError), open(writing, "wb") as pipe:
            pipe.write(input)
        status = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        output.seek(0)
        errors.seek(0)
        return status, output.read(), errors.read()


def _run_and_exit(arguments, caps, cwd, env):
    from gitmem.cli.main import run

    signal.alarm(TIMEOUT_S)
    if caps:
        seconds, megabytes = caps
        resource.setrlimit(resource.RLIMIT_CPU, (seconds, seconds))
        resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    os.chdir(cwd)
    os.environ.update(env)
    sys.argv = ["git-mem", *map(os.fsdecode, arguments)]
    try:
        run()
    except SystemExit as exit:
        if not isinstance(exit.code, int) or threading.active_count() > 1:
            raise
        atexit._run_exitfuncs()
        sys.stdout.flush()
        os._exit(exit.code)


if __name__ == "__main__":
    for name in _PACKAGES:
        _import_all(name)
    for name in _LIBRARIES:
        importlib.import_module(name)
    gc.freeze()
    while sys.stdin.buffer.peek():
        reply = _answer(*marshal.load(sys.stdin.buffer))
        marshal.dump(reply, sys.stdout.buffer)
        sys.stdout.flush()
