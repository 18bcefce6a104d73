"""Phrases that both the bot and the terminal use."""

from collections import Counter
from enum import Enum

from shaney.clock import ID_TIME_SHIFT, time_of, to_datetime
from shaney.models import Backfill
from shaney.translation import Text, plural, tr, verbatim

MORE_UNREAD = tr(
    "**There is more history that I haven't read.** `/shaney backfill` in a channel reads the rest."
)
LINK_HINT = tr(
    "`/shaney link` offers each member their own messages, so that they can play with `/guess`, "
    "`/scene` and `/babble like:`."
)


class Outcome(Enum):
    """What became of a record or a message, in the words of an import's summary."""

    LEARNED = verbatim("learned")
    SYSTEM = tr("system messages")
    BOT = tr("from bots")
    FORWARDED = tr("forwarded")
    REPLACED = tr("replaced by an edit")
    TOO_LONG = tr("too long")
    EMPTY = tr("with no text to learn")
    EDITED = tr("edited")
    KNOWN = tr("already known")
    OPTED_OUT = tr("from members who opted out")
    IGNORED = tr("from members that the server ignores")
    ERASED = tr("deleted, edited or forgotten earlier")
    UNINVITED = tr("written while the channel was disabled")
    EXPIRED = tr("past the channel's retention")

    def counted(self, count: int) -> Text:
        words = tr("system message") if self is Outcome.SYSTEM and count == 1 else self.value
        return tr("{count} {reason}", count=count, reason=words)


def import_summary(outcomes: Counter[Outcome]) -> list[Text]:
    learned = outcomes[Outcome.LEARNED]
    totals = plural(
        "Learned {count} message, and skipped {skipped}.",
        "Learned {count} messages, and skipped {skipped}.",
        learned,
        skipped=outcomes.total() - learned,
    )
    return [totals, *skipped_counts(outcomes)]


def skipped_counts(outcomes: Counter[Outcome]) -> list[Text]:
    return [each.counted(n) for each, n in outcomes.most_common() if each != Outcome.LEARNED]


def moment(at: int) -> Text:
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


def still_listening(message_count: int) -> Text:
    return plural(
        "I'm still listening. I have {count} message so far, too little to say anything of my own. "
        "I learn from members talking to each other.",
        "I'm still listening. I have {count} messages so far, too little to say anything of my "
        "own. I learn from members talking to each other.",
        message_count,
    )
