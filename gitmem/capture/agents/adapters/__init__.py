"""Finding an agent's adapter. The built-in ones lie beside this module."""

from __future__ import annotations

from gitmem.base.errors import GitmemError, UsageError, show_traceback
from gitmem.plugins import discovery

TYPE_CHECKING = False  # importing `typing` would slow every hook
if TYPE_CHECKING:
    from collections.abc import Collection

    from gitmem.base.config import Config
    from gitmem.base.store import Store
    from gitmem.contract.agents import Adapter, Manifest

    Known = dict[str, dict[str, str]]


def known(store: Store | None) -> Known:
    """For each agent, the plugins that have an adapter for it, and the module of each."""
    return discovery.cached(store, "adapters.json", lambda: _ask_plugins(store))


def load(store: Store | None, name: str, disabled: Collection[str] = ()) -> Adapter:
    """An agent's adapter. One from a disabled plugin is given only if there is no other."""
    agents = known(store)
    if name not in agents:
        raise UsageError(f"there is no agent {name!r}; there are: {', '.join(agents)}")
    enabled = [module for plugin, module in agents[name].items() if plugin not in disabled]
    module = (enabled or list(agents[name].values()))[-1]
    try:
        return __import__(module, fromlist=["hear"])
    except Exception as error:
        raise failure(name, "loading", error) from error


def load_enabled(store: Store | None, name: str, disabled: Collection[str]) -> Adapter:
    if plugin := disabled_by(store, name, disabled):
        raise GitmemError(f"the agent {name} is off, since plugins.disabled lists {plugin}")
    return load(store, name, disabled)


def disabled_by(store: Store | None, name: str, disabled: Collection[str]) -> str | None:
    """The disabled plugin that this agent needs, if there is one."""
    plugins = list(known(store).get(name, ())) if disabled else []
    return plugins[-1] if plugins and all(plugin in disabled for plugin in plugins) else None


def disabled_plugins(config: Config) -> list[str]:
    """Empty if the settings cannot be read: a hook must still answer, and `uninstall` work."""
    try:
        return list(config["plugins.disabled"])
    except (GitmemError, OSError):
        return []


def failure(name: str, doing: str, error: Exception) -> GitmemError:
    """The error to raise for an adapter that raised."""
    show_traceback(error)
    cause = f"{type(error).__name__}: {error}"
    return GitmemError(f"the adapter for {name} failed in {doing}: {cause}")


def shipped_manifest(name: str) -> Manifest:
    from gitmem.base import lean_json, shipped

    manifest: Manifest = lean_json.loads(shipped.read("agents", name + ".json"))
    return manifest


def _ask_plugins(store: Store | None) -> Known:
    """Each plugin is asked alone, to learn whose adapter is whose."""
    from gitmem.plugins.manager import Plugins

    agents: Known = {}
    plugins = [name for name, _, _ in discovery.installed(store)]
    for plugin in plugins:
        others = [name for name in plugins if name != plugin]
        for answer in Plugins(store, others).each("gitmem_agents", dict):
            for agent, module in answer.items():
                agents.setdefault(agent.lower(), {})[plugin] = module
    return agents
