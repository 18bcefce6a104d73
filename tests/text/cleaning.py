from shaney.text.batch import join, split
from shaney.text.cleaning import clean_all, without_holes
from shaney.text.sentences import split_sentences


def learned_texts(messages):
    """Clean some messages in one batch, and return their texts as an export shows them."""
    return list(map(without_holes, clean_all(messages)))


def sentences_in(text):
    """Split a text into sentences, and no further."""
    (lines,) = split(split_sentences(join([text])))
    return [line.strip() for line in lines.split("\n") if line.strip()]
