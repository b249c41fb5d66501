"""Sorts a study's stimuli by the groups and parts that play them."""

from collections.abc import Mapping, Sequence

from earmark_analysis.errors import InputError, listing
from earmark_experiments.protocol.designs.base import Material
from earmark_experiments.protocol.paradigms.listening import ListeningPart
from earmark_experiments.protocol.planning.lineup import Lineup
from earmark_experiments.protocol.study.schema import Protocol
from earmark_experiments.protocol.study.study_file import naming
from earmark_experiments.protocol.types.locations import LocatedError, at
from earmark_experiments.protocol.types.schema import Filter
from earmark_experiments.protocol.types.stimulus import (
    UNUSED,
    Stimulus,
    check_filter,
    matches,
    require_attribute,
    values_of,
)


class Stock:
    """The stimuli in the order of their names, so that the table's order changes nothing."""

    def __init__(
        self, protocol: Protocol, stimuli: Sequence[Stimulus], lineup: Lineup | None = None
    ) -> None:
        self.stimuli = sorted((c for c in stimuli if c.role != UNUSED), key=lambda clip: clip.file)
        self.table = {clip.file: clip for clip in self.stimuli}
        self.tests = [clip for clip in self.stimuli if clip.role == "test"]
        self.parts = protocol.parts_with(ListeningPart)
        with naming("groups"), at("groups"):
            # Sorted, since a database may store the keys of a protocol in any order.
            self.groups = dict(sorted(self._group_filters(protocol.groups).items()))
        self._lineup = lineup
        #: Those that have lists in this round.
        self.playing = [name for name in self.groups if not lineup or name in lineup.conditions]

    def _group_filters(self, groups: str | Mapping[str, Filter] | None) -> dict[str, Filter]:
        if not groups:
            return {"": ()}
        if not isinstance(groups, str):
            for name, where in groups.items():
                with at(name):
                    check_filter(self.stimuli, where)
            return dict(groups)
        require_attribute(self.stimuli, groups)
        if not (values := values_of(self.tests, groups)):
            raise InputError(f"no test clip has a {groups}. Fill the column, or remove `groups`.")
        return {value: ({groups: (value, "")},) for value in values}

    def group_filter(self, part: ListeningPart, group: str) -> Filter:
        return self.groups[group] if part.grouped else ()

    def of_part(self, part: ListeningPart) -> list[Stimulus]:
        return [clip for clip in self.tests if matches(clip, part.where)]

    def materials(self, part: ListeningPart) -> dict[str, Material]:
        """What each group hears in the part. A group that `where` leaves out has no entry."""
        stimuli, materials = self.of_part(part), {}
        for group in self.groups:
            where = self.group_filter(part, group)
            if heard := [clip for clip in stimuli if matches(clip, where)]:
                system = part.role_attributes["system"]
                materials[group] = Material(
                    heard, self.table, part.name, group, part.repeats, system
                )
            elif not _attributes(where) & _attributes(part.where):
                raise LocatedError(
                    f"none of its clips belongs to group '{group}'. Add `grouped: false` if every "
                    f"group should hear it, or choose its groups by {listing(_attributes(where))} "
                    "in `where`.",
                    "grouped",
                )
        if not materials:
            raise LocatedError(
                "none of its clips belongs to any group. Add `grouped: false`.", "grouped"
            )
        return self._lineup.narrowed(part, materials) if self._lineup else materials


def _attributes(where: Filter) -> set[str]:
    return {attribute for alternative in where for attribute in alternative}
