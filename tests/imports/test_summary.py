import pickle
from collections import Counter

from shaney.wording import Outcome, import_summary


def test_an_outcome_and_its_words_can_be_sent_to_another_process():
    outcome, words = pickle.loads(pickle.dumps((Outcome.BOT, Outcome.BOT.counted(2))))
    assert outcome is Outcome.BOT
    assert words.in_language("de") == Outcome.BOT.counted(2).in_language("de") != str(words)


def test_the_summary_gives_the_totals_and_then_the_commonest_reason_first():
    outcomes = Counter({Outcome.BOT: 2, Outcome.LEARNED: 1, Outcome.SYSTEM: 1200})
    assert list(map(str, import_summary(outcomes))) == [
        "Learned 1 message, and skipped 1,202.",
        "1,200 system messages",
        "2 from bots",
    ]


def test_one_system_message_is_singular():
    assert str(Outcome.SYSTEM.counted(1)) == "1 system message"
