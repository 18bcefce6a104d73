from shaney.clock import first_id_at, now, time_of
from shaney.models import Channel, Erasure, Message, Reason, Selection
from shaney.store.messages import erasures, selections
from shaney.store.settings import save_channel
from shaney.text.cleaning import without_holes

GUILD, CHANNEL, AUTHOR = 1, 10, 100
START = first_id_at(now())


class MovableClock:
    """The real time, plus however far `ahead` a test has set it."""

    def __init__(self):
        self.ahead = 0

    def __call__(self):
        return now() + self.ahead


def at(second):
    """Return the Discord id of some seconds after the tests began."""
    return START + (second * 1000 << 22)


def message(second, text="some words", channel=CHANNEL, thread=None, author=AUTHOR, **more):
    return Message(at(second), GUILD, channel, thread, author, time_of(at(second)), text, **more)


def enable(store, channel_id=CHANNEL, second=0, **settings):
    store.write(
        save_channel, Channel(channel_id, GUILD, **{"enabled": True} | settings), at(second)
    )


def erase(store, reason=Reason.FORGET, second=0, **selection):
    """Run a whole erasure, as another process would."""
    number, begun = store.write(
        erasures.begin, Erasure(reason, Selection(**selection), GUILD, at(second))
    )
    while store.write(erasures.step, begun):
        pass
    store.write(erasures.end, number)


def stored(store, channel_id=CHANNEL):
    with store.reading() as session:
        return [
            without_holes(kept.text)
            for kept in selections.oldest_first(session, Selection([channel_id]))
        ]
