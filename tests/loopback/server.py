"""The REST side of the loopback Discord, and the handles by which tests drive it."""

import heapq
import json
import re
import time
from collections import Counter
from contextlib import asynccontextmanager

from aiohttp import web
from discord import Permissions
from emoji import is_emoji

from tests.loopback import refusals
from tests.loopback.gateway import TOKEN
from tests.loopback.interactions import Interaction, buttons_of, command_data, rights_of
from tests.loopback.limits import BRISK_SECOND, ROOMY, Limits, RateLimitedError
from tests.loopback.redirect import redirect
from tests.loopback.refusals import RefusedError
from tests.loopback.world import ADMIN, MEMBER, PUBLIC_THREAD, World, user
from tests.waiting import until


class Discord(World):
    def __init__(self, checks_spec=True, second=BRISK_SECOND):
        super().__init__()
        self.url = None
        self.commands = []
        self.application = {}  # Its settings, where they are not the usual.
        self.logins = {"total": 1000, "remaining": 1000, "reset_after": 86_400_000}
        self.attachments = {}
        self.interactions = {}
        self.posts = []  # All that the bot has said in public.
        self.requests = Counter()  # By operation.
        self.refused = []
        self.limits = Limits(second)
        self.before = {}  # Operation -> what to await between its work and its answer.
        self.mangle_page = list  # What becomes of a history page's ids, newest first.
        self.retry_after = 0.05
        self.recommended_shards = 1
        self._failures = {}
        self._checks_spec = checks_spec

    @asynccontextmanager
    async def running(self):
        app = web.Application(client_max_size=10 * 2**20)
        app.router.add_get("/gateway{tail:/?}", self.gateway.handle)
        app.router.add_get("/attachments/{id}", self._download)
        app.router.add_route("*", "/api/{path:.*}", self._handle)
        runner = web.AppRunner(app, shutdown_timeout=0.1, access_log=None)
        await runner.setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{runner.addresses[0][1]}"
        redirect(self.url)
        try:
            yield self
        finally:
            await runner.cleanup()

    # What people do

    def invoke(self, channel, name, /, by=ADMIN, rights=None, **options):
        """A command is offered only to those with its declared rights."""
        assert self.offers(name, rights_of(by) if rights is None else rights)
        return Interaction(self, channel, by, rights, 2, command_data(self, name, options))

    def offers(self, name, rights):
        declared = next(command for command in self.commands if command["name"] == name.split()[0])
        needed = Permissions(int(declared.get("default_member_permissions") or 0))
        return rights.administrator or rights >= needed

    async def command(self, channel, name, /, **options):
        return await self.invoke(channel, name, **options).answered()

    async def suggest(self, channel, name, /, by=ADMIN, **typed):
        """Begin to type a command's one option, and return the choices that appear."""
        data = command_data(self, name, typed)
        data["options"][0]["options"][0]["focused"] = True
        typing = Interaction(self, channel, by, None, 4, data)
        choices = (await until(lambda: typing.callback))["data"]["choices"]
        return [choice["value"] for choice in choices]

    async def use_menu(self, name, message, by=ADMIN, rights=None):
        assert any(c["name"] == name and c["type"] == 3 for c in self.commands)
        target = {"target_id": message["id"], "resolved": {"messages": {message["id"]: message}}}
        channel, data = (
            self.channels[int(message["channel_id"])],
            {"id": "1", "name": name, "type": 3},
        )
        return await Interaction(self, channel, by, rights, 2, data | target).answered()

    async def ask(self, channel, text="", author=MEMBER):
        """Mention the bot and return its reply. The question is deleted, or it would be learned."""
        seen = len(self.posts)
        question = self.say(channel, f"<@{self.bot_id}> {text}", author)
        replies = await until(lambda: self.posts_in(channel, seen))
        if text:
            self.delete(question)
        return replies[0]

    def posts_in(self, channel, skip=0):
        return [p["content"] for p in self.posts[skip:] if p["channel_id"] == str(channel.id)]

    def fail(self, operation, *statuses, code=0):
        """Answer the next requests of one kind with these statuses."""
        self._failures[operation] = [(status, code) for status in statuses]

    def post(self, channel, body, **more):
        attachments = [
            each | {"id": str(self.new_id()), "size": 1, "url": self.url, "proxy_url": self.url}
            for each in body.get("attachments") or []
        ]
        more |= {"attachments": attachments, "components": body.get("components") or []}
        message = self.say(channel, body.get("content") or "", self.bot_id, **more)
        self.posts.append(message | {"request": body})
        return message

    def rewrite(self, edited):
        """Take in the bot's edit of a message, if it is a public one."""
        channel = self.channels.get(int(edited["channel_id"]))
        if channel and (message := channel.messages.get(int(edited["id"]))):
            message |= {key: edited.get(key) for key in ("content", "components")}

    async def press(self, post, label, by=MEMBER, rights=None):
        """Press a button of a public post, as it was when `post` was taken."""
        (button,) = (each for each in buttons_of(post) if each["label"] == label)
        data = {"custom_id": button["custom_id"], "component_type": button["type"]}
        message = {key: value for key, value in post.items() if key != "request"}
        channel = self.channels[int(post["channel_id"])]
        return await Interaction(self, channel, by, rights, 3, data, message).answered()

    # What the bot does

    async def _download(self, request):
        return web.Response(body=self.attachments[request.match_info["id"]])

    async def _handle(self, request):
        line = f"{request.method} {request.match_info['path']}"
        operation, match = next(
            (name, match) for name, route in _ROUTES.items() if (match := re.fullmatch(route, line))
        )
        has_own_token = "token" in line  # It belongs to an interaction.
        try:
            headers = ROOMY if has_own_token else self.limits.admit(operation, *match.groups())
        except RateLimitedError as limited:
            return _respond(limited.body, 429, limited.headers)
        answer, status = await self._answer(request, operation, match.groups(), has_own_token)
        return _respond(answer, status, headers)

    async def _answer(self, request, operation, arguments, has_own_token):
        self.requests[operation] += 1
        arrived = time.monotonic()  # The checks below are slow, and no fault of the bot's.
        if self._failures.get(operation):
            status, code = self._failures[operation].pop(0)
            return {"message": "Failing", "code": code, "retry_after": self.retry_after}, status
        if not has_own_token and request.headers.get("Authorization") != f"Bot {TOKEN}":
            return {"message": "401: Unauthorized", "code": 0}, 401
        body, files = await _read_body(request)
        try:
            if body and self._checks_spec:
                refusals.check_against_spec(operation, body)
            answer = getattr(self, f"_{operation}")(
                *arguments, body=body or request.query, files=files, arrived=arrived
            )
        except RefusedError as refusal:
            # Asking whether something is still there is no mistake.
            if not (
                request.method == "GET" and (refusal.status == 404 or operation == "get_channel")
            ):
                self.refused.append((operation, refusal.code, str(refusal)))
            return {"message": str(refusal), "code": refusal.code}, refusal.status
        if operation in self.before:
            await self.before[operation]()
        return answer, 200

    def _channel(self, channel_id):
        if (channel := self.channels.get(int(channel_id))) is None:
            raise RefusedError(404, 10003, "Unknown Channel")
        if not (channel.allows("view_channel") and self.guilds.get(channel.guild_id)):
            raise RefusedError(403, 50001, "Missing Access")
        return channel

    def _get_my_user(self, **_):
        return user(self.bot_id, bot=True)

    def _get_application(self, **_):
        return {
            "id": str(self.bot_id),
            "name": "Shaney",
            "description": "",
            "icon": None,
            "bot_public": False,
            "bot_require_code_grant": False,
            "owner": user(ADMIN),
            "verify_key": "",
            "flags": self.gateway.has_intent << 19,
            **self.application,
        }

    def _get_gateway(self, **_):
        limit = self.logins | {"max_concurrency": 1}
        url = f"{self.url.replace('http', 'ws')}/gateway"
        return {"url": url, "shards": self.recommended_shards, "session_start_limit": limit}

    def _bulk_set_application_commands(self, body, **_):
        refusals.check_commands(body)
        self.commands = body
        return [
            {"description": ""} | command | {"id": "1", "application_id": str(self.bot_id)}
            for command in body
        ]

    def _list_commands(self, **_):
        return self.commands

    def _get_channel(self, channel_id, **_):
        return self.channel_payload(self._channel(channel_id))

    def _list_messages(self, channel_id, body, **_):
        channel, before = self._channel(channel_id), int(body.get("before", 2**63))
        if int(body["limit"]) > 100:
            raise RefusedError(400, 50035, "Limit is over 100")
        if not channel.allows("read_message_history"):
            return []
        ids = heapq.nlargest(int(body["limit"]), (key for key in channel.messages if key < before))
        return [_as_history(channel.messages[key]) for key in self.mangle_page(ids)]

    def _get_message(self, channel_id, message_id, **_):
        channel = self._channel(channel_id)
        if not channel.allows("read_message_history"):
            raise RefusedError(403, 50001, "Missing Access")
        if int(message_id) not in channel.messages:
            raise RefusedError(404, 10008, "Unknown Message")
        return _as_history(channel.messages[int(message_id)])

    def _delete_message(self, channel_id, message_id, **_):
        message = self._channel(channel_id).messages[int(message_id)]
        if int(message["author"]["id"]) != self.bot_id:
            raise RefusedError(403, 50013, "Missing Permissions")
        self.delete(message)
        return {}

    def _add_my_message_reaction(self, channel_id, message_id, emoji, **_):
        channel = self._channel(channel_id)
        if not (channel.allows("add_reactions") and channel.allows("read_message_history")):
            raise RefusedError(403, 50013, "Missing Permissions")
        if int(message_id) not in channel.messages:
            raise RefusedError(404, 10008, "Unknown Message")
        emoji = emoji.strip(":")
        if not (is_emoji(emoji) or re.fullmatch(r"(a:)?\w+:\d+", emoji)):
            raise RefusedError(400, 10014, "Unknown Emoji")
        written = emoji if is_emoji(emoji) else f"<:{emoji}>"
        self.react(channel.messages[int(message_id)], emoji=written, by=self.bot_id)
        return {}

    def _get_member(self, guild_id, user_id, **_):
        if int(user_id) in self.departed:
            raise RefusedError(404, 10007, "Unknown Member")
        return {"user": user(int(user_id))} | self.membership(int(user_id))

    def _list_archived(self, channel_id, body, **_):
        parent = self._channel(channel_id)
        if not parent.allows("read_message_history"):
            raise RefusedError(403, 50001, "Missing Access")
        found = [
            self.channel_payload(thread)
            for thread in self.channels.values()
            if thread.parent is parent and thread.type == PUBLIC_THREAD
            if thread.archived_at and thread.archived_at < body.get("before", "9")
        ]
        found.sort(key=lambda thread: thread["thread_metadata"]["archive_timestamp"], reverse=True)
        return {"threads": found[:2], "members": [], "has_more": len(found) > 2}

    def _create_message(self, channel_id, body, **_):
        channel = self._channel(channel_id)
        refusals.check_message(body)
        if not channel.allows_posts():
            raise RefusedError(403, 50013, "Missing Permissions")
        if body.get("message_reference") and not channel.allows("read_message_history"):
            raise RefusedError(400, 160002, "Cannot reply without permission to read history")
        recent = self.posts[-20:]
        same = (post for post in recent if post["request"].get("nonce") == body.get("nonce"))
        if body.get("enforce_nonce") and (earlier := next(same, None)):
            return channel.messages[int(earlier["id"])]
        return self.post(channel, body, **{k: body[k] for k in body.keys() & {"message_reference"}})

    def _typing(self, channel_id, **_):
        self._channel(channel_id)
        return {}

    def _create_interaction_response(self, token, body, files, arrived):
        return self.interactions[token].take_callback(body, files, arrived)

    def _execute_webhook(self, token, body, files, **_):
        return self.interactions[token].take_followup(body, files)

    def _update_original_webhook_message(self, token, body, files, **_):
        return self.interactions[token].take_edit(body, files)

    def _delete_original_webhook_message(self, token, **_):
        return self.interactions[token].take_deletion()


