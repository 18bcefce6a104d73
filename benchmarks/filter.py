"""The word filter and `forget`: how much ordinary language each takes along with its target."""

import argparse
from itertools import islice
from pathlib import Path

from wordfreq import get_frequency_dict

from benchmarks.common import print_table, read_chat
from shaney.text.blocklist.blocklist import for_server
from shaney.text.blocklist.phrases import Phrases
from shaney.text.cleaning import clean

LANGUAGES = ["en", "de", "es", "fr", "pt", "ru", "ja"]
WITHOUT_LISTS = ["it", "nl", "pl", "sv", "tr", "uk", "zh"]
COMMONEST = 50_000
# Everyday nouns, to be forgotten.
NOUNS = {
    "ko": "순무 사과 학교 친구 고양이 커피 시간 사람 나무 바다 가방 의자 개 물 집 밥 책 차 눈 돈",
    "ar": "جزر كتاب بيت مدرسة سيارة قهوة كلب ولد بحر شمس خبز باب قمر صديق ماء تفاح قلم شاي يد أم",
    "he": "גזר ספר בית כלב חתול קפה ילד שמש לחם דלת ירח חבר מים תפוח שולחן מכונית עוגה עט יד ים",
}
# Of the words that are taken with them, those that usually mean something else. Model-labelled.
UNRELATED = """
개의 물의 집들이 차도
كتابه كتابات الكتابات كتاباته كتاباتي كتاباتها كتاباتهم كتاباتك كولد البحرين والبحرين للبحرين
بالبحرين بابا البابا كباب القلمون ام إم الام وام بأبي
מגזר בגזרה גזרה גזרו גזרות מגזרים הגזרות מספר לספר ספרות מספרים בספרות הספרות ומספר מספרי לספרות
שמספר מספרם ספרותי וספרות מספרו מספריים ומספרים והספרות שמספרים ובספרות שמספרם מספרן ומספרם ולספר
ספריה בספריה לספריה בית"ר לבית"ר בבית"ר ביתן לביתן בביתן הקפות לשמש משמש משמשים ומשמש שמשה שמשך
שמשמש השמשות ולשמש שמשו שמשמשים ומשמשים שמשות לחמם לחמו שלחמו שלחם לחמה מדלת ירחם חברה חברות בחברה
לחברה החברות מחבר לחברות בחברות וחברות וחברה שחברות מהחברות ובחברה שחברה והחברות ומחבר ולחברה שמחבר
שמים מימי שלמים מימיו מימן מימים ושמים מימינו שמימי ושלמים מימנו
"""


def commonest(language):
    """A language's commonest words, each with its share of running text."""
    return dict(islice(get_frequency_dict(language).items(), COMMONEST))


def silenced(texts, language):
    """The texts that the default filter keeps out of a server of some language."""
    return list(filter(for_server(frozenset(), "slurs", language).found_in, texts))


def filter_row(language, lists_words):
    words = commonest(language)
    unset = silenced(words, None)
    found = silenced(words, language)
    if lists_words:
        print(f"{language}: {' '.join(found)}")
    shares = (sum(words[word] for word in each) / sum(words.values()) for each in (found, unset))
    counted = f"{len(found)} of {len(words):,} ({len(found) / len(words):.2%})"
    return [language, counted, *(f"{share:.4%}" for share in shares)]


def forget_row(language, lists_words):
    words = commonest(language)
    taken = list(filter(Phrases(NOUNS[language].split()).found_in, words))
    unrelated = set(UNRELATED.split()).intersection(taken)
    if lists_words:
        print(f"{language}: {' '.join(taken)}")
    share = sum(words[word] for word in unrelated) / sum(words[word] for word in taken)
    return [language, len(taken), len(unrelated), f"{share:.1%}"]


def chat_row(path):
    texts = list(filter(None, (clean(message["text"]) for message in read_chat(path))))
    name = path.name.partition(".")[0]
    language = name[:2] if name[2:3] == "-" else None  # As in de-live-chat.
    return [name, f"{len(silenced(texts, language))} of {len(texts):,}"]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("corpora", type=Path, nargs="*", help="chat as gzipped JSON Lines")
    arguments.add_argument("--words", action="store_true", help="list the words too")
    options = arguments.parse_args()
    print_table(
        ["language", "words silenced", "share of running text", "with no language set"],
        [filter_row(language, options.words) for language in LANGUAGES + WITHOUT_LISTS],
    )
    print_table(
        ["forgetting 20 nouns", "words taken", "unrelated", "their share of the uses taken"],
        [forget_row(language, options.words) for language in NOUNS],
    )
    print_table(["chat", "messages with a filtered word"], list(map(chat_row, options.corpora)))


if __name__ == "__main__":
    main()
