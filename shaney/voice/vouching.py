"""What could be a secret is said only if two members have written it."""

from collections.abc import Iterator, Sequence

from shaney.markov import BOUNDARY, MarkovChain
from shaney.text.telltales import could_be_a_code, could_be_a_name, is_a_number
from shaney.voice.pool import Pool

_MEMBERS = 2


def witnesses(pool: Pool, positions: Sequence[int]) -> list[int] | None:
    """Positions in the messages that vouch for a sentence. None if too few do."""
    chain, found = pool.voice.chain, []
    for run in _telltale_runs(chain, positions):
        if not (theirs := pool.witnesses(chain.text[run].tolist(), _MEMBERS)):
            return None
        found += theirs
    return found


def _telltale_runs(chain: MarkovChain, positions: Sequence[int]) -> Iterator[list[int]]:
    """Neighbours are those in the source, so that half of an address is not said either."""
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
