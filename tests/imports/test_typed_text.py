"""Where each service's own words, and people's names, lie close to what was typed."""

import json
from datetime import datetime

import pytest

from shaney.clock import to_time
from shaney.errors import ShaneyError
from shaney.text.batch import HOLE
from tests.imports.reading import read, records, saved
from tests.imports.samples import ROOM, exported


def messenger(tmp_path, text, **fields):
    messages = [
        {"sender_name": "Ann", "content": text.encode().decode("latin-1")} | fields,
        {"sender_name": "Ann", "content": "Ann set the nickname for Bo Lee to Little Bean."},
        {"sender_name": "Tam"},
    ]
    chat = {"participants": [{"name": "Ann"}, {"name": "Bo Lee"}], "messages": messages}
    return read(saved(tmp_path, "message_1.json", json.dumps(chat)))


@pytest.mark.parametrize(
    "notice",
    [
        "Bo sent a photo.",
        "You sent 3 photos.",
        "Little Bean sent a sticker.",
        "Tam left the group.",
        "beanpole sent an attachment.",
        "bo_lee99 started a video chat",
        "bolee started an audio call",
        "Video chat ended",
        "Bo Lee missed your video chat.",
        "You missed a call from Bo.",
        "Bo changed the theme to Love",
        "Bo Lee waved at you!",
        "Bo started sharing video.",
        "Bo created the group.",
        "Ann made Bo Lee an admin.",
        "Say hi to your new Facebook friend, Bo.",
        "This poll is no longer available.",
        "You can now call each other and see information such as Active Status.",
        "bo wasn't notified about this message because they're in quiet mode.",
        "Bo hat einen Anhang gesendet.",
        "Du hast einen Anruf von Bo verpasst.",
        "Bo hat die Gruppe verlassen.",
        "Enviaste un archivo adjunto.",
        "Bo perdió tu llamada.",
        "Vous avez envoyé une pièce jointe.",
        "Bo a manqué votre appel.",
        "Bo a quitté le groupe.",
        "Você enviou um anexo.",
        "Bo saiu do grupo.",
        "Bo отправил(-а) вложение.",
        "Вы пропустили звонок от Bo.",
        "Boさんが添付ファイルを送信しました。",
    ],
)
def test_metas_notices_are_left_out(tmp_path, notice):
    assert messenger(tmp_path, notice) == []


@pytest.mark.parametrize(
    "talk",
    [
        "My mum sent a photo.",
        "She left the group.",
        "I sent an attachment.",
        "Bo made a cake.",
        "Maman a envoyé une photo.",
        "Bo hat einen Kuchen gebacken.",
        "Boが来ました。",
    ],
)
def test_talk_that_sounds_like_a_notice_is_kept(tmp_path, talk):
    assert messenger(tmp_path, talk) == [talk]


