"""Copying a whole store, and putting a backup in place without undoing what was chosen since."""

from collections.abc import Callable, Collection, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

from sqlalchemy import URL, Row, delete, func, insert, select, update

from shaney.clock import FOREVER, first_id_at
from shaney.errors import ShaneyError
from shaney.models import Erasure, Message, Selection, Server
from shaney.store import schema
from shaney.store.messages import erasures, gate, removals, selections, senders
from shaney.store.opening import migrate, scratch_folder
from shaney.store.rows import BATCH_ROWS, insert_new
from shaney.store.schema import channels, members, messages, state, stretches, tombstones
from shaney.store.settings import Cause, all_channels, all_servers, save_server, stop_learning
from shaney.store.store import Database, Session, Store


def back_up(store: Store, path: Path, advance: Callable[[int], None]) -> None:
    """Copy the store to a private SQLite file. From PostgreSQL, `advance` counts the rows."""
    if path.exists():
        raise ShaneyError(f"{path} already exists. Choose a new name, or remove it first.")
    taken_at = first_id_at(store.clock())
    with scratch_folder(path.parent) as folder:
        temp_file = folder / "backup.db"
        temp_file.touch(mode=0o600)
        url = URL.create("sqlite", database=str(temp_file))
        if store.database.file:
            with store.database.connect() as connection:
                connection.exec_driver_sql("VACUUM INTO ?", (str(temp_file),))
        else:
            copy_store(store, url, advance)
        with closing(Database(url)) as backup, backup.writing() as connection:
            unaware_from = func.coalesce(state.c.unaware_from, taken_at)
            connection.execute(update(state).values(unaware_from=unaware_from))
        temp_file.replace(path)


def copy_store(store: Store, url: URL, advance: Callable[[int], None]) -> None:
    """Fill an empty database, all or nothing. Text stays sealed with the same key."""
    with closing(Database(url)) as target, target.writing() as new, store.database.reading() as old:
        migrate(new)
        if any(new.scalar(select(func.count()).select_from(each)) for each in (channels, members)):
            raise ShaneyError(f"{target.name} already holds Shaney's data. Nothing was changed.")
        for table in schema.metadata.sorted_tables:
            new.execute(delete(table))
            if table is schema.removals:
                continue  # Only running processes need the log.
            # Where a database numbers the rows itself, the new one does so in the same order.
            columns = [column for column in table.c if column is not table.autoincrement_column]
            query = select(*columns).order_by(*table.primary_key)
            if table is schema.texts:
                query = query.where(table.c.id.in_(select(messages.c.text_id)))
            found = old.execute(query, execution_options={"yield_per": BATCH_ROWS})
            for rows in found.mappings().partitions():
                new.execute(insert(table), [dict(row) for row in rows])
                advance(len(rows))


def backup_time(backup: Session) -> int:
    """Return a backup's time as a Discord id or, if it is unmarked, that of its last message."""
    marked: int | None = backup.sql.scalar(select(state.c.unaware_from))
    return marked or max((row.read_to + 1 for row in _channels(backup).values()), default=0)


def knows_since(present: Session, backup: Session) -> bool:
    """Whether a store has seen every choice made since a backup was taken."""
    now = present.sql.execute(select(state)).one()
    then = backup.sql.execute(select(state)).one()
    marks = _channels(present)
    # A store that is behind the backup is an older copy. Its marks alone cannot show that, since
    # an earlier restore also moves them back.
    is_behind = now.last_text < then.last_text and any(
        key in marks and marks[key].read_to < row.read_to for key, row in _channels(backup).items()
    )
    return not (now.unaware_from or is_behind) and now.aware_from <= backup_time(backup)


def restore_backup(present: Session, backup: Session, advance: Callable[[int], None]) -> None:
    """Replace the present messages with the backup's, except for those erased since.

    The present settings and opt-outs stand, and the backup only fills in what they lack.
    """
    is_aware = knows_since(present, backup)
    if id_key := backup.sql.scalar(select(state.c.id_key)):
        present.sql.execute(update(state).values(id_key=id_key))
    finish_erasures(present)
    later = _channels(present)
    earlier = _channels(backup)
    dropped = {place_id for place_id, _ in _dropped(present) - _dropped(backup)}
    if not is_aware:
        present.sql.execute(update(state).values(unaware_from=backup_time(backup)))
        _merge_stricter_choices(present, backup, backup_time(backup))
    _copy_missing_choices(present, backup, dropped)
    for channel_id in later.keys() - earlier.keys():
        _remove_all_but(present, backup, channel_id)
        _rewind_mark(present, channel_id, later[channel_id].learn_from)
    for channel_id, then in earlier.items():
        _remove_all_but(present, backup, channel_id)
        _rewind_mark(present, channel_id, then.read_to)
        now = later.get(channel_id, then)
        if channel_id not in dropped and not _was_reset(then, now, is_aware):
            kept = _unexpired(backup, then, now)
            while batch := list(islice(kept, gate.MAX_BATCH)):
                gate.admit(present, batch, asked=True)
                advance(len(batch))
    opted_out = select(members.c.id).filter_by(learn_from=FOREVER)
    for user_id in present.sql.scalars(opted_out).all():
        erasures.begin(present, Erasure.of_member(user_id))
    finish_erasures(present)
    senders.prune(present)


def finish_erasures(session: Session) -> None:
    for number, erasure in erasures.under_way(session).items():
        for part in selections.split(erasure.selection):
            while erasures.step(session, replace(erasure, selection=part)):
                pass
        erasures.end(session, number)


