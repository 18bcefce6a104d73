"""`shaney babble`, `shaney chat` and `shaney poster`, which store nothing."""

import sys
from collections import deque
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from random import Random
from typing import Any

from shaney import process
from shaney.cli.terminal import STDIN, open_paths, progress, say
from shaney.config import load_settings
from shaney.errors import ShaneyError, UnavailableError
from shaney.imports.corpus import SAMPLE
from shaney.imports.options import Format, Overrides
from shaney.library import MAX_PROMPT_CHARS, Shaney
from shaney.text.cleaning import clean
from shaney.voice import Rules, Utterance
from shaney.voice.speech import is_filter_to_blame, motto, ramble, remark
from shaney.wording import still_listening

_LINES_OF_CONTEXT = 4
_TYPIST = object()  # The author of every typed line, who is nobody in any file.
_OFF_TOPIC = "It has nothing on that topic, so it talks about something else."
_NO_ENDING = "Nothing that it has learned can follow that. Try ending it on a commoner word."
_UNDRAWABLE = (
    "All that I could think of was too long for a poster, or had signs that I have no font for. "
    "For Chinese, Japanese or Korean, install {}."
)


def babble(
    count: int, about: str, start: str, like: str | None, order: int | None, **learning: Any
) -> None:
    if order and (about or start):
        raise ShaneyError("The classic walk of --order takes no --about or --start.")
    TerminalShaney(**learning).print_babble(count, about, start, like, order)


def chat(files: list[Path], learn: bool, **learning: Any) -> None:
    if STDIN in files:
        raise ShaneyError("chat reads your lines from standard input, so it takes no -.")
    TerminalShaney(files, **learning).chat(learn)


def poster(out: Path, about: str, **learning: Any) -> None:
    if out.suffix.lower() != ".png":
        raise ShaneyError("A poster is a PNG, so --out must end in .png.")
    TerminalShaney(**learning).draw_poster(out, about)


class TerminalShaney(Shaney):
    """The library's Shaney at a terminal, where it reads the settings and prints what it says."""

    def __init__(self, files: list[Path], seed: int | None = None, **overrides: Any) -> None:
        """Learn the newest words of some files, or of the sample if none is given."""
        super().__init__(seed=seed)
        window = load_settings().window_words
        how = Overrides(**overrides) if files else Overrides(Format.IRC, "utf-8")
        corpora = open_paths(files or [SAMPLE], how)
        size = sum(corpus.size for corpus in corpora)
        was_trimmed = False
        with process.collector_paused(), progress("Learning", size) as advance:
            for file in (file for corpus in corpora for file in corpus.files):
                for batch in file.batches(advance):
                    self._add_batch(batch, file.entry.label)
                    if self._builder.word_count > 2 * window:
                        self._builder.trim(window)
                        was_trimmed = True
            self._learn_waiting()
        if self._builder.trim(window) or was_trimmed:
            say(f"Speaking from the last {window:,} words. SHANEY_WINDOW_WORDS changes that.")

    def print_babble(
        self, count: int, about: str, start: str, like: str | None, order: int | None
    ) -> None:
        rules = self._imitating(like)
        for number in range(count):
            if order:
                said = ramble(self._voice(), self._rng, order, rules)
            else:
                said = self._remark(about, start, rules)
            if said is None:
                raise UnavailableError(_NO_ENDING if start else self._why_silent(order))
            if number == 0 and about and not (clean(about) and said.is_on_topic):
                say(_OFF_TOPIC)
            print(said.text)

    def draw_poster(self, path: Path, about: str) -> None:
        import asyncio  # Late, so that the other commands start without these.

        from shaney.bot import poster

        said = motto(self._voice(), self._rng, clean(about), Rules(accepts=poster.can_draw))
        if said is None:
            why = _UNDRAWABLE.format(poster.EXTRA)
            raise UnavailableError(why if motto(self._voice(), self._rng) else self._why_silent())
        if not said.is_on_topic:
            say(_OFF_TOPIC)
        path.write_bytes(asyncio.run(poster.draw(said.text, self._rng)))
        print(said.text)

    def chat(self, learns: bool) -> None:
        self._voice()  # The wait for a large snapshot comes before the first prompt.
        # At a keyboard, each line answers the last post. Piped lines are unrelated.
        exchange: deque[str] = deque(maxlen=_LINES_OF_CONTEXT if sys.stdin.isatty() else 1)
        for number, line in enumerate(_typed_lines()):
            text = line[:MAX_PROMPT_CHARS]
            exchange.append(clean(text))
            if said := self._answer(exchange):
                exchange.append(said.text)
                print(said.text.replace("\n", " "), flush=True)
            else:
                print(self._why_silent(), flush=True)
            if learns:
                self._add(text, _TYPIST, place=number)

    def _why_silent(self, order: int | None = None) -> str:
        def speak(rng: Random, rules: Rules) -> Utterance | None:
            voice = self._voice()
            return ramble(voice, rng, order, rules) if order else remark(voice, rng, rules=rules)

        if is_filter_to_blame(speak, Random(0), Rules()):
            return "All that I could think of has slurs or grave abuse, which my filter keeps out."
        return str(still_listening(self._builder.message_count))


def _typed_lines() -> Iterator[str]:
    if not sys.stdin.isatty():
        yield from (line.rstrip("\n") for line in sys.stdin)
        return
    with suppress(ImportError):
        import readline  # noqa: F401  (gives `input` line editing)
    say("Say something. To end the chat, type quit or press Ctrl-D.")
    with suppress(EOFError, KeyboardInterrupt):
        while True:
            line = input("> " if sys.stdout.isatty() else "")
            if line.strip().lower() in ("quit", "exit"):
                return
            yield line
    say("")