def test_metas_other_marks(tmp_path):
    assert messenger(tmp_path, "Bo hat angerufen.", call_duration=0) == []
    assert messenger(tmp_path, "Sprout sent a photo.", photos=[{"uri": "a.jpg"}]) == []
    assert messenger(tmp_path, "ask @Бо Ли first (edited)", is_unsent=False) == ["ask first"]


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Ann: Lease Bo.pdf (file attached)\nLease Bo.pdf", None),
        ("Ann: Lease Bo.pdf (bifogad fil)\nLease Bo\nsign it", "sign it"),
        ("Ann: \u200eLease.pdf (archivo adjunto)\nsign it", "sign it"),
        ("Ann: IMG-20240314-WA0001.jpg (bifogad fil)\nthe view", "the view"),
        ("Ann: Lease Bo • \u200e3 pages \u200edocument omitted", None),
        ("Ann: Lease Bo.docx \u200edocument omitted", None),
        ("Ann: Lease Bo.key \u200e<attached: 00000012-Lease Bo.key>", None),
        ("Ann: Bo Lee.vcf <attached>", None),
        ("Ann: 2016-03-14-PHOTO-00000001.jpg <angehängt>", None),
        ("Ann: the view \u200eimage omitted", "the view"),
        ("Ann: <Media omitted> <This message was edited>", None),
        ("Ann: <Media omitted>\nthe view <This message was edited>", "the view"),
        ("Ann: read notes.pdf \u200e<This message was edited>", "read notes.pdf"),
        ("Ann: read notes.pdf (the new one)", "read notes.pdf (the new one)"),
        ("Ann: see the menu on example.com (the new one)", "see the menu on (the new one)"),
        ("Ann: EVENT: Dinner\nDescription: soup\nEvent Start time: 1710000000000", None),
        ("Ann: EVENTO: Cena\nHora de inicio: 1710000000000\nCancelado: false", None),
        ("Ann: NEWS: dinner is on\nbring soup", "NEWS: dinner is on\nbring soup"),
        ("Ann: Esperando este mensaje", None),
        ("Ann: Esperando el mensaje. Esto puede tomar tiempo.", None),
        ("Ann: esperando el mensaje de mi madre", "esperando el mensaje de mi madre"),
        ("Ann: ubicación en tiempo real compartida", None),
        ("Ann: Llamada de voz perdida", None),
        ("Ann: look\n[3/13, 8:00 PM] Bo Lee: soup", "look\nsoup"),
        ('Bo "Bean" Lee: soup', "soup"),
        ("Bo „Bean“: soup", "soup"),
        ('Ann cambió el asunto de "a: b" a "Plan: playa"', None),
        ("Ann changed the group name to Trip: Lisbon", None),
        ("Ann: Bo changed the group name", "Bo changed the group name"),
        ("Ann: Bild weggelassen", None),
        ("Ann: image absente\nla vue", "la vue"),
        ("Ann: ich habe das Bild weggelassen", "ich habe das Bild weggelassen"),
        ("Meta AI: how can I help", None),
    ],
)
def test_whatsapp(tmp_path, written, typed):
    chat = f"3/14/24, 9:05 AM - Ann: hello\n3/14/24, 9:06 AM - {written}\n"
    assert read(saved(tmp_path, "a.txt", chat))[1:] == ([typed] if typed else [])


def subtitles(tmp_path, *cues, separator="\n\n"):
    numbered = (f"{n}\n00:00:01,000 --> 00:00:02,000\n{cue}" for n, cue in enumerate(cues, 1))
    return read(saved(tmp_path, "a.srt", separator.join(numbered)))


@pytest.mark.parametrize(
    "opening",
    [
        *("MAN 2: ", "MAN #2: ", "JOSÉ: ", "ИВАН: ", "McCOY: ", "DR. O'NEIL: ", "- ANN: "),
        *(
            "ANN:\n",
            "Ann:\n",
            "Bo Lee: ",
            "MAN (ON TV): ",
            "<i>ANN:</i> ",
            "（ドアの音）",
            "【音】",
        ),
    ],
)
def test_subtitles_lose_speakers_and_sounds(tmp_path, opening):
    assert subtitles(tmp_path, "Hello.", f"{opening}Get down!") == ["Hello.", "Get down!"]


def test_a_name_begins_a_new_turn_and_other_colons_stay(tmp_path):
    spoken = ["Remember: the key.", "Come at 9:30.", "I said OK: go."]
    cues = ["Subtitles by somebody", "ANN: Is it open?\nBO: It is.", *spoken]
    assert subtitles(tmp_path, *cues) == ["Is it open?", "It is.", *spoken]


def test_a_meetings_transcript_loses_any_name(tmp_path):
    cues = ["Bo Lee (they): is it open", "ann's phone: note: it is", "安：はい"]
    assert subtitles(tmp_path, *cues) == ["is it open", "note: it is", "はい"]


@pytest.mark.parametrize("separator", ["\n \n", "\n\t\n", "\n"])
def test_a_cues_number_is_never_speech(tmp_path, separator):
    assert subtitles(tmp_path, "Yes.", " \nNo.", separator=separator) == ["Yes.", "No."]


@pytest.mark.parametrize("shown", [2, 3])
def test_rolling_captions_give_each_line_once(tmp_path, shown):
    lines = ["so today we", "fix the kettle", "and then", "water the beans", "by the pond"]
    cues = ["\n".join(lines[max(end - shown, 0) : end]) for end in range(1, 6)]
    assert subtitles(tmp_path, *cues) == [" ".join(lines)]


