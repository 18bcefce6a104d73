"""Joining the choices in a backup with those in the present store."""

from collections.abc import Collection
from dataclasses import replace

from sqlalchemy import delete, select, update

from shaney.clock import FOREVER, first_id_at
from shaney.models import Server
from shaney.store import channels, schema, servers
from shaney.store.channels import Cause
from shaney.store.database import insert_new
from shaney.store.schema import disabled_stretches, members
from shaney.store.store import Session


def take_missing_choices(present: Session, backup: Session, dropped: Collection[int]) -> None:
    """Where both have one, the present's stands. Channels `dropped` since stay so."""
    known = {channel.id for channel in channels.every(present)}
    for table in (schema.guilds, members, schema.tombstones, schema.audit):
        for rows in backup.sql.execute(select(table)).mappings().partitions(5000):
            insert_new(present.sql, table, list(map(dict, rows)))
    kept = select(schema.channels).where(schema.channels.c.id.not_in(dropped))
    insert_new(present.sql, schema.channels, [row._asdict() for row in backup.sql.execute(kept)])
    of_kept = select(disabled_stretches).where(disabled_stretches.c.channel_id.not_in(dropped))
    for row in backup.sql.execute(of_kept).all():
        stretch = row._asdict()
        if row.channel_id in known and row.end_id == FOREVER:
            stretch["end_id"] = first_id_at(present.now)  # Its present settings would not end it.
        insert_new(present.sql, disabled_stretches, [stretch])


def take_stricter_choices(present: Session, backup: Session, taken_at: int) -> None:
    """For a store that never knew the backup's, such as one made after the first was lost."""
    chosen = {server.id: server for server in servers.every(present)}
    for then in servers.every(backup):
        if now := chosen.get(then.id):
            servers.save(present, _stricter(then, now))
    for row in backup.sql.execute(select(members).where(members.c.learn_from > 0)).all():
        laxer = (members.c.id == row.id) & (members.c.learn_from < row.learn_from)
        present.sql.execute(update(members).where(laxer).values(learn_from=row.learn_from))
    _reveal_time_before(present, taken_at)


def _stricter(then: Server, now: Server) -> Server:
    return replace(
        now,
        blocked=then.blocked | now.blocked,
        filter=then.filter if now.filter == Server.filter else now.filter,
        newcomers=then.newcomers if now.newcomers is None else now.newcomers,
        ignored_members=then.ignored_members | now.ignored_members,
        ignored_roles=then.ignored_roles | now.ignored_roles,
    )


def _reveal_time_before(present: Session, taken_at: int) -> None:
    """A newer backup knows some of the time that an older one had to shut out."""
    stretch = disabled_stretches.c
    earlier = (stretch.cause == Cause.RESTORED) & (stretch.start_id < taken_at)
    removing = delete(disabled_stretches).where(earlier).returning(disabled_stretches)
    rest = [row._asdict() | {"start_id": taken_at} for row in present.sql.execute(removing).all()]
    insert_new(present.sql, disabled_stretches, [row for row in rest if row["end_id"] > taken_at])