def shut_out_unknown_time(session: Session) -> tuple[int | None, dict[int, int]]:
    """If this store comes from a backup, learn nothing from the time since it was taken.

    Return the id at which that time starts, if any, and such an id for each channel yet to be told.
    """
    since: int | None = session.sql.scalar(select(state.c.unaware_from))
    if since is not None:
        now = first_id_at(session.now)
        for channel in all_channels(session):
            stop_learning(session, channel.id, Cause.RESTORED, since, now)
        is_untold = channels.c.restored_from.is_(None) | (channels.c.restored_from > since)
        untold = update(channels).where(channels.c.enabled, is_untold)
        session.sql.execute(untold.values(restored_from=since))
        session.sql.execute(update(state).values(unaware_from=None, aware_from=now))
    rows = _channels(session).values()
    return since, {row.id: row.restored_from for row in rows if row.restored_from is not None}


def note_told(session: Session, channel_id: int) -> None:
    session.sql.execute(update(channels).filter_by(id=channel_id).values(restored_from=None))


def _channels(session: Session) -> dict[int, Row[Any]]:
    return {row.id: row for row in session.sql.execute(select(channels))}


def _dropped(session: Session) -> set[tuple[int, int]]:
    """Return the id of each channel that was dropped, with the time when it was."""
    query = select(tombstones.c.place_id, tombstones.c.version)
    rows = session.sql.execute(query.filter_by(message_id=removals.WHOLE_CHANNEL))
    return {(row.place_id, row.version) for row in rows}


def _was_reset(then: Row[Any], now: Row[Any], is_aware: bool) -> bool:
    # Format 1 kept no time of a reset, but moved the point that learning starts from.
    return bool(now.reset_at > then.reset_at or (is_aware and now.learn_from > then.learn_from))


def _unexpired(backup: Session, then: Row[Any], now: Row[Any]) -> Iterator[Message]:
    """Yield a channel's messages from the backup, without those that have expired since."""
    for message in selections.oldest_first(backup, Selection([then.id])):
        has_expired = then.expired_to < now.expired_to and message.time < now.expired_to
        if message.imported or not has_expired:
            yield message


def _rewind_mark(present: Session, channel_id: int, mark: int) -> None:
    ahead = (channels.c.id == channel_id) & (channels.c.read_to > mark)
    present.sql.execute(update(channels).where(ahead).values(read_to=mark))
    present.sql.execute(delete(schema.backfills).filter_by(channel_id=channel_id))


def _remove_all_but(present: Session, backup: Session, channel_id: int) -> None:
    """Remove a channel's messages that the backup lacks. The rest stay, with their edits."""
    whole = Selection([channel_id])
    extra = set(selections.ids(present, whole)) - set(selections.ids(backup, whole))
    for part in selections.split(replace(whole, ids=sorted(extra))):
        removals.remove(present, selections.condition(part))


def _copy_missing_choices(present: Session, backup: Session, dropped: Collection[int]) -> None:
    """Copy the choices that only the backup has, except those of channels `dropped` since."""
    known = {channel.id for channel in all_channels(present)}
    for table in (schema.guilds, members, tombstones, schema.audit):
        for rows in backup.sql.execute(select(table)).mappings().partitions(BATCH_ROWS):
            insert_new(present.sql, table, [dict(row) for row in rows])
    for key in (channels.c.id, schema.senders.c.channel_id):
        kept = backup.sql.execute(select(key.table).where(key.not_in(dropped)))
        insert_new(present.sql, key.table, [row._asdict() for row in kept])
    of_kept = select(stretches).where(stretches.c.channel_id.not_in(dropped))
    for row in backup.sql.execute(of_kept).all():
        stretch = row._asdict()
        if row.channel_id in known and row.end_id == FOREVER:
            stretch["end_id"] = first_id_at(present.now)  # Its present settings would not end it.
        insert_new(present.sql, stretches, [stretch])


def _merge_stricter_choices(present: Session, backup: Session, taken_at: int) -> None:
    """Keep the stricter of each pair of choices, for a store made after the first was lost."""
    chosen = {server.id: server for server in all_servers(present)}
    for then in all_servers(backup):
        if now := chosen.get(then.id):
            save_server(present, _stricter(then, now))
    for row in backup.sql.execute(select(members).where(members.c.learn_from > 0)).all():
        less_strict = (members.c.id == row.id) & (members.c.learn_from < row.learn_from)
        present.sql.execute(update(members).where(less_strict).values(learn_from=row.learn_from))
    _reopen_time_before(present, taken_at)


def _stricter(then: Server, now: Server) -> Server:
    blocked = then.blocked | now.blocked
    return replace(
        now,
        blocked=blocked,
        allowed=(then.allowed | now.allowed) - blocked,
        language=now.language or then.language,
        filter=then.filter if now.filter == Server.filter else now.filter,
        newcomers=then.newcomers if now.newcomers is None else now.newcomers,
        ignored_members=then.ignored_members | now.ignored_members,
        ignored_roles=then.ignored_roles | now.ignored_roles,
    )


def _reopen_time_before(present: Session, taken_at: int) -> None:
    """Allow learning again from the time that an older backup shut out and this one covers."""
    stretch = stretches.c
    earlier = (stretch.cause == Cause.RESTORED) & (stretch.start_id < taken_at)
    removing = delete(stretches).where(earlier).returning(stretches)
    rest = [row._asdict() | {"start_id": taken_at} for row in present.sql.execute(removing).all()]
    insert_new(present.sql, stretches, [row for row in rest if row["end_id"] > taken_at])
