"""/guess: a line in one member's voice, and a minute for everyone to guess whose it is.

A round lives in memory alone, so no score is stored, and a restart ends it.
"""

import asyncio
import re
from collections.abc import Iterator
from contextlib import suppress

import discord

from shaney.bot import outbox, places
from shaney.bot.commands import buttons
from shaney.bot.commands.context import Context, command
from shaney.bot.commands.play import performing
from shaney.bot.commands.play.performing import IMITATION, imitation_of, labelled, name_of, perform
from shaney.bot.messages import Author, is_ignored, sayable
from shaney.bot.outbox import Delivery, Guard
from shaney.bot.posting import CATCHING_UP, FILTERED
from shaney.bot.speaking import IGNORED
from shaney.clock import SECOND
from shaney.engine.speaker import Request, SpeakResult
from shaney.errors import ShaneyError, UnavailableError, user_error
from shaney.text.blocklist.blocklist import Blocklist
from shaney.translation import Text, joined, tr, verbatim
from shaney.voice import Utterance

_SECONDS_TO_GUESS = 60
_MAX_CHOICES = 4
_MAX_TRIED = 20  # Some will have left the server, or have said too little.
_MAX_WINNERS_NAMED = 15
_PART_OF_A_NAME = re.compile(r"[^\W\d_]{2,}")

_rounds: dict[int, "_Round"] = {}  # By the id of the interaction that began each.


@command("Guess which member I am imitating")
async def guess(context: Context) -> None:
    await _Round(context).play()


@buttons.handler("again")
async def _again(press: Context, _key: str) -> None:
    if any(running.context.place == press.place for running in _rounds.values()):
        raise user_error("The next round has begun already.")
    await _Round(press).play()


@buttons.handler("guess")
async def _take_guess(press: Context, key: str) -> None:
    round_id, index = map(int, key.split(":"))
    if (running := _rounds.get(round_id)) is None:
        raise user_error("That round is over. `/guess` starts another.")
    if is_ignored(press.engine, press.guild_id, press.user):
        raise ShaneyError(IGNORED)
    if press.user in running.guesses:
        raise user_error("You have had your guess in this round.")
    running.guesses[press.user] = name = list(running.choices)[index]
    shown = outbox.literal(name)
    await press.respond(tr("You guessed {name}. The post will show who is right.", name=shown))


