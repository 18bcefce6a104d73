"""Phrases that both the bot and the terminal use."""

from shaney.clock import time_of, to_datetime
from shaney.models import Backfill


def counted(count: int, noun: str = "message") -> str:
    return f"1 {noun}" if count == 1 else f"{count:,} {noun}s"


def moment(at: int) -> str:
    """When a Discord id was made."""
    return f"{to_datetime(time_of(at)):%Y-%m-%d %H:%M} UTC" if at >> 22 else "an unknown time"


def backfill_progress(backfill: Backfill) -> str:
    return f"{backfill.read:,} messages read, {backfill.learned:,} newly learned"


def still_listening(message_count: int) -> str:
    return (
        f"I'm still listening. I have {counted(message_count)} so far, too little to say anything "
        "of my own. I learn from members talking to each other."
    )
