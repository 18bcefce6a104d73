"""IRC logs, as irssi, weechat, ZNC and public archives write them."""

import re
from collections import OrderedDict
from collections.abc import Iterator

from shaney.corpus import dates
from shaney.corpus.record import SYSTEM, Chat, Record
from shaney.corpus.text_file import TextFile

_DAY = r"(?P<day>\d{4}-\d\d-\d\d|[A-Z][a-z]{2} \d\d)"
_STAMP = rf"(?:\[?{_DAY}?[\sT]?(?P<clock>\d\d?:\d\d(?::\d\d)?)[\d.Z+:-]{{0,14}}\]?\s+)"
_NICK = r"[~&@%+ ]?(?P<nick>[^\W\d][^\s<>]{0,40}|[\[\]\\`^{|}][^\s<>]{0,40})"
_MESSAGES = [
    re.compile(rf"{_STAMP}?<{_NICK}>(?:\s(?P<text>.*)|$)"),  # 09:05 <@orla> hello
    re.compile(rf"(?=\d{{4}}-\S+\s\S+\t){_STAMP}{_NICK}\t(?P<text>.*)"),  # weechat, with tabs
]
_EVENT = re.compile(rf"--- (?:Log|Day) |=== |{_STAMP}(?:-!-|\*|<?-->?\s|=!=|===|-\S+- )")
_NEW_DAY = re.compile(r"--- (?:Log opened|Day changed) \w+ (\w+ \d\d) (?:[\d:]+ )?(\d{4})")
_DAY_IN_A_PATH = re.compile(r"[-_.]?((?:19|20)\d\d)[-/]?([01]\d)[-/]?([0-3]\d)")
_COLOURS = re.compile(r"\x1b\[[\d;]*m|\x03(?:\d\d?(?:,\d\d?)?)?|[\x02\x0f\x16\x1d\x1f]")
_ADDRESSEE = re.compile(r"(\S{1,40})[:,] ")
_NICKS_REMEMBERED = 2000


def recognises(file: TextFile) -> bool:
    first = [_COLOURS.sub("", line) for line in file.first_lines()]
    messages = sum(map(bool, map(_message, first)))
    is_log = messages or any(line.startswith("--- Log") or "*** Joins" in line for line in first)
    return bool(is_log) and 2 * (messages + sum(map(bool, map(_EVENT.match, first)))) > len(first)


def read(file: TextFile) -> Iterator[Record]:
    name = _DAY_IN_A_PATH.sub("", re.sub(r"\.(?:\w*log|txt)(?:\.gz)?$", "", file.path.name))
    chat = Chat(name or file.path.parent.name)
    in_path = _DAY_IN_A_PATH.search("/".join(file.path.parts[-4:]))
    day = "-".join(in_path.groups()) if in_path else ""
    nicks: OrderedDict[str, None] = OrderedDict()
    for number, written in file.lines():
        line = _COLOURS.sub("", written.strip("\n"))
        if found := _message(line):
            nicks[found["nick"].lower()] = None
            if len(nicks) > _NICKS_REMEMBERED:
                nicks.popitem(last=False)
            text = found["text"] or ""
            if (to := _ADDRESSEE.match(text)) and to[1].lower() in nicks:
                text = text[to.end() :]  # It is what a mention is on Discord.
            time = _moment(found["day"] or day, found["clock"] or "")
            yield Record(number, text, author=found["nick"], time=time, chat=chat, is_foreign=True)
        elif line.strip():
            if new_day := _NEW_DAY.match(line):
                day = " ".join(new_day.groups())
            yield Record(number, "", chat=chat, skipped_as=SYSTEM)


def _message(line: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.match(line) for pattern in _MESSAGES)), None)


def _moment(day: str, clock: str) -> dates.Moment:
    has_a_year = re.search(r"\d{4}", day)
    return dates.Moment(
        dates.as_usual(f"{day} {clock}".strip()) if has_a_year else None, f"{day} {clock}"
    )
