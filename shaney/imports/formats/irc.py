"""IRC logs, as irssi, weechat, ZNC and public archives write them."""

import re
from collections.abc import Iterator
from pathlib import PurePath

from cachetools import LRUCache

from shaney.imports import dates
from shaney.imports.files import TextFile, without_colours
from shaney.imports.records import Chat, Record
from shaney.wording import Outcome

_DAY = r"(?P<day>\d{4}-\d\d-\d\d|[A-Z][a-z]{2} \d\d)"
_STAMP = rf"(?:\[?{_DAY}?[\sT]?(?P<clock>\d\d?:\d\d(?::\d\d)?)[\d.Z+:-]{{0,14}}\]?\s+)"
# orla, @orla, 2cool, [orla]
_NICK = r"[~&@%+ ]?(?P<nick>(?:\d{0,9}[^\W\d]|[\[\]\\`^{|}])[^\s<>]{0,40})"
# 09:05 <@orla> hello, where a client may pad the nick to line the talk up
_MESSAGE = re.compile(rf"{_STAMP}?< {{0,30}}{_NICK} {{0,30}}>(?:\s(?P<text>.*)|$)")
_WEECHAT_MESSAGE = re.compile(rf"(?=\d{{4}}-\S+\s\S+\t){_STAMP}{_NICK}\t(?P<text>.*)")
_EVENT = re.compile(rf"--- (?:Log|Day) |=== |{_STAMP}(?:-!-|\*|<?-->?\s|=!=|===|-\S+- )")
_NEW_DAY = re.compile(r"--- (?:Log opened|Day changed) \w+ (\w+ \d\d) (?:[\d:]+ )?(\d{4})")
# tom [~t@host] has joined, *** Joins: tom, is now known as tom
_SEEN = re.compile(
    r"(?<!\S)([^\s\[(]\S{0,40}) {1,2}(?:[\[(]\S{1,200} {1,2})?has (?:joined|left|quit)"
    r"|(?:Joins:|Parts:|Quits:|now known as) (\S+)"
)
# In the file's name or as whole folders: #garden_20240314.log, 2024/03/14/#garden.log
_DAY_IN_A_PATH = re.compile(
    r"(?:^|/|(?=[^/]{8,255}$))((?:19|20)\d\d)[-/]?([01]\d)[-/]?([0-3]\d)(?=/|[^/]{0,255}$)"
)
# What differs between the files of one room: _20240314, /2024/03/14, .2024-03, /2024/
_DATE_IN_A_PATH = re.compile(
    r"[-_./]?(?<!\d)(?:19|20)\d\d[-_./]?[01]\d(?:[-_./]?[0-3]\d)?(?!\d)"
    r"|/(?:19|20)\d\d(?=/|$)|[_.][01]\d-[0-3]\d$"
)
_RELAYED = re.compile(r"<([^\W\d][^<>]{0,40})> ")  # A bridge from another service: <Bo Lee> hello
# The rest of them: <42rakes> hello, <[bo]> hello, [discord] <bo> hello, but not <3 or <@1>
_ALSO_RELAYED = re.compile(
    r"(?:[\[(][\w .#-]{1,30}[\])] )?<(?![\s@#:/=!?%-]|3\W|a:)([^<>]{1,41})> "
)
# "tom: ", "tom, " or "tom, orla: "
_ADDRESSEES = re.compile(r"([^\s,]{1,40})(?:(?:, [^\s,]{1,40}){0,4}:|,) ")

_Nicks = LRUCache[str, None]  # Of those who were seen lately, in lower case.


def recognises(file: TextFile) -> bool:
    first = [without_colours(line) for line in file.first_lines()]
    if 2 * sum(bool(_message(line) or _EVENT.match(line)) for line in first) <= len(first):
        return False
    if any(_message(line) or line.startswith("--- Log") or "*** Joins" in line for line in first):
        return True
    # A quiet room's log may open with any number of joins.
    return any(_message(without_colours(line)) for _, line in file.lines())


def read(file: TextFile) -> Iterator[Record]:
    """Yield each line's record. Ids come from `_records`, so any further reading belongs here."""
    nicks = _Nicks(maxsize=2000)
    for record in _records(file):
        text = record.text
        if relayed := _ALSO_RELAYED.match(text):
            record.written_by, record.author = str(record.author), relayed[1]
            text = text[relayed.end() :]
        if record.author:
            nicks[str(record.author).lower()] = None
        text = _without_addressees(text, nicks)
        if text != record.text:
            record.as_written, record.text = record.text, text
        yield record


def _records(file: TextFile) -> Iterator[Record]:
    name = _undated(file.path).name or file.path.name
    chat = Chat.in_folder(_undated(file.entry.within).parent, name)
    day = ""
    in_path = _DAY_IN_A_PATH.search("/".join(file.path.parts[-4:]))
    day_in_path = "-".join(in_path.groups()) if in_path else ""
    nicks = _Nicks(maxsize=2000)
    for number, written in file.lines():
        line = without_colours(written.strip("\n"))
        if found := _message(line):
            nick, text = found["nick"].partition(":#")[0], found["text"] or ""
            if relayed := _RELAYED.match(text):
                nick, text = relayed[1], text[relayed.end() :]
            nicks[nick.lower()] = None
            text = _without_addressees(text, nicks)
            time = _moment(found["day"] or day, day_in_path, found["clock"] or "")
            yield Record(number, text, author=nick, time=time, chat=chat, is_foreign=True)
        elif line.strip():
            if new_day := _NEW_DAY.match(line):
                day = " ".join(new_day.groups())
            elif seen := _SEEN.search(line):
                nicks[(seen[1] or seen[2]).lower()] = None
            yield Record(number, "", chat=chat, skipped_as=Outcome.SYSTEM)


def _without_addressees(text: str, nicks: _Nicks) -> str:
    """Remove the nicks that open a message, which are what a mention is on Discord."""
    addressees = _ADDRESSEES.match(text)
    return text[addressees.end() :] if addressees and addressees[1].lower() in nicks else text


def _undated(path: PurePath) -> PurePath:
    without_suffix = re.sub(r"\.(?:\w{0,10}log|txt)(?:\.gz)?$", "", f"/{path.as_posix()}")
    return PurePath(_DATE_IN_A_PATH.sub("", without_suffix).lstrip("/"))


def _message(line: str) -> re.Match[str] | None:
    return _MESSAGE.match(line) or _WEECHAT_MESSAGE.match(line)


def _moment(day: str, day_in_path: str, clock: str) -> dates.Moment:
    """Work out a line's time. Its written form goes into ids, so that leaves the path out."""
    best_day = day or day_in_path
    has_a_year = re.search(r"\d{4}", best_day)
    time = dates.parse(f"{best_day} {clock}".strip()) if has_a_year else None
    return dates.Moment(time, f"{day} {clock}")
