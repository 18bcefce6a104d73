"""The gateway: sessions, shards, resuming, and the close codes that refuse a login."""

import asyncio
import json
from contextlib import suppress

from aiohttp import web
from discord import Intents

from tests.waiting import until

TOKEN = "loopback.token.value"


class Session:
    def __init__(self, shard):
        self.shard = shard
        self.frames = []  # A frame's sequence number is its index, plus one.
        self.news = asyncio.Event()
        self.socket = None
        self.sent = 0

    def owns(self, guild_id):
        return ((guild_id or 0) >> 22) % self.shard[1] == self.shard[0]

    def send(self, event, payload):
        self.frames.append(
            json.dumps({"op": 0, "t": event, "s": len(self.frames) + 1, "d": payload})
        )
        self.news.set()

    async def pump(self, socket, sent):
        self.socket, self.sent = socket, sent
        with suppress(ConnectionError):
            while True:
                while self.sent < len(self.frames):
                    await socket.send_str(self.frames[self.sent])
                    self.sent += 1
                self.news.clear()
                await self.news.wait()


class Gateway:
    def __init__(self, world):
        self.world = world
        self.sessions = {}  # By shard.
        self.has_intent = True
        self.identifies = []
        self.connects_to_refuse = 0
        self.refusal_status = 503
        self._pong = asyncio.Event()

    def dispatch(self, event, payload, guild_id):
        for session in self.sessions.values():
            if session.owns(guild_id):
                session.send(event, payload)

    def drop(self, resumable):
        """Cut every connection. What happens next is replayed only to a session that resumes."""
        sessions = list(self.sessions.values())
        if not resumable:
            self.sessions.clear()
        frame = json.dumps({"op": 7} if resumable else {"op": 9, "d": False})
        return asyncio.gather(*(session.socket.send_str(frame) for session in sessions))

    async def ping(self):
        """Wait until the client has read every event so far."""
        for session in list(self.sessions.values()):
            await until(lambda session=session: session.sent == len(session.frames), seconds=600)
            self._pong.clear()
            await session.socket.ping()
            await self._pong.wait()

    async def handle(self, request):
        if self.connects_to_refuse:
            self.connects_to_refuse -= 1
            return web.Response(status=self.refusal_status)
        socket, pump = web.WebSocketResponse(autoping=False), None
        await socket.prepare(request)
        await socket.send_json({"op": 10, "d": {"heartbeat_interval": 41250}})
        try:
            async for frame in socket:
                if frame.type == web.WSMsgType.PONG:
                    self._pong.set()
                if frame.type != web.WSMsgType.TEXT:
                    continue
                operation, data = (json.loads(frame.data)[key] for key in ("op", "d"))
                if operation == 1:
                    await socket.send_json({"op": 11})
                elif operation == 2 and (code := self._refusal(data)):
                    await socket.close(code=code)
                elif operation == 2:
                    pump = asyncio.create_task(self._identify(data, request).pump(socket, 0))
                elif operation == 6 and (session := self.sessions.get(data["session_id"])):
                    session.send("RESUMED", {})
                    pump = asyncio.create_task(session.pump(socket, data["seq"]))
                elif operation == 6:
                    await socket.send_json({"op": 9, "d": False})
        finally:
            if pump:
                pump.cancel()
        return socket

    def _refusal(self, data):
        if data["token"] != TOKEN:
            return 4004
        wants_content = data["intents"] & Intents(message_content=True).value
        return 4014 if wants_content and not self.has_intent else None

    def _identify(self, data, request):
        self.identifies.append(data)
        world, session = self.world, Session(data.get("shard", [0, 1]))
        self.sessions[str(session.shard)] = session
        guild_ids = [guild_id for guild_id in world.guilds if session.owns(guild_id)]
        ready = {
            "user": {
                "id": str(world.bot_id),
                "username": "Shaney",
                "discriminator": "0",
                "avatar": None,
            },
            "guilds": [{"id": str(guild_id), "unavailable": True} for guild_id in guild_ids],
            "session_id": str(session.shard),
            "resume_gateway_url": f"ws://{request.host}/gateway",
            "shard": session.shard,
        }
        session.send("READY", ready)
        for guild_id in filter(world.guilds.get, guild_ids):
            session.send("GUILD_CREATE", world.guild_payload(guild_id))
        return session
