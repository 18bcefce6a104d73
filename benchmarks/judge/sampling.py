"""Drawing blocks of splices that today's judge likes, for readers or the teacher to mark."""

import numpy as np

from benchmarks.chats import read_corpus, read_prompts
from benchmarks.judge.marks import Learned, prompt_text
from shaney.markov import UNKNOWN
from shaney.text.blocklist.blocklist import Blocklist
from shaney.voice.judge.ranking import Goal, MarkWeights, Ranking
from shaney.voice.rules import Rules, parrots
from shaney.voice.search.pool import Pool
from shaney.voice.search.prompt import Prompt

# Only openly licensed corpora, each with its share of the blocks.
ENGLISH = {"chitchat": 0.3, "gitter": 0.5, "ubuntu-irc": 0.2}
JAPANESE = {"ja-small-talk": 1}
# Stretches in further languages, each with how many of the lines after it serve as prompts.
STRETCHES = {
    "de": {Learned("chitchat.de", start, 12_000 - start): 2100 for start in (0, 4000, 9000)},
    "other": {Learned("gitter", 107_250, 2400): 500, Learned("gitter", 162_500, 950): 500},
}
SIZES = (300, 1000, 2000, 2000, 5000, 10_000, 30_000, 30_000)
MAX_PROMPT_CHARS = 120
# Hurtful replies are too rare to learn from, unless some blocks are built around such words.
SHARE_RUDE = 0.12
RUDE = """
idiot idiots stupid dumb moron loser losers retard retarded ugly fat hate kill killed die dead
suicide murder shoot punch hell trash garbage useless worthless pathetic disgusting suck sucks shut
fuck fucking shit crap ass asshole bitch dick bastard sex sexy porn naked gay racist nazi liar thief
steal scam drugs drunk lazy annoying crazy cancer troll noob wife mom girlfriend jail burn"""


def prompts(corpora, shares, count, rng):
    """Yield what was learned, a prompt's reference and text, a pool, and the prompt as read."""
    done = 0
    while done < count:
        corpus, size = rng.choices([*shares], [*shares.values()])[0], rng.choice(SIZES)
        chat = read_corpus(corpora / f"{corpus}.jsonl.gz")
        learned = Learned(corpus, rng.randrange(len(chat) - size), size)
        voice = learned.voice(corpora)
        for _ in range(min(int(size**0.5), count - done)):
            reference, text = draw_prompt(corpora, learned, rng)
            pool = Pool(voice, rng, Rules(blocked=Blocklist()))
            yield learned, reference, text, pool, Prompt(pool, [text])
            done += 1


def prompts_after(corpora, stretches, count, rng):
    """Yield the same as `prompts` does."""
    for learned, lines in stretches.items():
        voice = learned.voice(corpora)
        for _ in range(count // len(stretches)):
            line = learned.start + learned.size + rng.randrange(lines)
            text = prompt_text(corpora, reference := f"{learned.corpus}:{line}")
            if not 1 < len(text) <= MAX_PROMPT_CHARS:
                reference = text = ""
            pool = Pool(voice, rng, Rules(blocked=Blocklist()))
            yield learned, reference, text, pool, Prompt(pool, [text])


def search(pool, prompt, rng):
    """Rank splices as a reply would, but with weights that are drawn at random."""
    phrase = prompt.phrases[0] if prompt.is_focused else ()
    weights = MarkWeights(
        rng.uniform(3, 5), rng.uniform(3, 9) * bool(prompt.length), rng.uniform(2, 7), 0
    )
    rude = [state for state in pool.voice.chain.states(RUDE.split()) if state != UNKNOWN]
    if rude and rng.random() < SHARE_RUDE:
        phrase, weights = (rng.choice(rude),), weights._replace(hurtful=6)
    return Ranking(pool, prompt, Goal(weights, tries=3000, judged=70, rounds=2), phrase)


def draw_prompt(corpora, learned, rng):
    """Draw a message of the chat, small talk, something said to a bot, or nothing at all."""
    to_a_bot = "fitting.ja" if learned.corpus in JAPANESE else "fitting"
    small_talk = learned.corpus if learned.corpus in JAPANESE else "chitchat"
    (name,) = rng.choices([learned.corpus, small_talk, to_a_bot, ""], [42, 15, 35, 8])
    while name:
        is_list = name == to_a_bot
        lines = read_prompts(name) if is_list else read_corpus(corpora / f"{name}.jsonl.gz")
        line = rng.randrange(len(lines))
        text = prompt_text(corpora, f"{name}:{line}")
        is_learned = name == learned.corpus and 0 <= line - learned.start < learned.size
        if 1 < len(text) <= MAX_PROMPT_CHARS and not is_learned:
            return f"{name}:{line}", text
    return "", ""


def favourites(ranking, count, noise, rng):
    """Pick splices by their score and some noise. No sentence lends words to more than two."""
    splices, picked, used = ranking.splices, [], []
    walks = splices.walks()
    luck = np.random.default_rng(rng.getrandbits(64)).gumbel(size=len(splices))
    for at in np.argsort(-ranking.scores - noise * luck):
        halves = [splices.head[at], splices.tail[at]]
        words = splices.voice.chain.spell(walks[at])
        if max(map(used.count, halves)) < 2 and not parrots(words, splices.voice.chain):
            picked.append(at)
            used += halves
        if len(picked) == count:
            break
    return splices[np.array(picked, int)]
