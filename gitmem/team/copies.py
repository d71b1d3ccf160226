"""Keeping what was forgotten away when a store was copied, or restored from a backup."""

from gitmem.base.errors import warn
from gitmem.base.event import id_of_line
from gitmem.contract import fields
from gitmem.git.transport import RemoteError
from gitmem.index import erasure
from gitmem.log import published, taken_back
from gitmem.team import clone, mirror, wire
from gitmem.team.remote import Remote
from gitmem.vql.conditions import Match
from gitmem.workspace.workspace import Workspace


def forget_again(workspace: Workspace, remote: Remote, name: str) -> int:
    """Erase what a later state of this store took back from its ref. Returns how many events.

    Anyone who may push could write such a list, so it counts only with this store's seal. A store
    with no key cannot check the seal: it keeps the events, but does not send them again.
    """
    store = workspace.repo.store
    with mirror.opened(remote) as local:
        if isinstance(tip := local.fetch([name])[name], RemoteError):
            return 0
        try:
            withdrawn = local.withdrawn(local.layout(tip))
        except wire.Refused:
            withdrawn = set()
        can_check = clone.has_key(store)
        is_sealed = bool(withdrawn) and can_check and local.is_sealed(tip, withdrawn)
        local.tidy([name])
    withdrawn = withdrawn.difference(published.withdrawn(store))
    if not can_check:
        taken_back.add(store, taken_back.OWN, withdrawn)
    if not (is_sealed and withdrawn):
        return 0
    named = withdrawn | {ours for ours, id in published.ids(store).items() if id in withdrawn}
    with workspace.writing() as indexer:
        snapshot = indexer.finish()
        ids = {event.id for event in snapshot.all(Match(fields.ID, *named))}
        ids |= {event.id for event in erasure.followers(snapshot, ids)}
        erasure.begin(store, "forget", ids | named)
    workspace.finish_erasing()
    published.add_withdrawn(store, withdrawn)
    return len(ids)


def take_back(remote: Remote, name: str) -> bool:
    """Remove the withdrawn events from a ref that was once this clone's. False if that failed."""
    withdrawn = set(published.withdrawn(remote.repo.store))
    with mirror.opened(remote) as local:
        if isinstance(tip := local.fetch([name])[name], RemoteError):
            return False
        try:
            layout = local.layout(tip)
            listed = local.withdrawn(layout)
            if listed and not local.is_sealed(tip, listed):
                listed = set()  # sealing it now would vouch for whoever wrote it
            batches = {
                number: [line for line in batch.splitlines() if id_of_line(line) not in withdrawn]
                for number, batch in enumerate(local.read(layout.batches))
            }
            local.push(name, local.commit(name, None, batches, listed | withdrawn), replacing=tip)
        except (RemoteError, wire.Refused, UnicodeDecodeError) as error:
            warn(f"cannot change {remote.prefix}{name}, which was this clone's ref: {error}")
            return False
        finally:
            local.tidy([name])
    return True