_ROUTES = {
    "create_message": r"POST channels/(\d+)/messages",
    "list_messages": r"GET channels/(\d+)/messages",
    "get_message": r"GET channels/(\d+)/messages/(\d+)",
    "list_archived": r"GET channels/(\d+)/threads/archived/public",
    "delete_message": r"DELETE channels/(\d+)/messages/(\d+)",
    "add_my_message_reaction": r"PUT channels/(\d+)/messages/(\d+)/reactions/([^/]+)/@me",
    "get_member": r"GET guilds/(\d+)/members/(\d+)",
    "get_channel": r"GET channels/(\d+)",
    "typing": r"POST channels/(\d+)/typing",
    "create_interaction_response": r"POST interactions/\d+/(\w+)/callback",
    "execute_webhook": r"POST webhooks/\d+/(\w+)",
    "update_original_webhook_message": r"PATCH webhooks/\d+/(\w+)/messages/@original",
    "delete_original_webhook_message": r"DELETE webhooks/\d+/(\w+)/messages/@original",
    "get_my_user": r"GET users/@me",
    "get_application": r"GET oauth2/applications/@me",
    "get_gateway": r"GET gateway/bot",
    "list_commands": r"GET applications/\d+/commands",
    "bulk_set_application_commands": r"PUT applications/\d+/commands",
}


def _as_history(message):
    return {key: value for key, value in message.items() if key not in ("member", "guild_id")}


async def _read_body(request):
    if request.content_type == "multipart/form-data":
        form = await request.post()
        files = [part.file.read() for part in form.values() if isinstance(part, web.FileField)]
        return json.loads(form["payload_json"]), files
    return await request.json() if request.can_read_body else None, []


def _respond(payload, status, rate_limits):
    # discord.py wants exactly this type, and retries a 429 only if it came by way of a proxy.
    headers = {"Content-Type": "application/json", "Via": "1.1 loopback"}
    headers |= {name: str(value) for name, value in rate_limits.items()}
    return web.Response(body=json.dumps(payload).encode(), status=status, headers=headers)
