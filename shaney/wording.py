"""Phrases that both the bot and the terminal use."""

from collections import Counter

from shaney.clock import FOREVER, ID_TIME_SHIFT, time_of, to_datetime
from shaney.models import Backfill
from shaney.translation import Text, joined, plural, tr, verbatim

MORE_UNREAD = tr(
    "**There is more history that I haven't read.** `/shaney backfill` in a channel reads the rest."
)

# Why an import skips a record, by the English words under which it is counted.
_REASONS = {
    str(reason): reason
    for reason in (
        tr("system messages"),
        tr("from bots"),
        tr("forwarded"),
        tr("replaced by an edit"),
        tr("too long"),
        tr("with no text to learn"),
        tr("edited"),
        tr("already known"),
        tr("from members who opted out"),
        tr("from members that the server ignores"),
        tr("deleted, edited or forgotten earlier"),
        tr("written while the channel was disabled"),
        tr("past the channel's retention"),
    )
}


def skipped_counts(counts: Counter[str]) -> list[Text]:
    """Give a line to each reason for which an import skipped some records, commonest first."""
    return [
        tr("{count} {reason}", count=count, reason=_REASONS[reason])
        for reason, count in counts.most_common()
    ]


def moment(at: int) -> Text:
    """Say when a Discord id was made, to the minute."""
    if at >> ID_TIME_SHIFT == 0:
        return tr("an unknown time")
    return verbatim(f"{to_datetime(time_of(at)):%Y-%m-%d %H:%M} UTC")


def backfill_counts(*backfills: Backfill) -> Text:
    return plural(
        "{count} message read, {learned} newly learned.",
        "{count} messages read, {learned} newly learned.",
        sum(backfill.read for backfill in backfills),
        learned=sum(backfill.learned for backfill in backfills),
    )


def backfill_progress(backfill: Backfill) -> Text:
    """Say how much a backfill has read, and whether its limit has left more."""
    has_hit_limit = backfill.read >= (backfill.most or FOREVER)
    return joined(backfill_counts(backfill), MORE_UNREAD if has_hit_limit else None)


def still_listening(message_count: int) -> Text:
    """Explain that there are too few messages to speak from."""
    return plural(
        "I'm still listening. I have {count} message so far, too little to say anything of my own. "
        "I learn from members talking to each other.",
        "I'm still listening. I have {count} messages so far, too little to say anything of my "
        "own. I learn from members talking to each other.",
        message_count,
    )
