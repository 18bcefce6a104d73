"""Subtitles: SubRip, WebVTT and SubStation."""

import html
import re
from collections.abc import Iterator

from shaney.corpus.record import Record, with_their_lines
from shaney.corpus.text_file import TextFile
from shaney.text.words import join_words

_TIMING = re.compile(r"\s*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3} *--> *\d")
_DIALOGUE = re.compile(r"Dialogue:(?:[^,]*,){9}(.*)")
# Styling, sounds such as [door slams], songs, and a speaker's NAME:
_NOT_SPOKEN = re.compile(
    r"<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|[♪♫].*|\b[A-Z][A-Z. ]{1,20}: "
)
_NEW_SPEAKER = re.compile(r"(?:^|\n)\s*(?:[-–—](?![-\d])|>>)")
_LONGEST_SPEECH = 500


def recognises(file: TextFile) -> bool:
    first = file.first_lines()
    return any(map(_TIMING.match, first[:5])) or file.head.startswith(("WEBVTT", "[Script Info]"))


def read(file: TextFile) -> Iterator[Record]:
    """A sentence that runs on into the next cue is put together again."""
    speech = Record(0, "")
    for cue in with_their_lines(_parts(file)):
        for index, turn in enumerate(
            _NEW_SPEAKER.split(html.unescape(_NOT_SPOKEN.sub("", cue.text)))
        ):
            text = join_words(list(filter(None, map(str.strip, turn.split("\n")))))
            is_open = speech.text[-1:].isalnum() or speech.text.endswith(",")
            if not index and is_open and text[:1].islower() and len(speech.text) < _LONGEST_SPEECH:
                speech.text += f" {text}"
            elif text:
                yield from [speech] if speech.text else []
                speech = Record(cue.line, text)
    yield from [speech] if speech.text else []


def _parts(file: TextFile) -> Iterator[Record | str]:
    is_in_a_cue, last = False, ""
    scrolls = "<c>" in file.head  # Automatic captions do, so that each line comes again.
    for number, written in file.lines():
        line = _NOT_SPOKEN.sub("", written).strip() if scrolls else written.strip()
        if dialogue := _DIALOGUE.match(line):
            yield Record(number, re.sub(r"\\[Nnh]", "\n", dialogue[1]))
        elif _TIMING.match(line):
            is_in_a_cue = True
            yield Record(number, "")
        elif not written.strip("\n"):
            is_in_a_cue = False
        elif is_in_a_cue and line and not (scrolls and line == last):
            yield (last := line)
