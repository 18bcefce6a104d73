"""Messenger and Instagram write their notices as ordinary messages. These are the English ones."""

import re

_LONGEST_NOTICE = 300
# Whole notices, which nobody would type whoever they name.
_UNMISTAKABLE = re.compile(
    r"(?:The (?:video |audio )?|(?:Video|Audio) )(?:call|chat) ended\.?"
    r"|You are now connected on Messenger\.?|You can now (?:message and )?call each other and .*"
    r"|Say hi to your new Facebook friend, .*|This poll is no longer available\."
    r"|(?:.{1,60} )?[Rr]eacted \S+ to your message|(?:\S+ )?[Ll]iked a message"
    r"|.{1,60} wasn['’]t notified about this message because .*"
    r"|(?!(?:I|[Ss]?[Hh]e|[Ww]e|[Tt]hey) )\S+ sent an attachment\."
)
# What follows a name. Instagram leaves the full stop off some.
_DEEDS = (
    r"sent (?:an attachment|a (?:photo|video|link|sticker|GIF.*|voice message))\.",
    r"sent a (?:live )?location\.|(?:made|added|removed) .* an? (?:group )?admin\.",
    r"sent \d+ (?:photos|videos)\.|shared a (?:story|post|reel)\.|liked a message\.?",
    r"(?:unsent|pinned|unpinned) a message\.|(?:waved at|is waving at|waved hello to) .*[.!]",
    r"(?:joined|left|created) the (?:group|.*(?:call|chat))\.|named the group .*\.",
    r"(?:started an?|missed (?:an?|your)) (?:\w+ )?(?:call|chat)(?: (?:from|with) .*)?\.?",
    r"started sharing (?:video|.* screen)\.|called you\.",
    r"(?:added|removed) .* (?:to|from) the group\.",
    r"changed the (?:group|chat|theme).*\.|changed the (?:chat )?theme to .*",
    r"(?:set|cleared) .*(?:nickname|emoji|quick reaction).*\.",
    r"(?:created a|voted .* the|(?:changed|removed) .* vote .* the) poll.*",
    r"turned (?:on|off) (?:member approval|disappearing messages|link sharing).*",
)
_DEED = re.compile(rf"(?P<who>.{{1,60}}?) (?:{'|'.join(_DEEDS)})")
_NEW_NICKNAME = re.compile(r".{1,60} set .{1,12} nickname (?:for .{1,60} )?to (.{1,60})\.")
_USERNAME = re.compile(r"[a-z]*+[\d_.][a-z\d_.]*+")  # bo_lee99
_UNNAMED = ("You", "A participant", "A contact", "Facebook user", "Instagram user")


class Notices:
    """Where Bo is in the chat, "Bo sent a photo." is a notice. "My mum sent a photo." is talk."""

    def __init__(self) -> None:
        self._names = set(_UNNAMED)

    def meet(self, name: str) -> None:
        """A notice may give the whole name, the first name, or a username made of them."""
        if words := name.split():
            self._names.update((name, words[0], "".join(words).lower()))

    def note_any_nickname(self, text: str) -> None:
        if "nickname" in text and (found := _NEW_NICKNAME.fullmatch(text)):
            self._names.add(found[1])

    def is_one(self, text: str, *, has_media: bool) -> bool:
        if len(text := text.strip()) > _LONGEST_NOTICE:
            return False
        if _UNMISTAKABLE.fullmatch(text):
            return True
        if not (deed := _DEED.fullmatch(text)):
            return False
        return has_media or deed["who"] in self._names or bool(_USERNAME.fullmatch(deed["who"]))
