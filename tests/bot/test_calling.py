"""Calling the bot by its name or its nickname, in a server."""

from tests.shared import CHAT
from tests.waiting import until


async def test_a_question_calls_it_and_an_ordinary_word_does_not(discord, room, idle_host):
    discord.nickname = "Mark"
    host = await idle_host.start()
    await host.enable(room)
    chat = ["mark my words", "did you mark it as done?"]
    for text in [*chat, "does shaney like pizza?"]:
        discord.say(room, text)
    await until(lambda: len(discord.posts) == 2)
    discord.say(room, "what do you think, mark?")
    await until(lambda: len(discord.posts) == 3)
    told = ["does shaney like pizza?", "what do you think?"]
    assert await host.stored(room) == CHAT + chat + told
    assert len(discord.posts) == 3
