"""One model-written exchange, as each service exports it, among all that nobody typed."""

import json

ASKED, ANSWERED = "is the café open", "it is\nuntil nine"
ROOM, DIRECT, OWNER = "900000000000000101", "900000000000000102", 900000000000000001


def _telegram(name, chat_id, asked=ASKED):
    said = {"type": "message", "date_unixtime": "1710406920"}
    mention, spoiler = ({"type": kind, "text": "Bo"} for kind in ("mention_name", "spoiler"))
    answer = {"id": 3, "from_id": "user8", "reply_to_message_id": 2, "date_unixtime": "1710406980"}
    messages = [
        {"id": 1, "type": "service", "text": "Ann pinned a message"},
        said | {"id": 2, "from_id": "user7", "text": [mention, " ", asked]},
        said | answer | {"text": ["it ", {"type": "bold", "text": "is"}, "\nuntil nine", spoiler]},
        said | {"id": 4, "from_id": "user7", "forwarded_from": None, "text": "half price"},
        said | {"id": 5, "text": [{"type": "bot_command", "text": "/weather@some_bot"}]},
    ]
    return {"name": name, "type": "private_group", "id": chat_id, "messages": messages}


def _package(channel_id, *texts):
    rows = enumerate(texts, int(channel_id) * 2)
    return json.dumps(
        [{"ID": n, "Timestamp": "2024-03-14 09:05:40", "Contents": t} for n, t in rows]
    )


def _exporter_html(number, header, content):
    return (
        f"<div class=chatlog__message-container data-message-id={1217760000000000000 + number}>"
        f"{header}<div class='chatlog__content chatlog__markdown'>{content}"
        "<span class=chatlog__edited-timestamp>(edited)</span></div>"
        "<div class=chatlog__embed><div class=chatlog__markdown>A preview</div></div></div>"
    )


def _author(user_id, more=""):
    return f"<span class=chatlog__author data-user-id={user_id}>Ann</span>{more}"


