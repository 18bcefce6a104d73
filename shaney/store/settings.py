"""What admins and members have chosen, and the stretches of time that are never learned from."""

from collections.abc import Callable, Collection
from dataclasses import asdict
from enum import IntEnum

from sqlalchemy import delete, select, update

from shaney.clock import DAY, FOREVER, first_id_at
from shaney.models import Channel, Identity, Member, Server
from shaney.store import progress, schema
from shaney.store.messages.removals import WHOLE_CHANNEL, Tombstone, add_tombstones
from shaney.store.rows import insert_new, select_fields, stored_fields
from shaney.store.schema import backfills, channels, guilds, members, posts, stretches
from shaney.store.store import Session

GRACE = 7 * DAY  # How long a server's data outlives the bot's removal from it.

_CHANNEL_FIELDS = stored_fields(Channel, channels, except_for=["was_ever_enabled"])
_SERVER_FIELDS = stored_fields(Server, guilds, except_for=["id"])
_SEALED_LISTS = ("blocked", "allowed")

_IDS = ("ignored_members", "ignored_roles")
_CHANNELS = select_fields(Channel, channels, was_ever_enabled=channels.c.learn_from != FOREVER)
_SERVERS = select_fields(Server, guilds)
_MEMBERS = select_fields(Member, members)


class Cause(IntEnum):
    """Why a stretch of a channel's time is not learned from."""

    DISABLED = 0
    HIDDEN = 1
    RESTORED = 2
    PAUSED = 3
    ONLY_TALKING = 4
    REMOVED = 5


# Channels


def all_channels(session: Session) -> list[Channel]:
    return [Channel(*row) for row in session.sql.execute(_CHANNELS)]


def find_channel(session: Session, channel_id: int) -> Channel | None:
    row = session.sql.execute(_CHANNELS.where(channels.c.id == channel_id)).first()
    return Channel(*row) if row else None


def channel_ids_in(session: Session, guild_id: int) -> list[int]:
    return list(session.sql.scalars(select(channels.c.id).where(channels.c.guild_id == guild_id)))


def add_channel(session: Session, guild_id: int, channel_id: int) -> Channel:
    insert_new(session.sql, guilds, [{"id": guild_id}])
    new = _channel_row(Channel(channel_id, guild_id)) | {"learn_from": FOREVER, "read_to": 0}
    insert_new(session.sql, channels, [new])
    return find_channel(session, channel_id) or Channel(channel_id, guild_id)


def save_channel(session: Session, channel: Channel, at: int) -> None:
    """Store a channel's settings, and stop or resume learning at the id `at` to match them."""
    before = add_channel(session, channel.guild_id, channel.id)
    if before.guild_id != channel.guild_id:  # An import named the wrong server.
        rows = update(schema.messages).filter_by(channel_id=channel.id)
        session.sql.execute(rows.values(guild_id=channel.guild_id))
    this = update(channels).where(channels.c.id == channel.id)
    session.sql.execute(this.values(_channel_row(channel)))
    if channel.enabled and not before.was_ever_enabled:
        session.sql.execute(this.values(learn_from=at, read_to=at))
    elif channel.enabled:
        resume_learning(session, channel.id, Cause.DISABLED, at)
    elif before.enabled:
        stop_learning(session, channel.id, Cause.DISABLED, at)
        progress.end_backfill(session, channel.id)
    if before.learns and not channel.learns:
        stop_learning(session, channel.id, Cause.ONLY_TALKING, at)
        progress.end_backfill(session, channel.id)
    elif channel.learns and not before.learns:
        resume_learning(session, channel.id, Cause.ONLY_TALKING, at)
    is_pause_moved = channel.paused_until != before.paused_until
    if is_pause_moved or channel.pauses_learning != before.pauses_learning:
        resume_learning(session, channel.id, Cause.PAUSED, at)
        if channel.pauses_learning:
            _add_stretch(session, channel.id, Cause.PAUSED, at, first_id_at(channel.paused_until))


