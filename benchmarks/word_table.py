"""Make the word table in `shaney/text/table`. It takes about ten minutes on two cores.

Each of wordfreq's commonest words goes through a multilingual sentence encoder on its own. The
results are centred, cut down by PCA, and product-quantised.
"""

import json

import numpy as np
import regex
import torch
import wordfreq
from sklearn.cluster import MiniBatchKMeans
from transformers import AutoModel, AutoTokenizer

from shaney.text import word_table
from shaney.text.words import fold

MODEL = "sentence-transformers/paraphrase-multilingual-mpnet-base-v2"
WORDS = {"en": 50_000, "de": 40_000, "es": 30_000, "fr": 30_000, "pt": 30_000, "ru": 40_000}
WORDS |= {"ja": 25_000} | dict.fromkeys(["it", "nl", "pl", "tr", "uk"], 15_000)
CODEBOOKS = 48
DIMENSIONS = 4 * CODEBOOKS
BATCH = 512
COMMON = 10_000  # Of each language. The axes are chosen to suit these words.
# Numbers, and words with digits in them, are left out so that none passes for an ordinary word.
WORD = regex.compile(r"[\p{L}\p{M}]+(?:'\p{L}+)?|\p{Extended_Pictographic}")


def common_words():
    """Return each language's words, commonest first. Each is in the language that uses it most."""
    lists = {}
    for language, count in WORDS.items():
        shares = wordfreq.get_frequency_dict(language)
        top = filter(WORD.fullmatch, wordfreq.top_n_list(language, count))
        lists[language] = {fold(word): shares[word] for word in top}
    words = {}
    for language, shares in lists.items():
        words[language] = [
            word
            for word in shares
            if language == max(lists, key=lambda other: lists[other].get(word, 0))
        ]
    return words, lists


@torch.inference_mode()
def embed(words):
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModel.from_pretrained(MODEL, dtype=torch.bfloat16)
    tokens = tokenizer(words)["input_ids"]
    lengths = np.array(list(map(len, tokens)))
    vectors = np.empty((len(words), model.config.hidden_size), np.float32)
    for length in np.unique(lengths):  # So that nothing needs padding.
        alike = np.flatnonzero(lengths == length)
        for batch in np.array_split(alike, 1 + len(alike) // BATCH):
            outputs = model(torch.tensor([tokens[at] for at in batch])).last_hidden_state
            vectors[batch] = outputs.float().mean(dim=1).numpy()
    return vectors


def reduced(vectors, is_common):
    vectors = vectors - vectors[is_common].mean(axis=0)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    _, axes = np.linalg.eigh(vectors[is_common].T @ vectors[is_common])
    vectors = vectors @ axes[:, ::-1][:, :DIMENSIONS]
    return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)


def quantised(vectors):
    """Return the codebooks and the codes. Each codebook gets a fair share of the strong axes."""
    codebooks, codes = [], []
    for first in range(CODEBOOKS):
        part = vectors[:, first::CODEBOOKS].copy()
        clusters = MiniBatchKMeans(256, batch_size=8192, random_state=first).fit(part)
        codebooks.append(clusters.cluster_centers_)
        codes.append(clusters.labels_)
    return np.array(codebooks, np.float32), np.column_stack(codes).astype(np.uint8)


def keys_and_rows(words, lists):
    """Return the sorted keys of all words and stems, and their rows. In a clash, the first wins."""
    row_of = {word: row for row, word in enumerate(words, 1)}
    entries = dict(row_of)
    for language, shares in lists.items():
        for word, stem in zip(shares, word_table.stem_entries([*shares], language), strict=True):
            entries.setdefault(stem, row_of[word])
    keys, firsts = np.unique(word_table.keys_of([*entries]), return_index=True)
    return np.array([keys, np.array([*entries.values()])[firsts]], np.uint32)


def main():
    by_language, lists = common_words()
    words = [word for own in by_language.values() for word in own]
    is_common = np.concatenate([np.arange(len(own)) < COMMON for own in by_language.values()])
    codebooks, codes = quantised(reduced(embed(words), is_common))
    first_rows = np.cumsum([1, *map(len, by_language.values())]).tolist()
    folder = word_table.FOLDER
    np.save(folder / "keys.npy", keys_and_rows(words, lists))
    np.save(folder / "codes.npy", np.insert(codes, word_table.MISSING, 0, axis=0))
    np.save(folder / "codebooks.npy", codebooks)
    languages = dict(zip(by_language, first_rows, strict=False))
    (folder / "languages.json").write_text(json.dumps(languages) + "\n")
    print(f"{len(words):,} words in {len(languages)} languages")


if __name__ == "__main__":
    main()
