"""Slash commands and buttons, from the side of the person who uses them."""

import time

from discord import Permissions

from tests.loopback.refusals import RefusedError, check_message
from tests.loopback.world import ADMIN, GRANTED, member, user
from tests.waiting import until

_REPLY, _THINK, _UPDATE_LATER, _UPDATE = 4, 5, 6, 7
_EPHEMERAL = 64
_USER_OPTION, _CHANNEL_OPTION, _MENTIONABLE_OPTION, _ATTACHMENT_OPTION = 6, 7, 9, 11


def rights_of(user_id):
    return Permissions(
        manage_guild=user_id == ADMIN,
        manage_messages=user_id == ADMIN,
        use_application_commands=True,
        read_message_history=True,
        send_messages=True,
        send_messages_in_threads=True,
    )


def buttons_of(message):
    return [button for row in message.get("components") or [] for button in row["components"]]


class Interaction:
    """One command or press, and all that the bot has answered to it."""

    def __init__(self, world, channel, user_id, rights, kind, data, pressed=None):
        self.world, self.channel, self.user_id = world, channel, user_id
        self.id = world.new_id()
        self.created = time.monotonic()
        self.callback = None
        self.is_thinking = False
        self.original = pressed
        self.answers = []  # Each message, and each later version of one.
        self.files = []
        world.interactions[f"token{self.id}"] = self
        self.rights = rights = rights_of(user_id) if rights is None else rights
        payload = {
            "id": str(self.id),
            "application_id": str(world.bot_id),
            "type": kind,
            "token": f"token{self.id}",
            "version": 1,
            "locale": world.locales.get(user_id, "en-US"),
            "attachment_size_limit": 10 * 2**20,
            "data": data,
            **({"message": pressed} if pressed else {}),
        }
        if channel:
            payload |= {
                "guild_id": str(channel.guild_id),
                "channel": world.channel_payload(channel),
                "member": member(
                    user_id, permissions=str(rights.value), **world.membership(user_id)
                ),
                "app_permissions": str(GRANTED.value),
            }
        else:
            payload |= {"channel": {"id": "5", "type": 1}, "user": user(user_id)}
        world.gateway.dispatch("INTERACTION_CREATE", payload, channel and channel.guild_id)

    @property
    def text(self):
        return self.answers[-1]["content"]

    @property
    def is_private(self):
        return bool(self.answers[-1]["flags"] & _EPHEMERAL)

    @property
    def buttons(self):
        return {button.get("label", "menu"): button for button in buttons_of(self.answers[-1])}

    async def answered(self, seconds=20):
        await until(lambda: self.answers, seconds)
        return self

    async def says(self, words):
        await until(lambda: self.answers and words in self.text)
        return self

    def click(self, label="Erase", by=None, rights=None, values=None):
        button = self.buttons[label]
        data = {
            "custom_id": button["custom_id"],
            "component_type": button["type"],
            "values": values,
        }
        return Interaction(
            self.world,
            self.channel,
            by or self.user_id,
            self.rights if rights is None and not by else rights,
            3,
            data,
            self.answers[-1],
        )

    async def press(self, *args, **kwargs):
        return await self.click(*args, **kwargs).answered()

    def take_callback(self, body, files, arrived):
        if self.callback:
            raise RefusedError(400, 40060, "Interaction has already been acknowledged")
        if arrived - self.created > 3:
            raise RefusedError(404, 10062, "Unknown interaction")
        self.callback, self.is_thinking = body, body["type"] == _THINK
        if body["type"] == _REPLY:
            self.original = self._answer(body["data"], files)
        elif body["type"] == _UPDATE:
            self.take_edit(body["data"])
        made = {"response_message_id": self.original["id"]} if body["type"] == _REPLY else {}
        return {"interaction": {"id": str(self.id), **made}}

    def take_followup(self, body, files):
        self._check_token()
        if self.is_thinking:
            raise RefusedError(400, 50035, "A deferred answer must be edited, not followed up")
        return self._answer(body, files)

    def take_edit(self, body, files=()):
        self._check_token()
        if self.is_thinking:  # Deferring has already fixed who can see the answer.
            flags = self.callback.get("data", {}).get("flags", 0)
            self.original = self._answer(body | {"flags": flags, "is_edit": True}, files)
            self.is_thinking = False
            return self.original
        check_message(body)
        self.original = self.original | body
        self.world.rewrite(self.original)
        self.answers.append(self.original)
        return self.original

    def take_deletion(self):
        self._check_token()
        self.is_thinking, self.original = False, None
        return {}

    def _check_token(self):
        if not self.callback or time.monotonic() - self.created > 15 * 60:
            raise RefusedError(401, 50027, "Invalid Webhook Token")

    def _answer(self, body, files):
        check_message(body, bool(files))
        self.files += files
        if self.channel and not body.get("flags", 0) & _EPHEMERAL:
            may_attach = self.channel.allows("attach_files") and self.channel.allows_posts()
            if files and not may_attach:
                raise RefusedError(403, 50013, "Missing Permissions")
            more = {
                "webhook_id": str(self.world.bot_id),
                "interaction_metadata": {"id": str(self.id), "type": 2, "user": user(self.user_id)},
            }
            message = self.world.post(self.channel, body, type=20, **more)
        else:
            author = user(self.world.bot_id, bot=True)
            message = {
                "id": str(self.world.new_id()),
                "channel_id": "5",
                "type": 20,
                "author": author,
            }
        attachments = message.get("attachments", [])
        message = {"flags": 0} | message | body | {"attachments": attachments}
        self.answers.append(message)
        return message


def command_data(world, name, options):
    """A command as Discord would send it, which it does only for what was registered."""
    top, *sub = name.split()
    declared = next(command for command in world.commands if command["name"] == top)
    if sub:
        declared = next(option for option in declared["options"] if option["name"] == sub[0])
    kinds = {option["name"]: option["type"] for option in declared.get("options", [])}
    given = []
    resolved = {kind: {} for kind in ("users", "members", "channels", "roles", "attachments")}
    for key, value in options.items():
        if kinds[key] == _MENTIONABLE_OPTION and any(
            value in roles for roles in world.roles.values()
        ):
            resolved["roles"][str(value)], value = {"id": str(value), "name": "role"}, str(value)
        elif kinds[key] in (_USER_OPTION, _MENTIONABLE_OPTION):
            resolved["members"][str(value)] = world.membership(value) | {"permissions": "0"}
            resolved["users"][str(value)], value = user(value, value == world.bot_id), str(value)
        elif kinds[key] == _ATTACHMENT_OPTION:
            (filename, content), value = value, str(world.new_id())
            world.attachments[value], url = content, f"{world.url}/attachments/{value}"
            about = {"filename": filename, "size": len(content), "url": url, "proxy_url": url}
            resolved["attachments"][value] = {"id": value, **about}
        elif kinds[key] == _CHANNEL_OPTION:
            resolved["channels"][str(value.id)] = world.channel_payload(value) | {
                "permissions": "0"
            }
            value = str(value.id)
        given.append({"name": key, "type": kinds[key], "value": value})
    if sub:
        given = [{"name": sub[0], "type": 1, "options": given}]
    return {"id": "1", "name": top, "type": 1, "options": given, "resolved": resolved}