def stop_learning(
    session: Session, channel_id: int, cause: Cause, start: int | None, end: int = FOREVER
) -> None:
    """Shut out a stretch of a channel's time, unless one with the same cause is still open.

    With no `start`, it begins just after the last message that is known to have been in view.
    """
    stretch = stretches.c
    these = (stretch.channel_id == channel_id) & (stretch.cause == cause)
    if session.sql.scalar(select(stretch.end_id).where(these, stretch.end_id == FOREVER)):
        return
    if start is None:
        start = max(progress.mark(session, channel_id), progress.newest_id(session, channel_id)) + 1
    if start < end:
        _add_stretch(session, channel_id, cause, start, FOREVER)
        resume_learning(session, channel_id, cause, end)


def resume_learning(session: Session, channel_id: int, cause: Cause, at: int) -> None:
    """End the channel's stretches that have this cause and run past `at`."""
    stretch = stretches.c
    this = (stretch.channel_id == channel_id) & (stretch.cause == cause) & (stretch.end_id > at)
    closing = update(stretches).where(this).values(end_id=at)
    for start in session.sql.scalars(closing.returning(stretch.start_id)).all():
        if progress.mark(session, channel_id) + 1 >= start:
            # There is nothing in the stretch to catch up on.
            progress.move_marks(session, {channel_id: at - 1})


def note_joining(session: Session, channel_id: int, joined_at: int) -> None:
    """Shut out the time between a channel's mark and the bot's joining, when it was away."""
    resume_learning(session, channel_id, Cause.REMOVED, joined_at)
    absences = select(stretches).filter_by(channel_id=channel_id, cause=Cause.REMOVED)
    if not session.sql.execute(absences.filter_by(end_id=joined_at)).first():
        stop_learning(session, channel_id, Cause.REMOVED, None, joined_at)


def note_expiry(session: Session, channel_ids: Collection[int], time: int) -> None:
    """Keep older messages out unless they are asked for, even if retention is lengthened."""
    behind = channels.c.id.in_(channel_ids) & (channels.c.expired_to < time)
    session.sql.execute(update(channels).where(behind).values(expired_to=time))


def note_reset(session: Session, channel_ids: Collection[int], at: int) -> None:
    """Stop learning anything that was written before a reset."""
    these = update(channels).where(channels.c.id.in_(channel_ids))
    session.sql.execute(these.values(reset_at=at))
    session.sql.execute(these.where(channels.c.learn_from < at).values(learn_from=at))
    session.sql.execute(delete(backfills).where(backfills.c.channel_id.in_(channel_ids)))


def drop_channels(session: Session, channel_ids: Collection[int]) -> None:
    """Remove everything about some channels but their messages, which an erasure takes."""
    dropping = delete(channels).where(channels.c.id.in_(channel_ids)).returning(channels)
    gone = session.sql.execute(dropping).all()
    add_tombstones(session, [Tombstone(c.guild_id, c.id, WHOLE_CHANNEL, session.now) for c in gone])
    for table in (stretches, backfills, posts, schema.senders):
        session.sql.execute(delete(table).where(table.c.channel_id.in_(channel_ids)))


def _add_stretch(session: Session, channel_id: int, cause: Cause, start: int, end: int) -> None:
    row = {"channel_id": channel_id, "start_id": start, "end_id": end, "cause": cause}
    if start < end:
        insert_new(session.sql, stretches, [row])


def _channel_row(channel: Channel) -> dict[str, object]:
    return {name: getattr(channel, name) for name in _CHANNEL_FIELDS}


# Servers


def all_servers(session: Session) -> list[Server]:
    servers = []
    for row in session.sql.execute(_SERVERS):
        values = row._asdict()
        for name in _SEALED_LISTS:
            lines = session.cipher.open(values[name]) if values[name] else ""
            values[name] = frozenset(lines.splitlines())
        values |= {name: frozenset(values[name] or ()) for name in _IDS}
        servers.append(Server(**values))
    return servers


