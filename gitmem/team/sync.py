"""One sync. With nothing new on either side, it lists the remote's refs and opens nothing else."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING

from gitmem.base.errors import warn
from gitmem.base.event import Event, event_id, strings
from gitmem.capture import spool
from gitmem.contract.event_json import event_json
from gitmem.git import refs
from gitmem.log import published, taken_back
from gitmem.plugins import discovery
from gitmem.team import clone
from gitmem.team.clone import Pushes
from gitmem.team.cursors import Cursors
from gitmem.team.remote import Remote
from gitmem.workspace.workspace import Workspace

if TYPE_CHECKING:
    from gitmem.contract.replies import EventJson, SyncReply
    from gitmem.team.publishing import Publisher

_MAX_REFS = 5000
_MAX_WARNINGS = 50
_NAME = r"[a-z0-9][a-z0-9_-]{0,63}"


def sync(workspace: Workspace, remote: str | None, dry_run: bool) -> SyncReply:
    prefix = workspace.config["sync.prefix"]
    return exchange(workspace, Remote(workspace.repo, remote, prefix, timeout=None), dry_run)


def exchange(workspace: Workspace, remote: Remote, dry_run: bool) -> SyncReply:
    with clone.sync_lock(workspace.repo):
        workspace.finish_erasing()
        run = _Sync(workspace, remote, dry_run)
        if dry_run:
            run.dry_run()
        else:
            run.perform()
        return run.report


class _Sync:
    def __init__(self, workspace: Workspace, remote: Remote, dry_run: bool) -> None:
        self._workspace, self._remote = workspace, remote
        self._store = workspace.repo.store
        self._others = remote.tips()
        self._pushes = Pushes(self._store)
        erased = 0 if dry_run else self._forget_again()
        self._name = self._own_name(dry_run)
        self._place = remote.place_of(self._name)
        self._tip = self._others.pop(self._name, None)
        ours = self._pushes.at(self._place)
        self._last = next((push for push in ours if push["tip"] == self._tip), None)
        changed = not self._last and bool(self._tip or any(push.get("landed") for push in ours))
        self.report: SyncReply = {
            "remote": remote.shown, "ref": remote.prefix + self._name, "dry_run": dry_run,
            "sent": [], "withdrawn": 0, "restored": changed,
            "received": {}, "erased": erased, "conflicts": [], "skipped": {},
            "in_history": 0, "kept": {},
        }  # fmt: skip
        if changed:
            what = "changed" if self._tip else "deleted"
            then = "a sync would restore it" if dry_run else "restoring it"
            warn(f"this clone's ref {self.report['ref']} was {what} on {remote.shown}; {then}")

    def dry_run(self) -> None:
        publisher = self._publisher()
        sent = publisher.would_send(self._batches_to_keep())
        self.report |= {"sent": sent, "withdrawn": publisher.withdrawing}

    def perform(self) -> None:
        cursors, tips = Cursors(self._remote), self._readable()
        inputs = self._inputs()
        settled = self._state_hash(inputs, self._workspace.log.stamp())
        if cursors.changed(tips) or not settled or settled != cursors.settled:
            cursors = self._exchange(tips, cursors, inputs)
        self._skip({name: why for name in tips if (why := cursors[name].get("skipped"))})

    def _exchange(self, tips: dict[str, str], cursors: Cursors, inputs: object) -> Cursors:
        """Receiving comes first, so that someone who may only read still gets the team's memory."""
        published.keep_first(self._store, settled_batches := self._batches_to_keep())
        if not self.report["restored"]:
            self._pushes.set(self._place, [self._last | {"landed": True}] if self._last else [])
        publisher = self._publisher()
        stamp = publisher.stage()
        if cursors.changed(tips):
            from gitmem.team.incoming import Reader

            reader = Reader(self._workspace, self._remote)
            cursors = reader.read(tips)
            conflicts = self._conflicts(reader.referring)
            self.report |= {
                "received": reader.received,
                "erased": self.report["erased"] + reader.erased,
                "conflicts": conflicts,
            }
            if reader.saw_withdrawals:  # what was just staged may be among them
                published.keep_first(self._store, settled_batches)
            stamp = publisher.stage()
            self.report["kept"] = self._kept(tips, cursors)
        uncleared = self._clear_former_refs(tips, cursors)
        sent = publisher.push(self._name, self._pushes)
        unfinished = publisher.in_history + max(self.report["kept"].values(), default=0)
        withdrawn = max(0, publisher.withdrawing - unfinished)
        self.report |= {"sent": sent, "withdrawn": withdrawn, "in_history": publisher.in_history}
        self._tip = next(iter(self._pushes.tips(self._place)), None)
        cursors.settled = (
            "" if publisher.in_history or uncleared else self._state_hash(inputs, stamp)
        )
        cursors.save()
        return cursors

    def _forget_again(self) -> int:
        """If the ref is not as this store left it, the store may be an older copy of itself."""
        name, _ = clone.identity(self._store)
        if not self._was_changed_elsewhere(name):
            return 0
        from gitmem.team import copies

        return copies.forget_again(self._workspace, self._remote, name)

    def _was_changed_elsewhere(self, name: str) -> bool:
        """Whether the ref is there, with a tip that this store did not push."""
        ours = self._pushes.tips(self._remote.place_of(name))
        return name in self._others and self._others[name] not in ours

    def _kept(self, tips: dict[str, str], cursors: Cursors) -> dict[str, int]:
        """How many of the events that this clone has withdrawn each other ref still has."""
        counts = {name: len(set(cursors[name].get("holds", ()))) for name in tips}
        return {self._remote.prefix + name: count for name, count in counts.items() if count}

    def _clear_former_refs(self, tips: dict[str, str], cursors: Cursors) -> bool:
        """Take withdrawn events out of the refs that were once ours. True if some stay."""
        from gitmem.team import copies

        uncleared = False
        for name in tips.keys() & clone.former_names(self._store):
            cursor, ref = cursors[name], self._remote.prefix + name
            if not (cursor.get("holds") or cursor.get("history")):
                continue
            if copies.take_back(self._remote, name):
                cursor.update({"holds": [], "history": False})
                self.report["kept"].pop(ref, None)
            else:
                held = cursor.get("holds") or published.withdrawn(self._store)
                self.report["kept"][ref], uncleared = len(set(held)), True
        return uncleared

    def _own_name(self, dry_run: bool) -> str:
        """A copy of a clone takes a new name, or the two would keep overwriting one ref."""
        name, copied = clone.identity(self._store)
        if not clone.has_key(self._store) and taken_back.by_ref(self._store, taken_back.OWN):
            copied = True  # put back into the same folder
        if dry_run or not (copied and self._was_changed_elsewhere(name)):
            return name
        ref = self._remote.prefix + name
        warn(f"{ref} was changed, and this clone is a copy: it now has a ref of its own")
        return clone.take_new_name(self._store)

    def _publisher(self) -> Publisher:
        from gitmem.team.publishing import Publisher

        return Publisher(self._workspace, self._remote, self._tip, self._last)

    def _batches_to_keep(self) -> int:
        """A batch that reached no remote is chosen afresh, as the settings may have changed."""
        if self.report["restored"]:
            return len(published.names(self._store))
        elsewhere = self._pushes.most_batches(besides=self._place)
        return max(elsewhere, self._last["batches"] if self._last else 0)

    def _inputs(self) -> object:
        """What decides what is sent, apart from the log. None if that is not known."""
        config, stamp = self._workspace.config, refs.stamp(self._workspace.repo)
        keys = ("sync.kinds", "sync.sessions", "plugins.disabled", "agents.trusted")
        settings = [config[key] for key in keys]
        known = stamp and not spool.pending(self._store)
        return [stamp, settings, discovery.installed(self._store)] if known else None

    def _state_hash(self, inputs: object, log: str) -> str:
        batches = len(published.names(self._store))
        return event_id(inputs, log, self._name, self._tip, batches) if inputs else ""

    def _readable(self) -> dict[str, str]:
        names = sorted(name for name in self._others if re.fullmatch(_NAME, name))
        self._skip(dict.fromkeys(self._others.keys() - names, "its name is not a clone's"))
        if len(names) > _MAX_REFS:
            warn(f"{self._remote.shown} has {len(names):,} clones; {_MAX_REFS:,} are read")
        return {name: self._others[name] for name in names[:_MAX_REFS]}

    def _skip(self, reasons: dict[str, str]) -> None:
        for name, why in sorted(reasons.items()):
            self.report["skipped"][self._remote.prefix + name] = why
            if len(self.report["skipped"]) <= _MAX_WARNINGS:
                warn(f"skipped {self._remote.prefix}{name}: {why}")

    def _conflicts(self, events: list[Event]) -> list[EventJson]:
        """Whatever a plugin labels a `conflict`, each with its other sides."""
        from gitmem.status.labels import Labeler

        found: dict[str, Event] = {}
        with self._workspace.current() as snapshot:
            labeler = Labeler(self._workspace, snapshot)
            for event in events:
                if (about := labeler.status(event)).get("conflict"):
                    others = map(snapshot.by_id, strings(about.get("conflicts_with")))
                    found |= {side.id: side for side in (event, *others) if side}
        return [event_json(event) for event in found.values()]
