"""What /babble and /scene share: consent, labels, and posting as a command's answer."""

from collections.abc import Callable, Sequence

import discord

from shaney.bot import outbox
from shaney.bot.commands.answers import respond
from shaney.bot.commands.rights import Interaction, require
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.speaking import plain_words
from shaney.engine.speaker import Request, SpeakResult
from shaney.errors import ShaneyError
from shaney.text.cleaning import clean
from shaney.voice import Utterance

Person = discord.User | discord.Member


async def speak(
    interaction: Interaction,
    request: Request,
    present: Callable[[str], str],
    *,
    imitated: Sequence[Person] = (),
    if_silent: str | None = None,
) -> Utterance | None:
    """`present` makes a post of the escaped words. `if_silent` is a private note for none."""
    bot, place = interaction.client.bot, require(interaction)
    if refusal := await _lack_of_consent(interaction, imitated) or bot.take_turn(
        place, interaction.user
    ):
        raise ShaneyError(refusal)

    async def send(speech: SpeakResult, guard: Guard) -> Delivery:
        async def may_post() -> bool:
            return not await _lack_of_consent(interaction, imitated) and await guard()

        if if_silent and not (speech.utterance or speech.is_catching_up):
            raise ShaneyError(if_silent)
        text = present(plain_words(speech)) if speech.utterance else plain_words(speech)
        return await respond(interaction, text, may_post, private=False)

    bot.timers.shaney_spoke(place)
    if not (speech := await bot.posting.speak(place, request, send)):
        raise ShaneyError(bot.posting.obstacle(place) or "I couldn't post that. Please try again.")
    return speech.utterance


async def note_if_off_topic(interaction: Interaction, about: str, said: Utterance | None) -> None:
    if said and about and not (clean(about) and said.is_on_topic):
        await respond(interaction, "I have nothing on that here, so I changed the subject.")


def name(interaction: Interaction, person: Person, otherwise: str = "a member") -> str:
    """Fit to post: people choose their own names."""
    cleaned = clean(person.display_name)
    is_fit = cleaned and not interaction.client.engine.settings.blocked(
        interaction.guild_id or 0
    ).found_in(cleaned)
    return outbox.literal(cleaned) if is_fit else otherwise


async def _lack_of_consent(interaction: Interaction, imitated: Sequence[Person]) -> str | None:
    for person in imitated:
        if person.bot:
            return "I imitate members, and learn nothing from bots."
        if (
            person.id != interaction.user.id
            and not await interaction.client.engine.members.allows_imitation(person.id)
        ):
            return (
                "I imitate only you, or members who allow it. "
                f"{person.mention} can allow it with `/privacy imitation allow:True`."
            )
    return None
