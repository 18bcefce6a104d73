"""Servers, channels and messages, and the things that people do with them."""

import re
import time
from collections import defaultdict
from dataclasses import dataclass, field
from datetime import UTC, datetime

from discord import PermissionOverwrite, Permissions

from tests.loopback.gateway import Gateway

TEXT, VOICE, CATEGORY, NEWS, PUBLIC_THREAD, PRIVATE_THREAD, FORUM = 0, 2, 4, 5, 11, 12, 15
GUEST = 1 << 4
_NULL_IF_HIDDEN = ("last_message_id", "topic", "nsfw", "available_tags", "default_forum_layout")
BOT = 100_000_000_000_000_000
MEMBER, OTHER_MEMBER, ADMIN = (200_000_000_000_000_000 + n for n in range(3))
GRANTED = Permissions(
    view_channel=True,
    send_messages=True,
    send_messages_in_threads=True,
    read_message_history=True,
    connect=True,
    attach_files=True,
    add_reactions=True,
)


def iso_now():
    return datetime.now(UTC).isoformat()


def user(user_id, bot=False):
    name = "Shaney" if user_id == BOT else f"user{user_id % 1000}"
    return {"id": str(user_id), "username": name, "discriminator": "0", "avatar": None, "bot": bot}


def member(user_id, **more):
    return {"user": user(user_id), "roles": [], "flags": 0, "joined_at": None, **more}


def reference_to(message):
    return {"message_id": message["id"], "channel_id": message["channel_id"]}


def _about(message):
    return {key: message[key] for key in ("channel_id", "guild_id")} | {"message_id": message["id"]}


def _emoji_payload(emoji):
    custom = re.fullmatch(r"<:(\w+):(\d+)>", emoji)
    return {"id": custom[2], "name": custom[1]} if custom else {"id": None, "name": emoji}


@dataclass
class Channel:
    id: int
    guild_id: int
    type: int
    parent: "Channel | None" = None
    archived_at: str | None = None
    denied: Permissions = field(default_factory=Permissions.none)
    overwrites: dict = field(default_factory=dict)  # Role or member -> allowed and denied.
    more: dict = field(
        default_factory=dict
    )  # Such as `nsfw`, `flags` and a category's `parent_id`.
    messages: dict = field(default_factory=dict, repr=False)

    def allows(self, permission):
        denied = (self.parent or self).denied
        return not (denied.view_channel or getattr(denied, permission))

    def allows_posts(self):
        return self.allows("send_messages_in_threads" if self.parent else "send_messages")