def test_a_rolling_captions_copies_may_differ_in_their_spaces_and_accents(tmp_path):
    cues = ["the café is", "the cafe\u0301\xa0is\nopen now", "open\xa0now\nfor tea"]
    assert subtitles(tmp_path, *cues) == ["the café is open now for tea"]


def test_rolling_captions_are_known_by_every_copy_of_their_lines(tmp_path):
    subtitles(tmp_path, "so we", "so we\nfix it", "fix it\ntoday")
    (record,) = records(tmp_path / "a.srt")
    assert record.as_written == "so we so we fix it fix it today"


def test_a_dropped_mention_leaves_a_hole(tmp_path):
    chat = "3/14/24, 9:05 AM - Ann: ask @\u2068Bo\u2069 first\n"
    page = json.dumps({"messages": [{"sender_name": "Ann", "content": "ask @Bo first"}]})
    for path in (saved(tmp_path, "a.txt", chat), saved(tmp_path, "a.json", page)):
        assert [record.text for record in records(path)] == [f"ask {HOLE} first"]


def test_a_cue_of_countless_line_breaks_is_read_in_linear_time(tmp_path):
    cue = "Dialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,Hello" + r"\N" * 200_000 + "there."
    assert read(saved(tmp_path, "a.ass", f"[Script Info]\n{cue}")) == ["Hello there."]


def test_substations_drawings_are_not_speech(tmp_path):
    texts = [r"{\p1}m 0 0 l 9 9{\p0}Hello.", r"{\an7\p2}m 0 0 {\c&H0&}l 9 9", r"{\pos(1,2)}Bye."]
    script = "".join(f"Dialogue: 0,0:00:01.00,0:00:02.00,Main,,0,0,0,,{t}\n" for t in texts)
    assert read(saved(tmp_path, "a.ass", f"[Script Info]\n{script}")) == ["Hello.", "Bye."]


@pytest.mark.parametrize("kind", ["csv", "txt"])
@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("Added a recipient.", []),
        ("Removed a recipient.", []),
        ("Started a call.", []),
        ("ask @Бо Ли about it", ["ask about it"]),
        ("ask @Bo Łee-Lee about it", ["ask about it"]),
    ],
)
def test_the_exporters_own_words(tmp_path, kind, written, typed):
    assert read(saved(tmp_path, f"a.{kind}", exported(kind, "lunch", ROOM, written))) == typed


@pytest.mark.parametrize(
    ("kind", "date"), [("csv", "2024-03-14T09:05:00Z"), ("txt", "14.03.2024 09:05")]
)
def test_a_date_with_direction_marks(tmp_path, kind, date):
    data = exported(kind, "lunch", ROOM, "soup").replace(date, "14\u200f/3\u200f/2024 9:05 م")
    (record,) = records(saved(tmp_path, f"a.{kind}", data))
    assert record.checked_time() == to_time(datetime(2024, 3, 14, 21, 5))


def test_telegrams_html_loses_bots_and_commands(tmp_path):
    command = '<a onclick="return ShowBotCommand()">/start@some_bot</a>'
    messages = [
        ('Ann <span class="details">via @wiki</span>', "an article", ""),
        ("Helper", "welcome", '<table class="bot_buttons_table"></table>'),
        ("Ann", command, ""),
        ("Ann", "soup", ""),
    ]
    page = '<div class="page_body chat_page">' + "".join(
        f'<div class="message"><div class="from_name">{name}</div>'
        f'<div class="text">{text}</div>{more}</div>'
        for name, text, more in messages
    )
    assert read(saved(tmp_path, "messages.html", page)) == ["soup"]


@pytest.mark.parametrize(
    "arrival",
    [
        "09:05 -!- bo [~b@host] has joined #garden",
        "[09:05:00] *** Joins: bo (~b@host)",
        "2024-03-14 09:05:00\t-->\tbo (~b@host) has joined #garden",
        "=== bean is now known as bo",
    ],
)
def test_irc_knows_a_nick_before_it_has_spoken(tmp_path, arrival):
    log = f"{arrival}\n09:06 <ann> bo: hello\n09:06 <ann> bo, tam: come\n09:07 <ann> note: soup\n"
    assert read(saved(tmp_path, "a.log", log)) == ["hello", "come", "note: soup"]


