"""Posters: /poster draws a new saying, and Apps › Poster one of Shaney's posts."""

import io
import logging

import discord
from discord import app_commands

from shaney.bot import places, poster
from shaney.bot.commands.answers import NOT_POSTED
from shaney.bot.commands.context import Context, Interaction, command
from shaney.bot.commands.play.performing import perform
from shaney.bot.commands.play.quotes import Quotes, is_labelled
from shaney.bot.outbox import Delivery, Guard
from shaney.engine.speaker import Request
from shaney.errors import ShaneyError, UnavailableError, user_error
from shaney.models import Post
from shaney.text.patterns import CUSTOM_EMOJI, Pattern
from shaney.translation import Text, tr, verbatim
from shaney.voice import Utterance

log = logging.getLogger(__name__)

_EMOJI = Pattern(
    rf" ?(?:{CUSTOM_EMOJI}|(?=\p{{Emoji_Presentation}}|.\ufe0f|\p{{ExtPict}})\X)+(?P<marks>[,.!?]*)"
)
_UNDRAWABLE = {
    poster.Obstacle.NEEDS_EXTRA: tr(
        "I have no font for Chinese, Japanese or Korean. Whoever hosts me can add one, by "
        "installing `{extra}`.",
        extra=poster.EXTRA,
    ),
    poster.Obstacle.SCRIPT: tr("I have no font for the letters that this channel is written in."),
    poster.Obstacle.UNSUITED: tr(
        "All that I could think of was too long for a poster, or had emoji or signs that I have no "
        "font for. Try again after more chat."
    ),
}


@command("A new saying of mine, as a motivational poster", about="What it should be about")
async def poster_command(context: Context, about: app_commands.Range[str, 1, 2000] = "") -> None:
    _check_may_draw(context)
    obstacles: set[poster.Obstacle] = set()

    def can_be_drawn(sentence: str) -> bool:
        if obstacle := poster.obstacle(sentence):
            obstacles.add(obstacle)
        return not obstacle

    def explain_silence() -> Text | None:
        return next((why for each, why in _UNDRAWABLE.items() if each in obstacles), None)

    async def show(saying: Utterance, guard: Guard) -> Delivery:
        return await _draw(context, saying.text, guard)

    request = Request(form="motto", accepts=can_be_drawn)
    await perform(context, request, show, about, explain_silence=explain_silence)


@app_commands.context_menu(name="Poster")
async def frame(interaction: Interaction, message: discord.Message) -> None:
    """Draw one of the bot's posts, if it could be quoted and is about nobody."""
    context = Context.of(interaction)
    bot, posts, place = context.bot, context.engine.posts, context.place
    context.require_right_to_post()
    _check_may_draw(context)
    if message.author.id != bot.id:
        raise user_error("That works on my own posts.")
    if is_labelled(message) or await posts.subject_of(message.id) is not None:
        raise user_error("I draw no imitation, scene, opening or post about a member.")
    post = Post(message.id, places.locate(place), reactions=0)
    quotes = Quotes(context, message)

    async def caption() -> str:
        words = _without_emoji(await quotes.of(post) or "")
        return "" if context.blocklist.found_in(words) or bot.posting.obstacle(place) else words

    async def may_post() -> bool:
        return await caption() == words

    async with context.deferring_if_slow():
        await quotes.confirm(post)
        if not (words := await caption()):
            raise user_error("I can only draw a sentence that I could still say here now.")
        if (obstacle := poster.obstacle(words)) == poster.Obstacle.UNSUITED:
            raise user_error("That is too long for a poster, or has signs that I can't draw.")
        if refusal := _UNDRAWABLE[obstacle] if obstacle else bot.take_turn(place, context.user):
            raise ShaneyError(refusal)
        if not (poster_id := (await _draw(context, words, may_post)).post_id):
            raise ShaneyError(NOT_POSTED)
    posts.add_copy(post.id, poster_id)


def _without_emoji(text: str) -> str:
    return " ".join(_EMOJI.sub(r"\g<marks> ", text).split())


def _check_may_draw(context: Context) -> None:
    if refusal := context.bot.refusal(context.place, context.user):
        raise ShaneyError(refusal)
    if missing := places.missing(context.place, "attach_files"):
        raise user_error(
            "I need the {permission} permission here, to post a picture.", permission=missing
        )


async def _draw(context: Context, words: str, guard: Guard) -> Delivery:
    try:
        picture = io.BytesIO(await poster.draw(words, context.engine.rng))
    except UnavailableError as error:
        log.warning("%s", error)
        raise user_error("I couldn't draw that. The host's log has the details.") from error
    file = discord.File(picture, f"poster{poster.SUFFIX}", description=words)
    return await context.respond(verbatim(""), private=False, guard=guard, file=file)
