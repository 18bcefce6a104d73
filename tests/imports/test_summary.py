from collections import Counter

from shaney.store.messages.gate import Verdict
from shaney.wording import Outcome, import_summary


def test_every_verdict_of_the_gate_has_words():
    assert all(verdict.name in Outcome.__members__ for verdict in Verdict)


def test_the_summary_gives_the_totals_and_then_the_commonest_reason_first():
    outcomes = Counter({Outcome.BOT: 2, Outcome.LEARNED: 1, Outcome.SYSTEM: 1200})
    assert list(map(str, import_summary(outcomes))) == [
        "Learned 1 message, and skipped 1,202.",
        "1,200 system messages",
        "2 from bots",
    ]


def test_one_system_message_is_singular():
    assert str(Outcome.SYSTEM.counted(1)) == "1 system message"
