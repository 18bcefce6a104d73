"""Subtitles: SubRip, WebVTT and SubStation."""

import html
import re
import unicodedata
from collections import deque
from collections.abc import Iterator
from itertools import chain, pairwise

from shaney.imports.files import TextFile
from shaney.imports.formats import CAPITAL
from shaney.imports.records import Record, with_their_lines
from shaney.text.words import join_words

_TIMING = re.compile(r"\s*(?:\d+:)?\d\d?:\d\d[.,]\d{1,3} *--> *\d")
_DIALOGUE = re.compile(r"Dialogue:(?:[^,]*,){9}(.*)")
# SubStation's shapes: {\p1}m 0 0 l 100 0{\p0}
_DRAWING = re.compile(r"\{(?=[^{}]*?\\p[1-9])[^{}]*+\}(?:[^{]++|\{(?![^{}]*?\\p0)[^{}]*+\})*+")
# Styling, sounds such as [door slams] or （ドアの音）, and songs
_NOT_SPOKEN = re.compile(
    r"<[^<>]*>|\{[^{}]*\}|\[[^\[\]]*\]|\([^()]*\)|（[^（）]*）|［[^［］]*］|【[^【】]*】|[♪♫].*"
)
_CREDITS = re.compile(r"(?i)\s*(?:subtitle[sd]|caption(?:s|ed|ing)|sync(?:ed)?(?: \S+ \w+)?) by\b")
_TURN_START = r"(?m)(?:^ {0,9}(?:[-–—]|>>)? {0,9}|(?<=[.!?…] ))"
_LOUD_WORD = rf"(?:Ma?c|D[aei]|L[ae])?{CAPITAL}(?:{CAPITAL}|['’.&/#\d-]){{0,20}}+"
_NAME_WORD = rf"{CAPITAL}[\w'’.-]{{0,20}}+"
_SPEAKER = (  # Compiled only when needed, as that is slow.
    # MAN 2:, JOSÉ: or McCOY:
    rf"{_TURN_START}(?:{_LOUD_WORD}(?: (?:{_LOUD_WORD}|&|#?\d\d?)){{0,4}} {{0,2}}[:：](?!\d)"
    # Bo Lee: Hello, but not Remember: the key
    rf"|{_NAME_WORD}(?: (?:{_NAME_WORD}|\d\d?)){{0,2}} {{0,2}}:(?=\s++[¿¡\"“]?{CAPITAL}))"
)
# A meeting's transcript names the speaker of every cue, by whatever name they gave: bo's phone:
_PARTICIPANT = re.compile(r"\A\s*+[^:：\n]{1,60}(?:: |：)")
_NEW_SPEAKER = re.compile(r"(?:^|\n)[^\S\n]*+(?:[-–—](?![-\d])|>>)")  # - Was it you?
_MAX_SPEECH_LENGTH = 500


def recognises(file: TextFile) -> bool:
    is_marked = file.head.startswith(("WEBVTT", "[Script Info]"))
    return is_marked or any(map(_TIMING.match, file.first_lines(5)))


def read(file: TextFile) -> Iterator[Record]:
    rolled = _lines_rolled(file)
    # Ids come from reading every copy of a line, unless the file's own tags show that it rolls.
    unrolled = _speeches(file, 0) if rolled > 1 else iter(())
    for speech in _speeches(file, rolled):
        speech.as_written = next((each.text for each in unrolled), None)
        yield speech


def _speeches(file: TextFile, rolled: int) -> Iterator[Record]:
    """Yield each speech, joining a sentence that runs on into the next cue."""
    speech = Record(0, "")
    speaker = _PARTICIPANT if _is_a_transcript(file) else re.compile(_SPEAKER)
    for cue in with_their_lines(_parts(file, rolled), file.max_chars):
        spoken = html.unescape(_NOT_SPOKEN.sub("", cue.text))
        if _CREDITS.match(spoken):
            continue
        for index, turn in enumerate(_NEW_SPEAKER.split(speaker.sub("\n>> ", spoken))):
            text = join_words(list(filter(None, map(str.strip, turn.split("\n")))))
            is_open = speech.text[-1:].isalnum() or speech.text.endswith(",")
            runs_on = index == 0 and is_open and text[:1].islower()
            if runs_on and len(speech.text) < _MAX_SPEECH_LENGTH:
                speech.text += f" {text}"
            elif text:
                if speech.text:
                    yield speech
                speech = Record(cue.line, text)
    if speech.text:
        yield speech


def _is_a_transcript(file: TextFile) -> bool:
    """Whether nearly every one of its first cues opens with a name."""
    cues = [after for line, after in pairwise(file.first_lines()) if _TIMING.match(line)]
    named = sum(bool(_PARTICIPANT.match(_NOT_SPOKEN.sub("", cue))) for cue in cues)
    return len(cues) > 1 and named >= 0.9 * len(cues)


def _lines_rolled(file: TextFile) -> int:
    """Return how many lines come again in the next cue, as they do in automatic captions."""
    if "<c>" in file.head:
        return 1
    said = [_as_shown(e) for e in file.first_lines() if not (e.isdigit() or _TIMING.match(e))]
    again = sum(line in said[max(at - 2, 0) : at] for at, line in enumerate(said))
    return 2 if again >= max(len(said) / 3, 2) else 0


def _as_shown(line: str) -> str:
    """Return what a line's copies share, whatever their spaces and their accents' form."""
    return unicodedata.normalize("NFKC", line[:_MAX_SPEECH_LENGTH])


def _parts(file: TextFile, rolled: int) -> Iterator[Record | str]:
    is_in_a_cue = has_text = False
    on_screen: deque[str] = deque(maxlen=rolled)
    for (number, written), (_, following) in pairwise(chain(file.lines(), [(0, "")])):
        line = _NOT_SPOKEN.sub("", written).strip() if rolled else written.strip()
        if dialogue := _DIALOGUE.match(line):
            yield Record(number, re.sub(r"\\[Nnh]", "\n", _DRAWING.sub("", dialogue[1])))
        elif _TIMING.match(line):
            is_in_a_cue, has_text = True, False
            yield Record(number, "")
        # Automatic captions open a cue with a line of one space. After text, it ends the cue.
        elif written == "\n" or (has_text and written.isspace()):
            is_in_a_cue = False
        elif line.isdigit() and _TIMING.match(following):
            continue  # The next cue's number, with no blank line before it.
        elif is_in_a_cue and line and (shown := _as_shown(line)) not in on_screen:
            has_text = True
            on_screen.append(shown)
            yield line
