"""How many laughing reactions each stored message has. Who reacted is never kept."""

from collections.abc import Collection, Sequence

from sqlalchemy import bindparam, select

from shaney.models import Laughs, Message
from shaney.store.rows import update_messages
from shaney.store.schema import HAS_LAUGHS, messages
from shaney.store.store import Session

_COUNTS = select(messages.c.sequence, messages.c.guild_id, messages.c.id, messages.c.laughs).where(
    messages.c.id.in_(bindparam("ids"))
)
_NEWEST = (
    select(messages.c.id, messages.c.laughs)
    .where(messages.c.channel_id.in_(bindparam("channels")), HAS_LAUGHS)
    .order_by(messages.c.time.desc())
    .limit(bindparam("limit"))
)


def apply(session: Session, updates: Sequence[Laughs]) -> None:
    """Apply updates of reactions, in order. Only a stored count that changes is written."""
    if not updates:
        return
    rows = session.sql.execute(_COUNTS, {"ids": [each.message_id for each in updates]}).all()
    counts = {(row.guild_id, row.id): row.laughs or 0 for row in rows}
    for each in updates:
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
    return [
        Laughs(message.guild_id, message.id, message.laughs, is_total=True)
        for message in fetched
        if message.laughs is not None
    ]


def newest(session: Session, channel_ids: Collection[int], limit: int) -> dict[int, int]:
    return dict(session.sql.execute(_NEWEST, {"channels": list(channel_ids), "limit": limit}).all())
