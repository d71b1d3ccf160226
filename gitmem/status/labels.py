"""What applies to an event now, and the one rule for whether it still holds."""

from __future__ import annotations

from collections.abc import Mapping

from gitmem.base.event import FIELDS, Event, dump_json
from gitmem.base.lean_typing import cast
from gitmem.contract.flags import flags
from gitmem.index.snapshot import Snapshot
from gitmem.status import branches, freshness, outcome, trust
from gitmem.workspace.workspace import Workspace

TYPE_CHECKING = False
if TYPE_CHECKING:
    from gitmem.contract.labels import Labels
    from gitmem.shipping.lookup import Shipping

_ELSEWHERE = "not_in_current_branch"


class Labeler:
    def __init__(self, workspace: Workspace, snapshot: Snapshot) -> None:
        self._workspace = workspace
        self.snapshot = snapshot
        self._shipping: Shipping | None = None

    def labels(self, event: Event, *, whole: bool = False) -> Labels:
        """`whole` adds those that cost more, for the one event that `show` prints."""
        own: Labels = {**self._outcome(event), **self._evidence(event), **self._shipped(event)}
        return {**own, **self._annotated(event, whole), **self._trust(event)}

    def status(self, event: Event) -> Labels:
        """The labels that decide whether an event holds. No anchor is traced for these."""
        return {**self._outcome(event), **self._annotated(event, False), **self._trust(event)}

    def holds(self, event: Event) -> bool:
        return self.why_retired(event) is None

    def holds_somewhere(self, event: Event) -> bool:
        """Whether it holds here, or waits on another branch."""
        labels = self.status(event)
        status = self.why_retired(event, labels)
        return status is None or (status != trust.RETIRED and _ELSEWHERE in labels)

    def ids_with(self, label: str) -> set[str]:
        """The records that have one of gitmem's own labels. No plugin is asked."""
        rules = {
            trust.RETIRED: trust.retired,
            "unconfirmed": trust.unconfirmed,
            _ELSEWHERE: branches.elsewhere,
        }
        return set(rules[label](self._workspace, self.snapshot))

    def why_retired(self, event: Event, labels: Labels | None = None) -> str | None:
        """The status under which the event no longer holds, if it has one."""
        retiring = self._workspace.kinds.retired_statuses(event.kind)
        found = flags(self.status(event) if labels is None else labels)
        return next((status for status in found if status in retiring), None)

    def _trust(self, event: Event) -> Labels:
        """What people and agents have said of the event, and where. It outranks a plugin's word."""
        workspace, snapshot = self._workspace, self.snapshot
        found: Labels = {}
        if retirement := trust.retired(workspace, snapshot).get(event.id):
            found = {"status": trust.RETIRED, "retired_by": retirement}
            if (said := snapshot.by_id(retirement)) and said.text:
                found["retired_because"] = said.text
        if trust.is_unconfirmed(workspace, snapshot, event):
            found["unconfirmed"] = True
        if "branch_head" in event.data and event.id in branches.elsewhere(workspace, snapshot):
            found["not_in_current_branch"] = True
        return found

    def _outcome(self, event: Event) -> Labels:
        if event.kind not in ("prompt", "edit"):
            return outcome.of_commit(self._workspace, self.snapshot, event)
        # A prompt or an edit is flagged as its commits are, unless one of them still holds here.
        commits = outcome.commits_holding(self._workspace, self.snapshot, event)
        found = [flag for commit in commits if (flag := self._flag_of(commit))]
        if not found or len(found) < len(commits):
            return {}
        worst = min(found, key=lambda flag: (flag == "abandoned", flag == _ELSEWHERE))
        return _checked({worst: True})

    def _flag_of(self, commit: Event) -> str | None:
        labels = self.status(commit)
        return self.why_retired(commit, labels) or (_ELSEWHERE if _ELSEWHERE in labels else None)

    def _shipped(self, event: Event) -> Labels:
        if event.kind != "commit":
            return {}
        if self._shipping is None:
            from gitmem.shipping.lookup import shipping

            self._shipping = shipping(self._workspace)
        return self._shipping.labels(event.commit)

    def _evidence(self, event: Event) -> Labels:
        """How fresh the event is, and whether the lines that it rests on are unchanged."""
        if event.kind == "commit":
            return {}
        confirmations = freshness.confirmations(self.snapshot, event)
        found: Labels = {"freshness": freshness.of(event, *confirmations)}
        if confirmations:
            found["confirmed"] = confirmations[0].time
        if event.data.get("anchors") and event.kind != "confirmation":
            from gitmem.status import drift

            anchors = drift.anchors_of(freshness.last_anchored(event, confirmations))
            places = [drift.place(self._workspace.objects, self.snapshot, a) for a in anchors]
            found["anchors"] = places
            found["drifted"] = any(place["state"] == "drifted" for place in places)
            if culprits := [place["by"] for place in places if "by" in place]:
                found["drifted_by"] = culprits[0]
        return found

    def _annotated(self, event: Event, whole: bool) -> Labels:
        found: Labels = {}
        plugins = self._workspace.plugins
        for more in plugins.each("gitmem_annotate", _checked, event=event, whole=whole):
            found.update(more)
        return found


def _checked(answer: Mapping[str, object]) -> Labels:
    """Labels with any keys. It raises for what is no JSON, so that the plugin gets the blame."""
    given = {str(key): value for key, value in answer.items() if key not in FIELDS}
    dump_json(given)
    return cast("Labels", given)
