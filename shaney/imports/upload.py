"""Reading an upload, which is the work of a child process."""

from collections.abc import Iterator
from typing import NamedTuple

from shaney.imports import corpus, files
from shaney.imports.importer import Importer
from shaney.imports.options import Overrides
from shaney.imports.survey import Survey, choose

EVERY_CHAT = "*"


class Findings(NamedTuple):
    formats: list[str]
    chats: list[str]
    messages: int
    authorless: int
    characters: int
    left_out: str  # An example of what is around the text, if anything is.


def read_upload(
    entry: files.Entry, chat: str | None, channel_id: int, importer: Importer | None, size: int
) -> Iterator[object]:
    """Yield the findings. With an importer, go on to yield each batch, and last what it skipped."""
    survey = Survey.of(corpus.open_entry(entry, Overrides()))
    choose([survey], [chat] if chat and chat != EVERY_CHAT else [], chat == EVERY_CHAT, channel_id)
    examples = (file.left_out() for file in survey.corpus.files)
    yield Findings(
        sorted({file.format for file in survey.corpus.files}),
        sorted(chosen.name for chosen in survey.chosen if chosen),
        survey.total(survey.messages),
        survey.total(survey.authorless),
        survey.total(survey.characters),
        next(filter(None, examples), ""),
    )
    if importer:
        yield from importer.batches([survey], size)
        yield importer.skipped
