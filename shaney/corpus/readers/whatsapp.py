"""WhatsApp's "Export chat", from Android or iOS, in any locale."""

import re
from collections.abc import Iterator

from shaney.corpus import dates
from shaney.corpus.record import SYSTEM, Chat, Record, with_their_lines
from shaney.corpus.text_file import TextFile

_OWN_WORDS = "\u200e"  # iOS puts this invisible mark before whatever WhatsApp itself wrote.
_DIRECTION_MARKS = re.compile("[\u200e\u200f\u202a-\u202e\ufeff]")
_OPENING = re.compile(
    r"\[(?P<ios>[^\]]{8,50})\] ?"  # [14/03/2024, 9:05:40 AM]
    r"|(?P<android>(?:(?!\d:\d\d:\d)[^\[\]]){8,50}?)\s[-–]\s"  # 3/14/24, 9:05 AM -
    r"|(?P<old>\d\d?[./-]\d\d?[./-]\d{2,4},? [\d:.]{4,8}(?:\s[AaPp][Mm])?): "  # 24/3/14, 13:59:59:
)
_SENDER = re.compile(r"([^\"“”„«»「]{1,60}?)\s?[:：](?: |$)")
_MOST_LETTERS_IN_A_STAMP = 22
# Android marks none of these. Most have a shape, and the others are listed by language.
_PLACEHOLDER = re.compile(
    r"""(?xi) <[^<>]+> | null | .{1,200} \.\w{2,5} \s \( [^()\d]+ \)       # media, a file attached
    | [^:]{1,30} : \s https://(?:maps\.google|foursquare)\.com\S* | live\ location\ shared
    | (?:image|video|audio|sticker|gif|document|contact\ card)\ omitted
    | missed\ (?:group\ )?(?:voice|video)\ call | verpasster\ \w+anruf | (?:video)?llamada\ perdida
    | (?:chamada|ligação)\ de\ \w+\ perdida | appel\ \w+\ manqué
    | (?:video)?chiamata\ (?:vocale\ )?persa
    | waiting\ for\ this\ message.* | messages\ and\ calls\ are\ end-to-end\ encrypted.*
    | (?: this\ message\ was\ deleted.* | you\ deleted\ this\ message.* | message\ deleted
      | diese\ nachricht\ wurde\ gelöscht | du\ hast\ diese\ nachricht\ gelöscht
      | se\ eliminó\ este\ mensaje | eliminaste\ este\ mensaje | este\ mensaje\ fue\ eliminado
      | ce\ message\ a\ été\ supprimé | vous\ avez\ supprimé\ ce\ message
      | (?:es[st]a\ )?mensagem\ (?:foi\ )?(?:apagada|eliminada)
      | (?:você\ )?apagou\ es[st]a\ mensagem
      | questo\ messaggio\ è\ stato\ eliminato | hai\ eliminato\ questo\ messaggio
      | dit\ bericht\ is\ verwijderd | (?:u|je)\ hebt\ dit\ bericht\ verwijderd
      | (?:данное|это)\ сообщение\ удалено | вы\ удалили\ (?:данное|это)\ сообщение
      | bu\ mesaj\ silindi | bu\ mesajı\ sildiniz | pesan\ ini\ (?:telah\ )?dihapus
      | anda\ (?:telah\ )?menghapus\ pesan\ ini | ta\ wiadomość\ została\ usunięta
      | det\ här\ meddelandet\ (?:har\ )?radera\w+ | tämä\ viesti\ (?:poistettiin|on\ poistettu)
      | تم\ حذف\ هذه\ الرسالة | הודעה\ זו\ נמחקה
      | このメッセージは削除されました | 此消息已删除 | 此訊息已刪除
    ) [.。]?"""
)
_POLL = re.compile(r"[^\W\da-z]{3,12} ?:\n(?:.*\n)+?[^\W\da-z]{3,12} ?: .*\(\d+ [^()]+\)")
_EDITED = re.compile(r"\s<[^\W\d_][^<>\d]{3,60}>$")
_MENTION = re.compile("@\u2068[^\u2069]{0,60}\u2069|@\\+?\\d{6,}")


def recognises(file: TextFile) -> bool:
    openings = [_opening(line) for line in file.first_lines()]
    return any(openings[:3]) and any(_SENDER.match(found[1]) for found in openings if found)


def read(file: TextFile) -> Iterator[Record]:
    for record in with_their_lines(_parts(file)):
        if not record.skipped_as:
            record.text = _typed(record.text)
        yield record


def _parts(file: TextFile) -> Iterator[Record | str]:
    stamps = (found[0] for _, line in file.lines() if (found := _opening(line)))
    order = file.overrides.dates or dates.likeliest_order(stamps, file.head[:40])
    chat = Chat(file.path.parent.name if file.path.stem == "_chat" else file.path.stem)
    for number, line in file.lines():
        if not (found := _opening(line := line.rstrip("\n"))):
            yield line
            continue
        stamp, rest = found
        time = dates.Moment(dates.of_stamp(stamp, order), stamp)
        if sender := _SENDER.match(rest):
            name, text = _DIRECTION_MARKS.sub("", sender[1]).strip("~\u202f "), rest[sender.end() :]
            yield Record(number, text, author=name, time=time, chat=chat, is_foreign=True)
        else:
            yield Record(number, "", chat=chat, skipped_as=SYSTEM)


def _opening(line: str) -> tuple[str, str] | None:
    """The stamp, and the rest of the line."""
    if found := _OPENING.match(line.lstrip("\u200e\u200f\ufeff")):
        stamp = " ".join(_DIRECTION_MARKS.sub("", found[found.lastgroup or 0]).split())
        is_brief = sum(map(str.isalpha, stamp)) <= _MOST_LETTERS_IN_A_STAMP
        if is_brief and dates.split_stamp(stamp) and dates.opens_with_a_stamp(stamp):
            return stamp, found.string[found.end() :]
    return None


def _typed(text: str) -> str:
    first, _, caption = text.partition("\n")
    if _POLL.match(_DIRECTION_MARKS.sub("", text[:3000])):
        return ""
    if _PLACEHOLDER.fullmatch(_DIRECTION_MARKS.sub("", first).strip()):
        text = caption
    elif first.startswith(_OWN_WORDS):
        return ""
    typed = "\n".join(line.partition(_OWN_WORDS)[0] for line in text.rstrip().split("\n"))
    return _MENTION.sub(" ", _EDITED.sub("", typed))