class World:
    def __init__(self):
        self.bot_id = BOT
        self.gateway = Gateway(self)
        self.guilds = {}  # Id -> whether it is available.
        self.joined_at = {}  # The bot by server, and newcomers by their own id.
        self.member_count = 5
        self.nickname = None
        self.nicknames = {}  # Of members.
        self.roles = defaultdict(dict)  # Server -> role -> rights.
        self.roles_of = defaultdict(list)  # By member.
        self.bot_roles = {}  # Role -> the other bot whose own it is.
        self.emoji = defaultdict(list)  # By server.
        self.guests = set()
        self.locales = {}  # Of members whose client is not in English.
        self.departed = set()  # Members who have left.
        self.channels = {}
        self._last_id = 0

    def new_id(self, seconds_ago=0):
        self._last_id = max(self._last_id + 1, (time.time_ns() // 10**6 - 1_420_070_400_000) << 22)
        return self._last_id - (int(seconds_ago * 1000) << 22)

    def add_guild(self, shard=0, of=1):
        guild_id = self.new_id(10**7) + 2 * len(self.guilds)
        guild_id += (shard - (guild_id >> 22)) % of << 22
        self.invite_bot(guild_id)
        return guild_id

    def add_channel(self, guild_id, kind=TEXT, parent=None, archived=False, **more):
        channel = Channel(
            self.new_id(), guild_id, kind, parent, iso_now() if archived else None, more=more
        )
        self.channels[channel.id] = channel
        if not archived:
            event = "THREAD_CREATE" if parent else "CHANNEL_CREATE"
            self.gateway.dispatch(event, self.channel_payload(channel), guild_id)
        return channel

    def add_thread(self, parent, kind=PUBLIC_THREAD, archived=False):
        return self.add_channel(parent.guild_id, kind, parent, archived)

    def archive(self, thread, is_archived=True):
        thread.archived_at = iso_now() if is_archived else None
        self.gateway.dispatch("THREAD_UPDATE", self.channel_payload(thread), thread.guild_id)

    def delete_channel(self, channel):
        event = "THREAD_DELETE" if channel.parent else "CHANNEL_DELETE"
        self.gateway.dispatch(event, self.channel_payload(channel), channel.guild_id)
        del self.channels[channel.id]

    def deny(self, channel, announce=True, **permissions):
        channel.denied = Permissions(**permissions)
        if announce:
            self.gateway.dispatch("CHANNEL_UPDATE", self.channel_payload(channel), channel.guild_id)

    def add_role(self, guild_id, *members, of_bot=None, **rights):
        role_id = self.new_id()
        self.roles[guild_id][role_id] = Permissions(**rights)
        if of_bot:
            self.bot_roles[role_id] = of_bot
        for user_id in members:
            self.roles_of[user_id].append(role_id)
        event = {"guild_id": str(guild_id), "role": self._role_payload(guild_id, role_id)}
        self.gateway.dispatch("GUILD_ROLE_CREATE", event, guild_id)
        return role_id

    def add_emoji(self, guild_id, name, **more):
        """Returns it as a message holds it."""
        emoji = {"id": str(self.new_id()), "name": name, "roles": [], "available": True} | more
        self.emoji[guild_id].append(emoji)
        event = {"guild_id": str(guild_id), "emojis": self.emoji[guild_id]}
        self.gateway.dispatch("GUILD_EMOJIS_UPDATE", event, guild_id)
        return f"<:{name}:{emoji['id']}>"

    def overwrite(self, channel, target_id, **rights):
        """True allows a right, and False denies it. The server's own id stands for everyone."""
        channel.overwrites[target_id] = PermissionOverwrite(**rights).pair()
        self.gateway.dispatch("CHANNEL_UPDATE", self.channel_payload(channel), channel.guild_id)

    def change(self, channel, **more):
        channel.more |= more
        self.gateway.dispatch("CHANNEL_UPDATE", self.channel_payload(channel), channel.guild_id)

    def react(self, message, change=1, emoji="😂", by=ADMIN):
        """Add reactions, or take some back. A custom emoji is given as a message holds it."""
        emoji = _emoji_payload(emoji)
        reactions = self._stored(message).setdefault("reactions", [])
        if not any(each["emoji"] == emoji for each in reactions):
            reactions.append({"emoji": emoji, "count": 0, "me": False})
        (reaction,) = (each for each in reactions if each["emoji"] == emoji)
        reaction["count"] += change
        if by == self.bot_id:
            reaction["me"] = change > 0
        if not reaction["count"]:
            reactions.remove(reaction)
        event = _about(message) | {"user_id": str(by), "emoji": emoji, "type": 0, "burst": False}
        if change > 0:  # Only an addition says who wrote the message, and who reacted.
            reacting = member(by, **self.membership(by))
            event |= {"message_author_id": message["author"]["id"], "member": reacting}
        for _ in range(abs(change)):
            self.announce(f"MESSAGE_REACTION_{'ADD' if change > 0 else 'REMOVE'}", event)

    def clear_reactions(self, message, emoji=None):
        """Remove them all, or all of one emoji. Neither event says how many went."""
        stored = self._stored(message)
        if emoji is None:
            del stored["reactions"]
            self.announce("MESSAGE_REACTION_REMOVE_ALL", _about(message))
        else:
            emoji = _emoji_payload(emoji)
            stored["reactions"] = [each for each in stored["reactions"] if each["emoji"] != emoji]
            self.announce("MESSAGE_REACTION_REMOVE_EMOJI", _about(message) | {"emoji": emoji})

    def _stored(self, message):
        return self.channels[int(message["channel_id"])].messages[int(message["id"])]

    def membership(self, user_id):
        joined_at = self.joined_at.get(user_id, "2020-01-01T00:00:00+00:00")
        return {
            "roles": list(map(str, self.roles_of.get(user_id, []))),
            "flags": GUEST if user_id in self.guests else 0,
            "joined_at": joined_at,
            "nick": self.nicknames.get(user_id),
        }

    def remove_bot(self, guild_id, outage=False):
        self.guilds[guild_id] = False
        if not outage:
            del self.guilds[guild_id]
        self.gateway.dispatch(
            "GUILD_DELETE", {"id": str(guild_id), "unavailable": outage}, guild_id
        )

    def invite_bot(self, guild_id, outage=False):
        is_joining = guild_id not in self.guilds
        if is_joining:
            self.joined_at[guild_id] = iso_now()
        payload = self.guild_payload(guild_id)
        if is_joining:
            del payload["unavailable"]
        if outage:
            payload = {"id": str(guild_id), "unavailable": True}
        self.guilds[guild_id] = not outage
        self.gateway.dispatch("GUILD_CREATE", payload, guild_id)

    def say(self, channel, content, author=MEMBER, seconds_ago=0, is_bot=False, **more):
        message_id = self.new_id(seconds_ago)
        own = {"roles": [str(channel.guild_id + 1)], "nick": self.nickname}
        channel.messages[message_id] = message = {
            "id": str(message_id),
            "channel_id": str(channel.id),
            "guild_id": str(channel.guild_id),
            "type": 0,
            "content": content,
            "author": user(author, bot=is_bot or author == self.bot_id),
            "member": self.membership(author) | (own if author == self.bot_id else {}),
            "timestamp": iso_now(),
            "edited_timestamp": None,
            "attachments": [],
            "embeds": [],
            "components": [],
            "flags": 0,
            "pinned": False,
            **self._mentions(channel, content),
            **more,
        }
        self.announce("MESSAGE_CREATE", dict(message))
        return message

    def reply(self, to, content, author=MEMBER):
        """With the ping on, which a command's answer does not get."""
        channel, reference = self.channels[int(to["channel_id"])], reference_to(to)
        more = {
            "message_reference": reference,
            "referenced_message": to,
            "mentions": [] if to.get("webhook_id") else [to["author"]],
        }
        return self.say(channel, content, author, type=19, **more)

    def edit(self, message, content):
        channel = self.channels[int(message["channel_id"])]
        edited = message | {"content": content, "edited_timestamp": iso_now()}
        channel.messages[int(message["id"])] = edited = edited | self._mentions(channel, content)
        self.announce("MESSAGE_UPDATE", edited)
        return edited

    def delete(self, *messages):
        place = {key: messages[0][key] for key in ("channel_id", "guild_id")}
        ids = [message["id"] for message in messages]
        for message_id in ids:
            self.channels[int(place["channel_id"])].messages.pop(int(message_id), None)
        if len(ids) == 1:
            self.announce("MESSAGE_DELETE", place | {"id": ids[0]})
        else:
            self.announce("MESSAGE_DELETE_BULK", place | {"ids": ids})

    def announce(self, event, payload):
        channel = self.channels.get(int(payload["channel_id"]))
        if channel is None or (
            channel.allows("view_channel") and self.guilds.get(channel.guild_id)
        ):
            self.gateway.dispatch(event, payload, int(payload["guild_id"]))

    def _mentions(self, channel, content):
        role_id = channel.guild_id + 1
        ids = set(map(int, re.findall(r"<@(\d+)>", content)))
        people = [user(each) | {"member": self.membership(each)} for each in ids - {self.bot_id}]
        return {
            "mentions": [user(self.bot_id, bot=True)] * (self.bot_id in ids) + people,
            "mention_roles": [str(role_id)] * (f"<@&{role_id}>" in content),
            "mention_everyone": "@everyone" in content,
        }

    def channel_payload(self, channel):
        payload = {
            "id": str(channel.id),
            "guild_id": str(channel.guild_id),
            "type": channel.type,
            "name": "room",
            "last_message_id": str(max(channel.messages)) if channel.messages else None,
            **channel.more,
        }
        if not channel.parent:
            roles = {channel.guild_id, channel.guild_id + 1, *self.roles[channel.guild_id]}
            bots_own = Permissions(GRANTED.value & ~channel.denied.value), channel.denied
            overwrites = channel.overwrites | {self.bot_id: bots_own}
            if not channel.allows("view_channel"):  # Discord hides even its real overwrites.
                overwrites = {channel.guild_id: PermissionOverwrite(view_channel=False).pair()}
                payload |= dict.fromkeys(_NULL_IF_HIDDEN)
                payload |= {"name": "___hidden___", "flags": 1 << 17}
            listed = [
                {
                    "id": str(key),
                    "type": int(key not in roles),
                    "allow": str(allow.value),
                    "deny": str(deny.value),
                }
                for key, (allow, deny) in overwrites.items()
            ]
            return payload | {
                "position": 0,
                "permission_overwrites": listed,
                "bitrate": 8000,
                "user_limit": 0,
            }
        return payload | {
            "parent_id": str(channel.parent.id),
            "owner_id": str(MEMBER),
            "message_count": len(channel.messages),
            "member_count": 1,
            "thread_metadata": {
                "archived": bool(channel.archived_at),
                "auto_archive_duration": 60,
                "archive_timestamp": channel.archived_at or iso_now(),
            },
        }

    def _role_payload(self, guild_id, role_id):
        rights = self.roles[guild_id][role_id]
        payload = {"id": str(role_id), "name": "role", "permissions": str(rights.value)}
        if bot_id := self.bot_roles.get(role_id):
            payload |= {"managed": True, "tags": {"bot_id": str(bot_id)}}
        return payload

    def guild_payload(self, guild_id):
        listed = [c for c in self.channels.values() if c.guild_id == guild_id and not c.archived_at]
        own_role = {"id": str(guild_id + 1), "name": "Shaney", "tags": {"bot_id": str(self.bot_id)}}
        me = member(
            self.bot_id, user=user(self.bot_id, True), nick=self.nickname, roles=[own_role["id"]]
        )
        return {
            "id": str(guild_id),
            "unavailable": False,
            "owner_id": str(ADMIN),
            "member_count": self.member_count,
            "roles": [
                {"id": str(guild_id), "name": "@everyone", "permissions": str(GRANTED.value)},
                *(self._role_payload(guild_id, role_id) for role_id in self.roles[guild_id]),
                own_role | {"permissions": str(GRANTED.value), "managed": True},
            ],
            "emojis": self.emoji[guild_id],
            "channels": [self.channel_payload(c) for c in listed if not c.parent],
            "threads": [self.channel_payload(c) for c in listed if c.parent],
            "members": [me | {"joined_at": self.joined_at[guild_id]}],
        }