class _Round:
    def __init__(self, context: Context) -> None:
        self.context = context
        self.choices: dict[str, discord.Member] = {}  # By the name on their button.
        self.guesses: dict[Author, str] = {}
        self._answer = ""
        self._post_id: int | None = None

    async def play(self) -> None:
        _rounds[self.context.id] = self
        try:
            async with self.context.deferring_if_slow():
                result = await self._ask()
            if not (result and self._post_id):
                return
            await self.context.engine.tasks.spawn(_wait_for_guesses())  # A stop cancels it.
        finally:
            del _rounds[self.context.id]
        await self.context.engine.tasks.spawn(self._reveal(self._post_id, result))

    async def _ask(self) -> SpeakResult | None:
        context = self.context
        if refusal := context.bot.take_turn(context.place, context.user, counts=False):
            raise ShaneyError(refusal)
        self.choices = await _choose_members(context)
        if len(self.choices) < 2:
            reason = tr("A round needs two members who allow imitation, and have said enough here.")
            await performing.offer_to_invite(context, reason)
            return None
        self._answer = context.engine.rng.choice(list(self.choices))
        member = self.choices[self._answer]
        names = [name for name in (member.nick, member.global_name, member.name) if name]
        giveaways = Blocklist([*names, *_PART_OF_A_NAME.findall(" ".join(names))])
        request = Request(
            like=(member.id,), form="typical", accepts=lambda line: not giveaways.found_in(line)
        )
        too_little = tr("I couldn't think of a line. Try again after more chat.")
        return await perform(context, request, self._show, explain_silence=lambda: too_little)

    async def _show(self, line: Utterance, guard: Guard) -> Delivery:
        context = self.context
        end = outbox.timestamp(context.engine.now() + _SECONDS_TO_GUESS * SECOND, "R")
        ask = tr("**Whose voice is that?** You get one guess. The answer comes {when}.", when=end)
        text = _post(IMITATION, line, ask)
        keys = {name: f"{context.id}:{index}" for index, name in enumerate(self.choices)}
        view = buttons.row(*(buttons.public("guess", name, key) for name, key in keys.items()))
        may_post = self._with_consent(guard, list(self.choices))
        delivery = await context.respond(text, view, private=False, guard=may_post)
        self._post_id = delivery.post_id
        # It stays off the record until the reveal, or Sources would give the answer away.
        return delivery._replace(post_id=None)

    async def _reveal(self, post_id: int, result: SpeakResult) -> None:
        """Show the answer or, if the line could no longer be posted, take the line away."""
        context, line = self.context, result.utterance
        assert line
        name = outbox.literal(self._answer)  # As on its button, since namesakes differ there.
        answer = joined(tr("**It was {name}.**", name=name), self._outcome())
        again = buttons.row(buttons.public("again", context.for_server(tr("Another round"))))
        text = _post(imitation_of(name_of(context, self.choices[self._answer])), line, answer)
        try:
            guard = await context.bot.posting.guard_after_any_gap(context.place, result)
            may_post = self._with_consent(guard, [self._answer])
            delivery = await context.revise(text, again, private=False, guard=may_post)
        except UnavailableError:  # Without storage, nothing can be checked.
            delivery = Delivery(is_withdrawn=True)
        if delivery.is_withdrawn:
            called_off = tr("This round is off, as I may no longer use its line.")
            await context.revise(called_off, again, private=False)
        elif delivery.post_id:
            context.bot.posting.record(context.place, post_id, result)
            await context.interaction.client.recount_reactions(context.place.id, post_id)

    def _outcome(self) -> Text:
        winners = [person for person, name in self.guesses.items() if name == self._answer]
        if not winners:
            return tr("Nobody got it.") if self.guesses else tr("Nobody guessed.")
        found = (next(_sayable_names(self.context, e), "") for e in winners[:_MAX_WINNERS_NAMED])
        names = [verbatim(outbox.literal(name)) if name else tr("a member") for name in found]
        named = joined(*names, verbatim("…") if len(winners) > len(names) else None, separator=", ")
        right, total = len(winners), len(self.guesses)
        return tr("Right, {right} of {total}: {names}", right=right, total=total, names=named)

    def _with_consent(self, guard: Guard, names: list[str]) -> Guard:
        """Make a guard that also needs the consent of some members, even the caller's."""

        async def allows() -> bool:
            user_ids = (self.choices[name].id for name in names)
            return await self.context.engine.members.all_allow_imitation(user_ids) and await guard()

        return allows


def _post(label: Text, line: Utterance, note: Text) -> Text:
    return labelled(label, verbatim(f"{outbox.escape(line.text)}\n"), note)


def _sayable_names(context: Context, person: Author) -> Iterator[str]:
    names = (person.display_name, person.name)
    return filter(None, (sayable(context.blocklist, name) for name in names))


async def _wait_for_guesses() -> None:
    await asyncio.sleep(_SECONDS_TO_GUESS)


async def _choose_members(context: Context) -> dict[str, discord.Member]:
    """Draw up to four imitable members by distinct names, or refuse if blocks are to blame."""
    engine, place = context.engine, context.place
    channel, sources = context.enabled_channel(), context.bot.sharing.sources(place)
    user_ids = await engine.members.imitable_in(sources)
    chosen: dict[str, discord.Member] = {}
    filtered = 0
    for user_id in engine.rng.sample(user_ids, min(len(user_ids), _MAX_TRIED)):
        trial = Request(like=(user_id,), emoji_ids=places.emoji_ids(place.guild), is_trial=True)
        result = await engine.speak(channel, sources, trial)
        if result.is_catching_up:
            raise ShaneyError(CATCHING_UP)
        if not result.utterance:
            filtered += result.is_filtered
            continue
        with suppress(discord.NotFound):  # They have left.
            member = await outbox.uninterrupted(place.guild.fetch_member(user_id))
            names = _sayable_names(context, member)
            if name := next((name for name in names if name not in chosen), None):
                chosen[name] = member
        if len(chosen) == _MAX_CHOICES:
            break
    if len(chosen) < 2 <= len(chosen) + filtered:
        raise ShaneyError(FILTERED)
    return chosen
