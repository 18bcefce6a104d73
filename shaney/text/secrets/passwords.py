"""Passwords and door codes, which have no shape and are known only by the words that announce them.

One rule serves every language in languages.toml. Any word that the lists do not know may be the
secret, and a cue gives it away:

    after a link                the password is rutabaga
    before a link               rutabaga is the password
    on its own                  the password? rutabaga
    if it is a number           door code 7395
    anywhere, with no remark    пароль от вайфая брюква, unless the language needs a link

Nothing shows where a password ends, so its sentence goes with it.
"""

import re
from bisect import bisect
from collections.abc import Iterator
from itertools import takewhile

from shaney.text.batch import HOLE
from shaney.text.secrets.languages import CUE_ROLES, CUES, Role, folded

_AROUND_A_NUMBER = 60  # Characters, on either side, within which a code's cue is sought.
_THREE_DIGITS = re.compile(r"\d[ -]?\d[ -]?\d")  # No code is shorter.

_SUSPECTS = {Role.UNKNOWN, Role.NUMBER, Role.UNRELATED}
# Distances from a cue, in tokens. They also keep the rule linear.
_NEAR = 4
_REACH = 8
_SIGHT = 24


def drop_passwords(batch: str) -> str:
    plain = folded(batch)
    spans = []
    last = 0  # Where the last text with a cue ended.
    for _, cue in CUES.find(plain):
        if cue > last:
            first, last = plain.rindex("\0", 0, cue) + 2, plain.index("\0", cue) - 1
            found = _secret_spans(plain[first:last])
            spans += [(first + start, first + end) for start, end in found]
    kept, position = [], 0
    for start, end in sorted(spans):
        kept.append(batch[position:start])
        position = max(position, end)
    # The next sentence must not run on from what is left of this one.
    return f" {HOLE}\n".join([*kept, batch[position:]])


def has_cue(text: str, *, or_doubtful: bool) -> bool:
    """Whether a text names a password, or perhaps only something like "code" or "pass"."""
    plain = folded(text)
    wanted = CUE_ROLES if or_doubtful else {Role.PASSWORD}
    languages = CUES.languages(plain, Role.PASSWORD, Role.DOUBTFUL)
    languages |= CUES.languages(plain, Role.CODE)
    return any(not wanted.isdisjoint(language.read(plain)[0]) for language in languages)


def _secret_spans(text: str) -> Iterator[tuple[int, int]]:
    languages = CUES.languages(text, Role.PASSWORD, Role.DOUBTFUL)
    number = _THREE_DIGITS.search(text)
    while number:
        start, end = max(number.start() - _AROUND_A_NUMBER, 0), number.end() + _AROUND_A_NUMBER
        languages |= CUES.languages(text[start : end + _AROUND_A_NUMBER], Role.CODE)
        number = _THREE_DIGITS.search(text, end)
    for language in languages:
        roles, starts, ends = language.read(text)
        for first, last in _announcements(roles, language.needs_link):
            yield starts[first], ends[last] if roles[last] is Role.END else len(text)


def _announcements(roles: list[Role], needs_link: bool) -> Iterator[tuple[int, int]]:
    """The first and last tokens of each stretch that gives a secret away."""
    is_end = list(map(Role.END.__eq__, roles))
    breaks = [at for at in range(1, len(roles)) if is_end[at - 1] and not is_end[at]]
    edges = [0, *breaks, len(roles), len(roles)]  # Of sentences, each with the marks that end it.
    for at, cue in enumerate(roles):
        if cue not in CUE_ROLES:
            continue
        sentence = bisect(breaks, at)
        start, end, next_end = edges[sentence : sentence + 3]
        before, after = roles[max(at - _SIGHT, start) : at], roles[at + 1 : min(at + _SIGHT, end)]
        if _is_left_open(after):
            after += roles[end : min(end + _SIGHT, next_end)]
            end = next_end
        if (lead := _lead(cue, before, after, needs_link)) is not None:
            yield at - lead if needs_link else start, end - 1


def _is_left_open(after: list[Role]) -> bool:
    """Whether the secret could be in the next sentence, as it is after "the password for X is:"."""
    words = [role for role in after if role is not Role.END]
    if Role.LINK in words:
        words = words[words.index(Role.LINK) :]
    elif len(words) <= _NEAR:
        return Role.NUMBER not in words and not _stands_alone(after)
    return _SUSPECTS.isdisjoint(words)


def _lead(cue: Role, before: list[Role], after: list[Role], needs_link: bool) -> int | None:
    """How many tokens before a cue belong to its announcement, or None if it announces nothing."""
    near = before[::-1][:_NEAR]  # The nearest first.
    if Role.CHANGE in near and Role.RESULT in after[:_REACH]:
        linked: list[Role] = [Role.LINK if role is Role.RESULT else role for role in after]
        if _announces(cue, linked):
            return near.index(Role.CHANGE) + 1
    if (lead := _named_before(cue, before)) is not None:
        return lead
    if _announces(cue, after):
        return 0
    if needs_link:
        return None
    if cue is Role.PASSWORD:
        return 0 if _is_unexplained(before, after) else None
    return 0 if Role.NUMBER in near + after[:_SIGHT] else None


def _announces(cue: Role, after: list[Role]) -> bool:
    """Whether what follows a cue is laid out as a secret."""
    clause = after[:_REACH]
    if Role.BREAK in clause:
        clause = clause[: clause.index(Role.BREAK)]
    link = clause.index(Role.LINK) if Role.LINK in clause else None
    if cue is Role.CODE:
        return Role.NUMBER in clause[:_NEAR] + ([] if link is None else after[link:][:_NEAR])
    is_linked = link is not None and not _SUSPECTS.isdisjoint(after[link:])
    if cue is Role.DOUBTFUL:
        return after[:1] == [Role.NUMBER] or (is_linked and set(after[:link]) <= {Role.HARMLESS})
    return is_linked or after[:1] == [Role.QUOTE] or Role.NUMBER in clause or _stands_alone(after)


def _stands_alone(after: list[Role]) -> bool:
    """Whether one unknown word is all that follows a cue, or the comma or sentence after it."""
    pauses = (Role.END, Role.COMMA)
    padded = [Role.END, *after[:_REACH], *([Role.END] if len(after) <= _REACH else [])]
    return any(
        left in pauses and word in _SUSPECTS and right is Role.END
        for left, word, right in zip(padded, padded[1:], padded[2:], strict=False)
    )


def _named_before(cue: Role, before: list[Role]) -> int | None:
    """How far before its cue the secret stands in "rutabaga is the password", if it does."""
    near = before[::-1][: _NEAR + 1]
    if Role.LINK not in near[:_NEAR] or cue is Role.DOUBTFUL:
        return None
    link = near.index(Role.LINK)
    secrets = {Role.NUMBER} if cue is Role.CODE else _SUSPECTS
    is_plain = set(near[:link]) <= {Role.HARMLESS, Role.UNKNOWN}
    is_plain &= near[:link].count(Role.UNKNOWN) <= 1
    return link + 2 if is_plain and secrets & set(near[link + 1 :][:1]) else None


def _is_unexplained(before: list[Role], after: list[Role]) -> bool:
    """Whether an unknown word stands near a cue, and no remark accounts for it."""
    if Role.REMARK in takewhile(lambda role: role is not Role.COMMA, reversed(before)):
        return False
    for role in after:
        if role is Role.REMARK:
            return False
        if role in _SUSPECTS:
            return True
    return Role.REMARK not in before and not _SUSPECTS.isdisjoint(before)
