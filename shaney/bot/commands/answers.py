"""Answering a command or a button: in time, and in private unless the answer is meant for all.

Discord wants a first response within three seconds. Anything slower defers, which shows a
"thinking" placeholder that the answer later replaces. A private answer is in the caller's
language, and a public one in the server's.
"""

import asyncio
import io
import logging
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from functools import partial
from typing import Literal

import discord
from discord import app_commands
from discord.ui import View
from discord.utils import MISSING

from shaney.bot import outbox, places
from shaney.bot.client import Client
from shaney.bot.outbox import Delivery, Guard
from shaney.errors import ShaneyError, UnavailableError
from shaney.translation import Text, joined, language_for, lines, tr, verbatim

log = logging.getLogger(__name__)

NOT_SAVED = tr(
    "This holds from now on, but it is not yet saved, as my storage is busy or failing. "
    "I'll save it as soon as I can."
)
NOT_POSTED = tr("I couldn't post that. Please try again.")
_SECONDS_BEFORE_DEFERRING = 1
_ROOM_AFTER_A_LIST = 80  # Characters, for the line that points to the file.


class Responder:
    """The half of a `Context` that answers. Every text leaves by `respond` or `revise`."""

    def __init__(self, interaction: discord.Interaction[Client]) -> None:
        self.interaction = interaction
        self.id = interaction.id  # It also places the interaction in time among messages.
        self.user = interaction.user
        self.bot = interaction.client.bot
        self.engine = interaction.client.engine
        self.language = language_for(str(interaction.locale))  # The caller's.
        self._lock = asyncio.Lock()  # Only one response can be the first.
        self._placeholder: Literal["private", "public"] | None = None

    def for_caller(self, text: Text) -> str:
        return text.in_language(self.language)

    def for_server(self, text: Text) -> str:
        return self.engine.settings.translated(self.interaction.guild_id or 0, text)

    async def defer(self, *, private: bool = True) -> None:
        """Show the placeholder. Call this before anything that could be slow."""
        async with self._lock:
            if not self.interaction.response.is_done():
                await self.interaction.response.defer(ephemeral=private, thinking=True)
                self._placeholder = "private" if private else "public"

    async def acknowledge(self) -> None:
        """Tell Discord that a press has arrived, leaving its question as it is for now."""
        async with self._lock:
            if not self.interaction.response.is_done():
                with suppress(*outbox.NETWORK_ERRORS):
                    await self.interaction.response.defer()

    @asynccontextmanager
    async def deferring_if_slow(self) -> AsyncIterator[None]:
        """Defer in public only if the block is slow, so that a quick refusal is never seen."""

        async def defer_soon() -> None:
            await asyncio.sleep(_SECONDS_BEFORE_DEFERRING)
            with suppress(*outbox.NETWORK_ERRORS):
                await outbox.uninterrupted(self.defer(private=False))

        deferring = asyncio.create_task(defer_soon())
        try:
            yield
        finally:
            deferring.cancel()

    async def respond(
        self,
        text: Text,
        view: View | None = None,
        *,
        private: bool = True,
        guard: Guard | None = None,
        file: discord.File | None = None,
    ) -> Delivery:
        """Send an answer: in place of the placeholder if there is one, or as a new message."""
        if file:  # An upload can take longer than Discord waits for a first response.
            with suppress(*outbox.NETWORK_ERRORS):
                await self.defer(private=private)
        async with self._lock:
            send = await self._prepare_to_send(private, file, view)
            words = self.for_caller(text) if private else self.for_server(text)
            delivery = await outbox.deliver(send, words, guard)
            was_sent = not (delivery.failure or delivery.is_withdrawn)
            if was_sent:
                self._placeholder = None
        if was_sent and not private and delivery.post_id is None:
            with suppress(*outbox.NETWORK_ERRORS):  # Discord need not say which message it made.
                delivery = Delivery(post_id=(await self.interaction.original_response()).id)
        self._report_failure(delivery)
        return delivery

    async def revise(
        self, text: Text, view: View | None = None, private: bool = True, guard: Guard | None = None
    ) -> Delivery:
        """Rewrite the first answer, or the question that was pressed, and replace its buttons."""
        edit = partial(self.interaction.edit_original_response, view=view)
        words = self.for_caller(text) if private else self.for_server(text)
        delivery = await outbox.deliver(edit, words, guard)
        self._report_failure(delivery)
        return delivery

    async def respond_with_list(
        self, heading: Text, items: list[Text], are_literal: bool = False, view: View | None = None
    ) -> None:
        """Answer with as many lines as fit, and attach all of them if some do not."""
        text = self.for_caller(heading)
        entries = list(map(self.for_caller, items))
        for entry in entries:
            shown = outbox.literal(entry) if are_literal else entry
            if len(text) + len(shown) + _ROOM_AFTER_A_LIST > outbox.MAX_POST_CHARS:
                file = discord.File(io.BytesIO("\n".join(entries).encode()), "list.txt")
                pointer = tr("The file has all {count}.", count=len(entries))
                await self.respond(lines(verbatim(text), pointer), file=file, view=view)
                return
            text += f"\n{shown}"
        await self.respond(verbatim(text), view=view)

    async def respond_with_error(self, error: Exception) -> None:
        """Say why a command failed. An unexpected error's details go only to the host's log."""
        error = error.original if isinstance(error, app_commands.CommandInvokeError) else error
        text = tr("Something went wrong on my side. The host's log has the details.")
        if isinstance(error, UnavailableError):
            # The cause is left out, as it can name the host's machines.
            text = tr("My storage is busy or failing just now. Please try again in a minute.")
        elif isinstance(error, ShaneyError):
            text = error.text
        elif isinstance(error, app_commands.TransformerError):
            text = tr("I cannot see that channel or member.")
        elif isinstance(error, outbox.NETWORK_ERRORS):
            log.warning("A command failed: %s", outbox.describe(error))
        else:
            log.error("A command failed.", exc_info=error)
        await self.respond(text)

    async def respond_once_saved(self, text: Text) -> None:
        """Answer when the changes so far are stored, or with a warning that they are not."""
        await self.respond(joined(text, await self.saving_note()))

    async def saving_note(self) -> Text | None:
        """Wait for the changes so far to be stored, and return a warning if they are not."""
        is_press = self.interaction.message is not None
        await (self.acknowledge() if is_press else self.defer())
        return None if await self.engine.is_saved() else NOT_SAVED

    async def _prepare_to_send(
        self, private: bool, file: discord.File | None, view: View | None
    ) -> Callable[..., Awaitable[object]]:
        """Choose the request that sends the next answer, and clear the way for it."""
        interaction = self.interaction
        if self._placeholder == ("private" if private else "public"):
            edit = interaction.edit_original_response
            return partial(edit, attachments=[file] if file else [], view=view or MISSING)
        if self._placeholder:  # Who sees a message cannot be changed, so it has to go.
            self._placeholder = None
            with suppress(*outbox.NETWORK_ERRORS):
                await interaction.delete_original_response()
        send: Callable[..., Awaitable[object]] = interaction.response.send_message
        if interaction.response.is_done():
            send = interaction.followup.send
        extras = {"file": file or MISSING, "view": view or MISSING}
        return partial(send, ephemeral=private, suppress_embeds=True, **extras)

    def _report_failure(self, delivery: Delivery) -> None:
        """Have a failed answer show in `/shaney status`, until a post there succeeds."""
        if not delivery.failure:
            return
        if isinstance(self.interaction.channel, places.GuildPlace):
            self.bot.posting.note(places.channel_id(self.interaction.channel), delivery.failure)
        else:
            log.warning("Could not answer a command: %s", delivery.failure)