@pytest.mark.parametrize(
    ("opening", "nick"),
    [
        ("<  ann>", "ann"),
        ("<   @ann>", "ann"),
        ("< 2cool>", "2cool"),
        ("<@ann:#garden>", "ann"),
        ("<+bridge> <Bo Lee>", "Bo Lee"),
        ("< bridge> <42rakes>", "42rakes"),
        ("< bridge> <[bo]>", "[bo]"),
        ("< bridge> [discord] <bo>", "bo"),
    ],
)
def test_irc_nicks(tmp_path, opening, nick):
    (record,) = records(saved(tmp_path, "a.log", f"09:05 {opening} soup\n"))
    assert (record.author, record.text) == (nick, "soup")


@pytest.mark.parametrize(
    ("name", "time"),
    [
        ("#garden_20240314.log", datetime(2024, 3, 14, 9, 5)),
        ("2024/03/14/#garden.log", datetime(2024, 3, 14, 9, 5)),
        ("backup-2024-06-01/2024-03-14.log", datetime(2024, 3, 14, 9, 5)),
        ("backup-2024-06-01/#garden.log", None),
    ],
)
def test_irc_takes_its_day_from_the_files_name_or_from_dated_folders(tmp_path, name, time):
    (record,) = records(saved(tmp_path, name, "[09:05] <ann> soup\n"))
    assert record.checked_time() == (time and to_time(time))


@pytest.mark.parametrize(
    ("join", "message"),
    [
        ("3/14/24, 9:05 AM - Ann added Bo\n", "3/14/24, 9:06 AM - Bo: soup\n"),
        ("2024-03-14 09:05:00\t-->\tbo (~b@h) has joined\n", "2024-03-14 09:06:00\tbo\tsoup\n"),
    ],
)
def test_a_chat_may_open_with_any_number_of_joins(tmp_path, join, message):
    assert read(saved(tmp_path, "a.txt", join * 4000 + message)) == ["soup"]


def test_naming_the_encoding_refuses_a_log_that_mixes_two(tmp_path):
    line = "[09:05] <ann> the café is open\n"
    path = saved(tmp_path, "a.log", line.encode() * 50 + line.encode("latin-1"))
    with pytest.raises(ShaneyError, match="not text in one encoding throughout"):
        read(path, encoding="utf-8")


@pytest.mark.parametrize(
    ("written", "typed"),
    [
        ("14.03.24, 09:06 - Bo: Live-Standort wird geteilt.", []),
        ("14.03.24, 09:06 - Bo: Null.", ["Null."]),
        ("14.03.24, 09:06 - Bo: \u200eja \u200egern", ["ja gern"]),
        ("14.03.24, 09:06 - Bo: \u200e<Medien ausgeschlossen>", []),
        ("\u200f[14.3.2024, 9:06:00] רון: \u200fהתמונה הושמטה", []),
        ("\u200f[14.3.2024, 9:06:00] רון: יפה \u200fהתמונה הושמטה", ["יפה"]),
        ("[14.3.2024, 9:06:00] רון: \u200fיפה", ["יפה"]),
    ],
)
def test_whatsapps_marks_and_full_stops(tmp_path, written, typed):
    assert read(saved(tmp_path, "a.txt", written), encoding="utf-8") == typed


def test_instagram_gives_only_the_last_version_of_an_edited_message(tmp_path):
    newest_first = [
        ("Ann", 3000, "the kettle works again (edited)"),
        ("Bo", 2990, "the kettle works?"),
        ("Ann", 2980, "come over"),
        ("Ann", 2970, "the kettle works agian (edited)"),
        ("Ann", 2960, "the ketle works agian"),
        ("Ann", 2000, "who has the ladder (edited)"),
        ("Ann", 1000, "who had the ladder"),
    ]
    messages = [
        {"sender_name": name, "timestamp_ms": 1710450000000 + 1000 * second, "content": text}
        for name, second, text in newest_first
    ]
    assert read(saved(tmp_path, "a.json", json.dumps({"messages": messages}))) == [
        "the kettle works again",
        "the kettle works?",
        "come over",
        "who has the ladder",
        "who had the ladder",
    ]
