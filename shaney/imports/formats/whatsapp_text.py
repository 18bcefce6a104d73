"""What a person typed, out of all that WhatsApp writes after their name."""

import re

from shaney.imports.dates import without_direction_marks

_OWN_WORDS = "\u200e"  # iOS puts this invisible mark before whatever WhatsApp itself wrote.
# Android marks none of these. Most have a shape, and the others are listed by language.
_PLACEHOLDER = re.compile(
    r"""(?xi) <[^<>]+> | null  # <Media omitted>
    | [^:]{1,30} : \s https://(?:maps\.google|foursquare)\.com\S* | live\ location\ shared
    | (?:image|video|audio|sticker|gif|document|contact\ card)\ omitted
    | missed\ (?:group\ )?(?:voice|video)\ call | verpasster\ \w+anruf
    | (?:video)?llamada\ (?:de\ \w+\ )?(?:grupal\ )?perdida
    | (?:imagen|v[ií]deo|audio|sticker|gif|documento|tarjeta\ de\ contacto)\ omitid[oa]
    | ubicación\ en\ tiempo\ real\ compartida | localização\ em\ tempo\ real\ (?:com)?partilhada
    | live-standort\ (?:wird\ )?geteilt | posizione\ in\ tempo\ reale\ condivisa
    | (?: esperando\ (?:este|el)\ mensaje | aguardando\ (?:es[st]a\ )?mensagem
      | warte\ auf\ diese\ nachricht | en\ attente\ de\ ce\ message
      | in\ attesa\ (?:del|di\ questo)\ messaggio ) (?:\.\ .*)?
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
# POLL:, a question, and OPTION: Here (1 vote)
_POLL = re.compile(r"[^\W\da-z]{3,12} ?:\n(?:.*\n)+?[^\W\da-z]{3,12} ?: .*\(\d+ [^()]+\)")
# EVENT: Dinner, and below it Event Start time: 1710000000000
_EVENT = re.compile(r"(?m)[^\W\da-z]{3,15} ?:(?:.*\n)+?(?:Event Start time: |.*: \d{13}$)")
_LONGEST_BLOCK = 3000
# On Android: menu.pdf (file attached)
_FILE_AND_NOTE = re.compile(r"(?P<name>(?P<stem>.{1,200})\.\w{2,5})\s\((?P<note>[^()\d]+)\)")
_ATTACHED = re.compile(
    r"(?i)file attached|archivo adjunto|(?:arquivo|ficheiro) anexado|datei angehängt"
    r"|fichier joint|file allegato|bestand bijgevoegd|файл добавлен|dosya ekli|file terlampir"
)
_OWN_FILE_NAME = re.compile(r"[A-Z]{3}-\d{8}-WA\d+")  # IMG-20240314-WA0001
_EXTENSION = r"\.(?i:pdf|docx?|xlsx?|pptx?|od[tsp]|txt|csv|rtf|epub|zip|vcf|jpe?g|png|mp[34]|opus)"
_IOS_DOCUMENT = re.compile(
    rf".{{1,200}} •\s{_OWN_WORDS}"  # Menu • 3 pages document omitted
    rf"|.{{1,200}}{_EXTENSION}\s{_OWN_WORDS}(?!<[^:<>]*>)"  # menu.pdf document omitted
    rf"|(.{{1,200}}\.\w{{2,5}})\s{_OWN_WORDS}<.{{1,40}}\1>"  # menu.key <attached: 012-menu.key>
    rf"|.{{1,200}}{_EXTENSION}\s<{_OWN_WORDS}?\w+(?: \w+)?>$"  # In older files: Bo.vcf <attached>
)
# <This message was edited>
_EDITED = re.compile(rf"\s{_OWN_WORDS}?<[^\W\d_][^<>\d]{{3,60}}>$")
# Before each message that was copied from another chat: [3/13, 8:00 PM] Bo Lee:
_COPIED_FROM = re.compile(r"(?m)^\[(?=[^\]\n]{0,20}\d:\d\d)\d[^\]\n]{7,30}\] [^:\n]{1,60}: ")
_MENTION = re.compile("@\u2068[^\u2069]{0,60}\u2069|@\\+?\\d{6,}")


def typed(message: str) -> str:
    block = without_direction_marks(message[:_LONGEST_BLOCK])
    if _POLL.match(block) or _EVENT.match(block):
        return ""
    if _IOS_DOCUMENT.match(message.partition("\n")[0]):
        message = message.partition("\n")[2]
    text = _EDITED.sub("", message.rstrip())
    first, _, below = text.partition("\n")
    if _PLACEHOLDER.fullmatch(without_direction_marks(first).strip()):
        text = below
    elif (caption := _caption_of_a_file(first, below)) is not None:
        text = caption
    elif first.startswith(_OWN_WORDS):
        return ""
    text = "\n".join(line.partition(_OWN_WORDS)[0] for line in text.split("\n"))
    return _MENTION.sub(" ", _COPIED_FROM.sub("", text))


def _caption_of_a_file(first: str, below: str) -> str | None:
    """None if no file was sent, since "see example.com (the new one)" has the same shape."""
    if not (file := _FILE_AND_NOTE.fullmatch(without_direction_marks(first).strip())):
        return None
    second, _, rest = below.partition("\n")
    if without_direction_marks(second).strip() in (file["name"], file["stem"]):
        return rest  # A document's name comes again, where a caption would be.
    is_marked = first.startswith((_OWN_WORDS, "\u200f")) or _ATTACHED.fullmatch(file["note"])
    return below if is_marked or _OWN_FILE_NAME.match(file["name"]) else None