def save_server(session: Session, server: Server) -> None:
    values = {name: getattr(server, name) for name in _SERVER_FIELDS}
    for name in _SEALED_LISTS:
        values[name] = session.cipher.seal_one("\n".join(sorted(values[name])))
    values |= {name: sorted(values[name]) for name in _IDS}
    insert_new(session.sql, guilds, [{"id": server.id}])
    session.sql.execute(update(guilds).where(guilds.c.id == server.id).values(values))


def note_presence(session: Session, bot_id: int, guild_ids: Collection[int]) -> None:
    """Record that the bot is in these servers, which cancels any grace period."""
    has_changed = guilds.c.bot_id.is_distinct_from(bot_id) | guilds.c.left_at.is_not(None)
    these = update(guilds).where(guilds.c.id.in_(guild_ids), has_changed)
    session.sql.execute(these.values(bot_id=bot_id, left_at=None))


def save_identity(session: Session, guild_id: int, identity: Identity) -> None:
    note_presence(session, identity.user_id, [guild_id])
    if find_identity(session, guild_id) != identity:
        this = update(guilds).filter_by(id=guild_id)
        session.sql.execute(this.values(bot_role_id=identity.role_id, bot_names=identity.names))


def find_identity(session: Session, guild_id: int) -> Identity:
    row = session.sql.execute(select(guilds).filter_by(id=guild_id)).first()
    if row is None or row.bot_id is None:
        return Identity()
    return Identity(row.bot_id, row.bot_role_id or 0, tuple(row.bot_names or Identity().names))


def note_absence(session: Session, bot_id: int, guild_ids: Collection[int]) -> None:
    """Start the grace period of those servers that this same bot was last seen in."""
    was_present = (guilds.c.bot_id == bot_id) & guilds.c.left_at.is_(None)
    these = update(guilds).where(guilds.c.id.in_(guild_ids), was_present)
    session.sql.execute(these.values(left_at=session.now))


def sync_presence(
    session: Session, bot_id: int, present: Collection[int], owns: Callable[[int], bool]
) -> None:
    """Record which of the servers that a shard `owns` the bot is in, and which it has left."""
    note_presence(session, bot_id, present)
    known = filter(owns, session.sql.scalars(select(guilds.c.id)).all())
    note_absence(session, bot_id, [guild_id for guild_id in known if guild_id not in present])


def servers_long_gone(session: Session, bot_id: int) -> list[int]:
    gone = (guilds.c.bot_id == bot_id) & (guilds.c.left_at <= session.now - GRACE)
    return list(session.sql.scalars(select(guilds.c.id).where(gone)))


def drop_server(session: Session, guild_id: int) -> None:
    of_messages = delete(schema.tombstones).where(schema.tombstones.c.message_id != WHOLE_CHANNEL)
    session.sql.execute(of_messages.filter_by(guild_id=guild_id))
    for table in (schema.audit, posts):
        session.sql.execute(delete(table).where(table.c.guild_id == guild_id))
    session.sql.execute(delete(guilds).where(guilds.c.id == guild_id))


# Members


def find_member(session: Session, user_id: int) -> Member:
    row = session.sql.execute(_MEMBERS.where(members.c.id == user_id)).first()
    return Member(*row) if row else Member(user_id)


def opt_out(session: Session, user_id: int) -> None:
    _change_member(session, user_id, learn_from=FOREVER, imitation=False)
    session.sql.execute(update(posts).filter_by(subject_id=user_id).values(subject_id=0))


def opt_in(session: Session, user_id: int, at: int) -> None:
    if find_member(session, user_id).opted_out:
        _change_member(session, user_id, learn_from=at)


def allow_imitation(session: Session, user_id: int, allowed: bool) -> None:
    _change_member(session, user_id, imitation=allowed)


def _change_member(session: Session, user_id: int, **values: int) -> None:
    insert_new(session.sql, members, [asdict(Member(user_id))])
    session.sql.execute(update(members).where(members.c.id == user_id).values(values))
