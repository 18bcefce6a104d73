"""The features that say how a splice bears on its prompt."""

import numpy as np

from shaney.markov import BOUNDARY
from shaney.voice.arrays import Features
from shaney.voice.prompt import Prompt
from shaney.voice.splices import Splices


def answering(splices: Splices, prompt: Prompt) -> Features:
    traits, words, answers = splices.voice.traits, splices.words, prompt.answers
    expected = answers.expected[words] * (1 - prompt.mentions[words])
    after_questions = traits.after_questions[words[:, 0]]
    return {
        "head answers": answers.fit_of(splices.head),
        "tail answers": answers.fit_of(splices.tail),
        "best answer": answers.fits.max(initial=0),
        "opens as these answers do": np.log(answers.openings[words[:, 0]] + 0.01),
        "opens as any answer does": np.log(traits.in_answers[words[:, 0]]),
        "opener suits": np.log(after_questions if prompt.asks else 1 - after_questions),
        "opener answers a question": after_questions * prompt.asks,
        "words of answers": expected.sum(axis=1) / np.sqrt(splices.length),
        "prompt asks": prompt.asks,
        "both ask": prompt.asks & splices.voice.sentences.asks[splices.tail],
    }


def topic(splices: Splices, prompt: Prompt) -> Features:
    """Which of the prompt's words it echoes, and how far it strays from them."""
    traits, words = splices.voice.traits, splices.words
    mentioned, rarity, vividness = (
        prompt.mentions[words],
        traits.rarity[words],
        traits.vividness[words],
    )
    echoes = mentioned * rarity
    echoed = (words * (mentioned > 0))[np.arange(len(words)), echoes.argmax(axis=1)]
    pairs = (echoes[:, 1:] + echoes[:, :-1]) * (mentioned[:, 1:] * mentioned[:, :-1])
    strays = (mentioned == 0) & (words != BOUNDARY)
    return {
        "prompt tells": prompt.strength,
        "prompt vivid": traits.vividness[prompt.known].max(initial=-3),
        "topic covered": prompt.coverage(words),
        "echoes": echoes.sum(axis=1),
        "echoes a pair": pairs.max(axis=1),
        "echoes at the end": prompt.mentions[splices.voice.chain.text[splices.end]],
        "rarest echo": echoes.max(axis=1),
        "its habits": traits.likeness.habits(echoed),
        "its vividness": traits.vividness[echoed] * (echoed != BOUNDARY),
        "strays": (strays * np.maximum(rarity - 4, 0)).sum(axis=1),
        "rarest stray": (strays * rarity).max(axis=1),
        "most vivid stray": np.where(strays, vividness, -3).max(axis=1),
    }
