"""How many laughing reactions each stored message has. Who reacted is never kept."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, select

from shaney.clock import FOREVER
from shaney.models import Laughs, Message
from shaney.store.rows import update_messages
from shaney.store.schema import HAS_LAUGHS, members, messages
from shaney.store.store import Session

_COLUMNS = messages.c["sequence", "guild_id", "id", "author_id", "laughs"]
_COUNTS = select(*_COLUMNS).where(messages.c.id.in_(bindparam("ids")))
_OPTED_OUT = select(members.c.id).filter_by(learn_from=FOREVER)
_IS_HERE = messages.c.channel_id.in_(bindparam("channels"))
_WITH_LAUGHS = select(messages.c.id, messages.c.laughs).where(_IS_HERE, HAS_LAUGHS)
_NEWEST = _WITH_LAUGHS.order_by(messages.c.time.desc()).limit(2000)


def apply(session: Session, updates: Sequence[Laughs]) -> None:
    """Apply updates of reactions, in order, but none by an author or by one who opted out."""
    if not updates:
        return
    rows = session.sql.execute(_COUNTS, {"ids": [each.message_id for each in updates]}).all()
    counts = {(row.guild_id, row.id): row.laughs or 0 for row in rows}
    authors = {(row.id, row.author_id) for row in rows}
    reacting = members.c.id.in_({each.by for each in updates})
    opted_out = set(session.sql.scalars(_OPTED_OUT.where(reacting)))
    for each in updates:
        if each.by in opted_out or (each.message_id, each.by) in authors:
            continue
        key = each.guild_id, each.message_id
        earlier = 0 if each.is_total else counts.get(key, 0)
        counts[key] = max(earlier + each.count, 0)
    changes = [
        {"row": row.sequence, "laughs": counts[row.guild_id, row.id]}
        for row in rows
        if counts[row.guild_id, row.id] != (row.laughs or 0)
    ]
    update_messages(session.sql, changes)


def totals(fetched: Sequence[Message]) -> list[Laughs]:
    counted = (message for message in fetched if message.laughs is not None)
    return [Laughs(each.guild_id, each.id, each.laughs or 0, is_total=True) for each in counted]


def newest(session: Session, channel_ids: Collection[int]) -> dict[int, int]:
    return dict(session.sql.execute(_NEWEST, {"channels": list(channel_ids)}).all())
