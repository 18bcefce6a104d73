"""Words that are stored, but could be one member's secret, are said only when others use them."""

from collections.abc import Iterator, Sequence

from shaney.markov import BOUNDARY, MarkovChain
from shaney.text.secrets.guesses import could_be_a_code, could_be_a_name, is_a_number
from shaney.voice.search.pool import Pool

_MEMBERS_TO_VOUCH = 2  # What could be a secret is said only if so many members have written it.


def vouching_positions(pool: Pool, positions: Sequence[int]) -> list[int] | None:
    """Return where enough members wrote each possible secret in a sentence, or None if too few."""
    chain = pool.voice.chain
    found = []
    for run in _possible_secrets(chain, positions):
        theirs = pool.witnesses(chain.text[run].tolist(), _MEMBERS_TO_VOUCH)
        if not theirs:
            return None
        found += theirs
    return found


def _possible_secrets(chain: MarkovChain, positions: Sequence[int]) -> Iterator[list[int]]:
    """Yield the positions of each word that could be a code, and of each number beside a name.

    It looks at a number's neighbours in its source message, so that half an address counts too.
    """
    for position, word in zip(positions, chain.spell(positions), strict=True):
        if could_be_a_code(word):
            yield [position]
        if is_a_number(word):
            for neighbour in (position - 1, position + 1):
                if _is_a_name(chain, neighbour):
                    yield sorted([position, neighbour])


def _is_a_name(chain: MarkovChain, position: int) -> bool:
    (word,) = chain.spell([position])
    if not could_be_a_name(word):
        return False
    # At the start of a sentence any word has a capital, but only a name never lacks one.
    return chain.text[position - 1] != BOUNDARY or word.lower() not in chain.vocabulary
