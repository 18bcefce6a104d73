"""What waits in the intake's queue: events from Discord, and jobs.

An item is vital if it is a choice or an erasure, which nothing could bring back once lost.
"""

import asyncio
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from typing import Any, TypeGuard

from shaney.models import Deletion, Laughs, Message
from shaney.store import progress
from shaney.store.messages import gate, laughs, removals
from shaney.store.store import Session
from shaney.text.calling import clean_messages


@dataclass(slots=True)
class Event:
    """A message, an edit, a deletion or a laugh. Consecutive ones share a commit."""

    change: Message | Deletion | Laughs
    moves_mark: bool = False  # Whether the next catch-up may start after this message.
    number: int = 0  # Its place in the order of all items.
    has_failed: bool = False

    @property
    def erased_ids(self) -> Sequence[int]:
        """The messages whose stored text must not be used again, being deleted or edited."""
        if isinstance(self.change, Deletion):
            return self.change.message_ids
        if isinstance(self.change, Message) and self.change.version:
            return [self.change.id]
        return []

    @property
    def is_vital(self) -> bool:
        return bool(self.erased_ids)


@dataclass(slots=True)
class Job:
    query: Callable[[Session], Any]
    done: asyncio.Future[Any]
    is_vital: bool = False
    subject: Hashable = None  # What a choice is about, if a later one can replace it.
    only_if_held: bool = False
    if_no_room: Callable[[], None] | None = None
    number: int = 0
    has_failed: bool = False

    def finish(self, result: object) -> None:
        if not self.done.cancelled():
            self.done.set_result(result)

    def replaces(self, item: "Item") -> TypeGuard["Job"]:
        return self.subject is not None and isinstance(item, Job) and item.subject == self.subject


Item = Event | Job


def cleaned(messages: Sequence[Message]) -> Sequence[Message]:
    are_calls = [each.is_addressed for each in messages]
    texts = clean_messages([each.text for each in messages], are_calls)
    for message, text in zip(messages, texts, strict=True):
        message.text = text
    return messages


def take_in(session: Session, events: list[Event]) -> None:
    """Store a batch of events, and move each channel's mark up to its newest message."""
    messages, reactions = [], []
    newest: dict[int, int] = {}
    for event in events:
        change = event.change
        if isinstance(change, Deletion):
            removals.apply_deletion(session, change)
        elif isinstance(change, Laughs):
            reactions.append(change)
        else:
            messages.append(change)
            if event.moves_mark:
                newest[change.channel_id] = max(change.id, newest.get(change.channel_id, 0))
    if messages:
        gate.admit(session, cleaned(messages))
        progress.move_marks(session, newest)
    laughs.apply(session, reactions)
