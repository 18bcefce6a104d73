"""A private answer is in its caller's language, and a public one in the server's."""

import re

import pytest
from discord import Locale, Permissions

from shaney.bot import outbox
from shaney.translation import language_for, languages, tr
from tests.loopback.world import ADMIN, MEMBER
from tests.waiting import until

LOCALES = {language_for(str(locale)): str(locale) for locale in Locale}
LISTENING = tr("**Shaney is listening here.**")
POINTS_TO_HELP = tr("`/help` shows what you can do with me.")


async def test_the_first_admin_gives_the_server_its_language(discord, room, host):
    discord.locales = {ADMIN: "es-419", MEMBER: "ja"}
    enabled = await discord.command(room, "shaney enable", history=0)
    await enabled.says("español")
    assert enabled.is_private and discord.posts[0]["content"].startswith(
        LISTENING.in_language("es")
    )

    discord.locales[ADMIN] = "de"
    other = discord.add_channel(room.guild_id)
    await (await discord.command(other, "shaney enable", history=0)).says("Spanisch")
    assert discord.posts[1]["content"].startswith(LISTENING.in_language("es"))

    await host.restart()
    assert await discord.ask(room, "ayuda") == POINTS_TO_HELP.in_language("es")
    refusal = await discord.command(room, "shaney reset", by=MEMBER)
    assert tr("Manage Server").in_language("ja") in refusal.text


async def test_a_server_that_was_enabled_already_stays_english_until_it_is_set(discord, room, host):
    host.engine.enable(room.guild_id, room.id, discord.new_id())  # As an upgrade leaves it.
    discord.locales = {ADMIN: "fr"}
    await discord.command(discord.add_channel(room.guild_id), "shaney enable", history=0)
    assert discord.posts[0]["content"].startswith(str(LISTENING))
    assert "russe" in (await discord.command(room, "shaney server", language="ru")).text
    assert await discord.ask(room, "help") == POINTS_TO_HELP.in_language("ru")


async def test_buttons_and_labels_follow_their_message(discord, room, host):
    await host.enable(room)
    await discord.command(room, "shaney server", language="de")
    discord.locales = {ADMIN: "pt-BR", MEMBER: "ru"}
    refusal = await discord.command(room, "babble", like=MEMBER)
    await refusal.press(tr("Post an invitation").in_language("pt"))
    allowed = await discord.press(discord.posts[-1], tr("Allow imitation").in_language("de"))
    assert not allowed.text.isascii()
    imitation = await discord.command(room, "babble", like=MEMBER)
    label = tr("Imitation of {name}", name="user0").in_language("de")
    assert imitation.text.startswith(f"[{label}]\n")

    discord.react(discord.posts[-1])
    await discord.command(room, "privacy imitation", allow=False, by=MEMBER)
    assert "\n> " not in (await discord.command(room, "best", rights=Permissions.all())).text
    question = await discord.command(room, "shaney reset")
    cancelled = await question.press(tr("Cancel").in_language("pt"))
    assert cancelled.text == tr("Cancelled. Nothing was erased or shared.").in_language("pt")


async def test_a_bad_upload_is_explained_in_the_callers_language(discord, room, host):
    await host.enable(room, [])
    discord.locales = {ADMIN: "ru"}
    answer = await discord.command(room, "shaney import", file=("1.jsonl", b'{"text": "a"}\n[1,'))
    assert set(re.findall("[a-z]{2,}", answer.text)) <= {"jsonl", "text", "hello"}


async def test_descriptions_are_translated_and_names_are_not(discord, host):
    await until(lambda: discord.commands)
    (babble,) = (command for command in discord.commands if command["name"] == "babble")
    for described in (babble, *babble["options"]):
        assert not described.get("name_localizations")
        assert {"de", "es-ES", "es-419", "fr", "pt-BR", "ru", "ja"} <= set(
            described["description_localizations"]
        )


@pytest.mark.parametrize("language", languages())
async def test_the_longest_answers_are_never_cut(discord, room, host, language):
    discord.locales = {ADMIN: LOCALES[language]}
    host.bot.privacy_policy_url = "https://example.org/" + "p" * 100
    for _ in range(40):
        discord.say(discord.add_channel(room.guild_id), "hello")
    await discord.command(room, "shaney enable")
    preview = await discord.command(room, "shaney enable", scope="server", history=0)
    used = [preview, await preview.press(tr("Enable").in_language(language))]
    for name in ("help", "privacy status", "shaney status"):
        used.append(await discord.command(room, name))
    texts = [answer["content"] for each in used for answer in each.answers]
    assert max(map(len, texts + discord.posts_in(room))) < outbox.MAX_POST_CHARS
