"""Members' choices, which hold in every server. Only those who made one have a row."""

from dataclasses import asdict

from sqlalchemy import select, update

from shaney.clock import FOREVER
from shaney.models import Member
from shaney.store.database import insert_new
from shaney.store.schema import members
from shaney.store.store import Session


def find(session: Session, user_id: int) -> Member:
    row = session.sql.execute(select(members).where(members.c.id == user_id)).first()
    return Member(*row) if row else Member(user_id)


def opt_out(session: Session, user_id: int) -> None:
    _change(session, user_id, learn_from=FOREVER, imitation=False)


def opt_in(session: Session, user_id: int, at: int) -> None:
    """Learn from them again, but nothing from before."""
    if find(session, user_id).opted_out:
        _change(session, user_id, learn_from=at)


def allow_imitation(session: Session, user_id: int, allowed: bool) -> None:
    _change(session, user_id, imitation=allowed)


def _change(session: Session, user_id: int, **values: int) -> None:
    insert_new(session.sql, members, [asdict(Member(user_id))])
    session.sql.execute(update(members).where(members.c.id == user_id).values(values))
