"""How people write laughter, in words and in emoji, and dislike. The lists are model-written."""

import re

_EMOJI = "😂🤣😆😹💀"
_WRITTEN = re.compile(
    rf"""
      [ab]? (?: h+ [aei]+ ){{2,}} h* | (?: j [aei] ){{2,}} j? | l+ o+ l+ (?: ol | z )* | lmf?ao+
    | rofl | kekw? | (?: omega )? lulw? | x+ d+ | mdr+ | ptdr+ | k{{3,}} | (?: rs ){{2,}}
    | [ап]? (?: х+ а+ ){{2,}} х* | лол | ору | ржу | (?: χα ){{2,}} | ه{{3,}} | ח{{3,}} | 5{{3,}}
    | w{{2,}} | 笑+ | 爆笑 | 草 | 哈{{2,}} | [ㅋᄏ]{{2,}} | [ㅎᄒ]{{2,}} | [{_EMOJI}]+
    """,
    re.VERBOSE,
)
_IN_AN_EMOJI_NAME = re.compile(
    r"laugh|kek|lmao|rofl|haha|omegalul|(?<![a-z])(?:l[ou]lw?|xd+)(?![a-z])"
)
_HOSTILE = re.compile("[👎🖕🤮🤢💩😠😡🤬❌🚫]|(?i:downvote|dislike|thumbs?_?down)")


def is_laugh(word: str) -> bool:
    """Whether a folded word, an emoji or a custom emoji is laughter."""
    if word.startswith("<"):
        return is_laughing_emoji(word)
    return len(word) <= 64 and bool(_WRITTEN.fullmatch(word))


def is_laughing_emoji(emoji: str) -> bool:
    """Whether a reaction is a laugh, given the emoji itself or a custom one's name."""
    return emoji[:1] in tuple(_EMOJI) or bool(_IN_AN_EMOJI_NAME.search(emoji.lower()))


def is_hostile_emoji(emoji: str) -> bool:
    return bool(_HOSTILE.search(emoji))
