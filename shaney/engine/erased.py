"""Which of a snapshot's messages must no longer be spoken from."""

from collections.abc import Sequence
from dataclasses import replace

from shaney.engine.chain import MOST_ERASED, Extent
from shaney.models import Erasure
from shaney.store import erasures, feed, selections
from shaney.store.store import Session


def since(
    session: Session,
    extent: Extent,
    guild_id: int,
    unsaved: Sequence[Erasure],
    newcomer_time: int,
    among: Sequence[int] | None = None,
) -> set[int] | None:
    """Those removed, held back, or yet to be reached by an erasure. None if they are too many."""
    removed = feed.removed(session, extent.sources, extent.cursor.removed, MOST_ERASED)
    if len(removed) == MOST_ERASED:
        return None
    erased = {row.message_id for row in removed}
    if newcomer_time:
        erased.update(feed.held_back(session, extent.sources, newcomer_time))
    for erasure in [*unsaved, *erasures.under_way(session, guild_id).values()]:
        selection = erasure.selection
        if selection.thread_id:  # Whatever its channel, since imported copies share their ids.
            erased.update(selections.ids(session, replace(selection, ids=among)))
            continue
        named = extent.sources if selection.channel_ids is None else selection.channel_ids
        if not (channel_ids := [*extent.sources.intersection(named)]):
            continue
        if selection.ids is not None:
            erased.update(selection.ids)
            continue
        selection = replace(selection, channel_ids=channel_ids, ids=among)
        covered = feed.covered(session, selection, extent.reach, MOST_ERASED)
        if len(covered) == MOST_ERASED:
            return None
        erased.update(covered)
    return erased