TELEGRAM_ACCOUNT = json.dumps(
    {
        "about": "Here is the data you requested.",
        "contacts": {"list": [{"first_name": "Ann"}]},
        "chats": {"list": [_telegram("Lunch", 1), _telegram("Ann", 2, "a private word")]},
    }
)
PACKAGE = {
    "Konto/user.json": json.dumps({"id": str(OWNER), "settings": {"theme": "dark"}}),
    "README.txt": "This folder holds your data.",
    "Nachrichten/index.json": json.dumps({ROOM: "lunch in Office", DIRECT: "Direct Message"}),
    f"Nachrichten/c{ROOM}/channel.json": json.dumps({"id": ROOM}),
    f"Nachrichten/c{ROOM}/messages.json": _package(ROOM, ASKED, ANSWERED),
    f"Nachrichten/c{DIRECT}/messages.json": _package(DIRECT, "a private word"),
}
EXPORTS = {
    "whatsapp": {
        "WhatsApp Chat with Lunch.txt": (
            '3/14/24, 9:02 AM - Ann created group "Lunch: today"\n'
            f"3/14/24, 9:05 AM - Ann: @\u2068Bo Lee\u2069 {ASKED}\n"
            "3/14/24, 9:05 AM - Bo Lee: <Media omitted>\n"
            "3/14/24, 9:05 AM - Bo Lee: POLL:\nWhere?\nOPTION: Here (1 vote)\n\n"
            "3/14/24, 9:06 AM - Bo Lee: Se eliminó este mensaje.\n"
            f"3/14/24, 9:06 AM - Bo Lee: menu.txt (file attached)\n"
            f"{ANSWERED} <Se editó este mensaje.>\n"
        ),
        "menu.txt": "soup of the day",
    },
    "telegram": {"result.json": json.dumps(_telegram("Lunch", 1)), "files/menu.txt": "soup"},
    "telegram-html": {
        "messages.html": (
            '<html><div class="page_header"><div class="text bold">Lunch</div></div>'
            '<div class="page_body chat_page"><div class="message service">14 March</div>'
            '<div class="message default" id="message2"><div class="from_name">Ann</div>'
            '<div class="text"><a onclick="return ShowMentionName()">Bo</a> is the caf&eacute; open'
            '</div></div><div class="message default joined"><div class="forwarded body">'
            '<div class="from_name">Shop</div><div class="text">half price</div></div></div>'
            '<div class="message default"><div class="from_name">Bo</div>'
            '<div class="text">it is<br>until nine <code>ls</code></div></div></div></html>'
        )
    },
    "messenger": {
        "inbox/ann_1/message_1.json": json.dumps(
            {
                "participants": [{"name": "Ann"}],
                "messages": [
                    {"sender_name": who, "timestamp_ms": 1710406860000 - n, "content": text}
                    for n, (who, text) in enumerate(
                        [
                            ("Bo", "Bo sent an attachment."),
                            ("Bo", ANSWERED),
                            ("Bo", "Liked a message"),
                            ("Ann", ASKED.encode().decode("latin-1")),
                        ]
                    )
                ],
                "title": "Ann",
            }
        ),
        "autofill_information.json": '{"name": "Ann"}',
    },
    "slack": {
        "users.json": '[{"id": "U1", "name": "ann"}]',
        "lunch/2024-03-14.json": json.dumps(
            [
                {"type": "message", "user": "U1", "ts": "1710406800.0"} | more
                for more in [
                    {"subtype": "channel_join", "text": "<@U1> has joined"},
                    {"text": "<!here> is the <https://example.org|café> open :party_blob:"},
                    {"bot_id": "B1", "text": "the build passed"},
                    {"user": "U2", "text": f"<@U1>: &gt; quoted\n{ANSWERED}"},
                ]
            ]
        ),
    },
    "irc": {
        "#lunch/2024-03-14.log": (
            f"[09:00] *** Joins: ann\n[09:05] <@ann> {ASKED}\n[09:05]  * bo nods\n"
            "[09:06] <bo> ann: it \x02is\x02\n[09:06] -ChanServ- welcome\n"
            "2024-03-14 09:07:00\tbo\t\x0304until nine\n"
        )
    },
    "subtitles": {
        "film.vtt": (
            "WEBVTT\n\nNOTE made up\n\n1\n00:01.000 --> 00:02.000\n<v Ann>is the\n\n"
            "2\n00:02.000 --> 00:03.000\ncafé open [sighs]\n- it is\n\n"
            "3\n00:03.000 --> 00:04.000\n♪ la la ♪\n- until nine\n"
        )
    },
    "discord-package": {name: data for name, data in PACKAGE.items() if DIRECT not in name},
    "discord-html": {
        "lunch.html": "<!DOCTYPE html><html><div class=chatlog>"
        + _exporter_html(1, _author(1), f"<span class=chatlog__markdown-mention>@Bo</span> {ASKED}")
        + _exporter_html(2, _author(3, "<span class=chatlog__author-tag>BOT</span>"), "beep")
        + _exporter_html(3, "", "boop")
        + _exporter_html(4, _author(2), "it is<span class=chatlog__markdown-spoiler>not</span>")
        + _exporter_html(5, "", "<ul><li>until nine</ul>"),
        "lunch.html_Files/notes.txt": "an attachment",
    },
    "discord-txt": {
        "lunch.txt": (
            f"{'=' * 62}\nGuild: Office\nChannel: lunch\n{'=' * 62}\n\n"
            f"[14.03.2024 09:05] ann (pinned)\n@Bo Lee {ASKED} #lunch-talk :blob:\n\n"
            "{Reactions}\n👍\n\n"
            f"[14.03.2024 09:06] ann\nPinned a message.\n\n[14.03.2024 09:07] bo\n{ANSWERED}\n\n"
            f"{'=' * 62}\nExported 3 message(s)\n{'=' * 62}\n"
        )
    },
}


def exported(kind, channel, channel_id, text):
    """One message, in each of DiscordChatExporter's formats."""
    page = {
        "guild": {"name": "Office"},
        "channel": {"id": channel_id, "name": channel},
        "messages": [{"author": {"id": "5"}, "content": text}],
    }
    entries = "".join(f"<div class=preamble__entry>{name}</div>" for name in ("Office", channel))
    return {
        "json": json.dumps(page),
        "csv": f'AuthorID,Author,Date,Content\n5,ann,2024-03-14T09:05:00Z,"{text}"\n',
        "html": f"<html>{entries}{_exporter_html(1, _author(5), text)}</html>",
        "txt": f"{'=' * 62}\nGuild: Office\nChannel: {channel}\n\n[14.03.2024 09:05] ann\n{text}\n",
    }[kind]
