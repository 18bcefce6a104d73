"""Reading a corpus through before an import: for its faults, and for the chats that it holds."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from itertools import compress, groupby
from operator import attrgetter
from typing import Self

from shaney.errors import ShaneyError, user_error
from shaney.imports.corpus import Advance, Corpus, naming_errors
from shaney.imports.files import Limits
from shaney.imports.records import Chat, Record
from shaney.text.blocklist.phrases import normalise
from shaney.text.cleaning import clean_all, without_holes
from shaney.translation import Text, joined, plural, tr
from shaney.wording import Outcome, skipped_counts


class ChoiceNeededError(ShaneyError):
    """An archive whose conversations the user must choose among. The caller says how."""

    def __init__(self, problem: Text, chats: Counter[Chat] | None = None) -> None:
        super().__init__(problem)  # Unpickling gives only this, and then restores the listing.
        self.listing = [
            plural("{chat}: {count} message", "{chat}: {count} messages", count, chat=str(chat))
            for chat, count in Counter(chats).most_common()
        ]


@dataclass
class Survey:
    """What a corpus holds, counted by chat. None stands for a file outside any archive."""

    corpus: Corpus
    message_count: int = 0  # In all chats.
    messages: Counter[Chat | None] = field(default_factory=Counter)
    authorless: Counter[Chat | None] = field(default_factory=Counter)
    characters: Counter[Chat | None] = field(default_factory=Counter)
    skipped: Counter[Outcome] = field(default_factory=Counter)
    chosen: set[Chat | None] = field(default_factory=set)

    @classmethod
    def of(cls, corpus: Corpus, advance: Advance = lambda _: None) -> Self:
        """Read a corpus through, and raise at the first record that an import could not use."""
        survey = cls(corpus)
        for file in corpus.files:
            with naming_errors(file.entry.label):
                for batch in file.batches(advance):
                    for chat, records in groupby(batch.records(), attrgetter("chat")):
                        survey._add(chat, list(records), file.entry.limits)
        return survey

    def total(self, counts: Counter[Chat | None]) -> int:
        return sum(counts[chat] for chat in self.chosen)

    @property
    def chats(self) -> Counter[Chat]:
        return Counter({chat: count for chat, count in self.messages.items() if chat})

    def _add(self, chat: Chat | None, records: list[Record], limits: Limits) -> None:
        for record in records:
            record.check(limits.message_characters)
        self.skipped.update(record.skipped_as for record in records if record.skipped_as)
        typed = [record for record in records if not record.skipped_as]
        texts = [record.text for record in typed]
        # Cleaning is slow, so it is done only until a chat has shown that it has some text.
        left = map(without_holes, texts) if chat in self.messages else clean_all(texts)
        kept = list(compress(typed, map(str.strip, left)))
        self.skipped += Counter({Outcome.EMPTY: len(typed) - len(kept)})
        if not kept:
            return
        self.message_count += len(kept)
        self.messages[chat] += len(kept)
        self.characters[chat] += sum(len(record.text) for record in kept)
        self.authorless[chat] += [record.discord_id(record.author) for record in kept].count(None)
        if self.message_count > limits.messages:
            raise user_error("That file holds far more than a server may upload.")
        if len(self.messages) > limits.entries:
            file, n = self.corpus.label, limits.entries
            cause = tr("{file}: it holds over {most} conversations, the limit.", file=file, most=n)
            raise ShaneyError(cause)


def choose(
    surveys: Sequence[Survey], names: Collection[str], takes_all: bool, channel_id: int
) -> None:
    """Set each survey's chosen chats, or raise if the user must choose or nothing is left.

    An archive holds other rooms' and private talk, so nothing of it is taken unasked.
    """
    every = sum((survey.chats for survey in surveys), Counter[Chat]())
    named = {_find_chat(name, every) for name in names}
    for survey in surveys:
        chats = set(survey.chats)
        if names and not takes_all:
            chats &= named
        elif not takes_all:
            chats = _default_chats(survey, channel_id)
        survey.chosen = {None, *chats}
    if not any(survey.total(survey.messages) for survey in surveys):
        raise ShaneyError(_why_empty(surveys))


def _why_empty(surveys: Sequence[Survey]) -> Text:
    labels = ", ".join(survey.corpus.label for survey in surveys[:3])
    if skipped := sum((survey.skipped for survey in surveys), Counter[Outcome]()):
        counts = joined(*skipped_counts(skipped), separator=", ")
        return tr("Found no message in {files}: only {counts}.", files=labels, counts=counts)
    files = [file for survey in surveys for file in survey.corpus.files]
    if not (read := ", ".join(sorted({file.format for file in files if file.entry.size}))):
        return tr("Found no message in {files}: it is empty.", files=labels)
    return tr(
        "Found no message in {files}: read as {formats}, it gives none.", files=labels, formats=read
    )


def _find_chat(name: str, chats: Counter[Chat]) -> Chat:
    """Find a chat by its id, its name, or the last part of a name such as "Garden - general"."""
    wanted = _bare_name(name)
    endings = (f" - {wanted}", f" / {wanted}")
    matches = (
        [chat for chat in chats if normalise(name) in (normalise(chat.id), normalise(str(chat)))]
        or [chat for chat in chats if wanted == _bare_name(chat.name)]
        or [chat for chat in chats if _bare_name(chat.name).endswith(endings)]
    )
    if len(matches) == 1:
        return matches[0]
    if matches:
        why = tr("Several conversations are called “{name}”. Give the id in brackets.", name=name)
        raise ChoiceNeededError(why, Counter({chat: chats[chat] for chat in matches}))
    raise ChoiceNeededError(tr("There is no conversation called “{name}”.", name=name), chats)


def _bare_name(name: str) -> str:
    return normalise(name).lstrip("#")


def _default_chats(survey: Survey, channel_id: int) -> set[Chat]:
    chats, file = survey.chats, survey.corpus.label
    if any(chat.is_on_discord for chat in chats) and not survey.corpus.is_one_file:
        if here := {chat for chat in chats if chat.id == str(channel_id)}:
            return here
        problem = tr("No conversation in {file} is channel {id}.", file=file, id=str(channel_id))
    elif len(chats) > 1:
        problem = tr("{file} holds {count} conversations.", file=file, count=len(chats))
    else:
        return set(chats)
    raise ChoiceNeededError(problem, chats)
