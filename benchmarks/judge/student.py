"""The judge's network in PyTorch, for fitting. `shaney/voice/judge/network.py` runs the result."""

import random

import numpy as np
import torch
from torch import nn
from torch.nn.functional import binary_cross_entropy_with_logits, dropout, normalize, pad, relu

from benchmarks.sheets import MARKS
from shaney.text.word_table import word_table
from shaney.voice.judge.network import FUNNY, GRAMMAR, HURTFUL, MEANINGS, NOTHING, knowledge_of

WIDTH = 64  # Of a word, and of the LSTM.
HIDDEN = 128
MIN_USES_TO_TUNE = 20
REPEATS_IF_NOT_ENGLISH = 1  # They are few, and have no teacher.
SPLICES_PER_STEP = 512
LEARNING_RATE = 4e-3
# How often a block is shown as if its language were one that the judge knows less of.
SHARES = {GRAMMAR: 0.64, MEANINGS: 0.2, NOTHING: 0.16}
HIDDEN_WORDS = 0.04  # Any word may be one that the table lacks.
# English grammar misleads elsewhere, so its small words, the table's first, are often hidden.
GRAMMAR_WORDS = 150
HIDDEN_GRAMMAR = 0.3
TRANSLATED_INTO = ("de", "de", "es", "fr", "pt", "ru")
WORDS_TO_TRANSLATE_INTO = 12_000
MIN_SIMILARITY_OF_A_TRANSLATION = 0.5
GLOOM = "bad worst hate sad depressed stupid failure dead useless lonely pain enemy"
GLOOM_DISCOUNT = 0.35
CRUDE = "fuck shit asshole pussy dick sex idiot bitch kill racist rape criminal"
CHANCE_THAT_CRUDE_HURTS = 0.1
LIKE_COSINES = (0.55, 0.75)  # From not at all to wholly.


def sweetened(inputs, marks):
    """Lean some marks against gloom and crudeness, to which a judge of jokes is drawn.

    Readers laugh at one gloomy line, but tire of an evening of them. And the corpora are too
    polite to show how often a crude one hurts.
    """
    marks = marks.copy()
    marks[:, FUNNY] *= 1 - GLOOM_DISCOUNT * has_a_word_like(inputs, GLOOM)
    crude = CHANCE_THAT_CRUDE_HURTS * has_a_word_like(inputs, CRUDE)
    marks[:, HURTFUL] = np.maximum(marks[:, HURTFUL], crude)
    return marks


def has_a_word_like(inputs, examples):
    table = word_table()
    words, others = (
        normalize(torch.from_numpy(table.vectors(rows)))
        for rows in (inputs.rows, table.rows(examples.split()))
    )
    likeness = np.interp((words @ others.T).amax(dim=1), LIKE_COSINES, (0, 1))
    firsts = inputs.lengths.cumsum() - inputs.lengths
    return np.maximum.reduceat(likeness[inputs.token_words], firsts)


def translations(rows):
    """Return, for each other language, the nearest of its common words to each of some rows.

    Little openly licensed chat is at hand in those languages, so English stands in, word for word.
    """
    table = word_table()
    languages = table.language_of(np.arange(len(table)))
    found = np.tile(np.arange(len(table)), (len(TRANSLATED_INTO), 1))
    for own, language in zip(found, TRANSLATED_INTO, strict=True):
        theirs = np.flatnonzero(languages == table.languages.index(language))
        theirs = theirs[:WORDS_TO_TRANSLATE_INTO]
        vectors = table.vectors(theirs)
        for some in np.array_split(rows, 1 + len(rows) // 2000):
            similarities = table.vectors(some) @ vectors.T
            is_near = similarities.max(axis=1) > MIN_SIMILARITY_OF_A_TRANSLATION
            own[some[is_near]] = theirs[similarities.argmax(axis=1)[is_near]]
    return found


class Student(nn.Module):
    def __init__(self, examples):
        super().__init__()
        inputs = [each for each, _ in examples]
        self.names = inputs[0].names
        uses = np.bincount(np.concatenate([each.rows for each in inputs]))
        self.tuned_rows = np.flatnonzero(uses[1:] >= MIN_USES_TO_TUNE) + 1
        self.translations = translations(np.flatnonzero(uses))
        self.rng = np.random.default_rng(1)
        self.scales = {}
        for name in ("words", "tokens", "splices"):
            sample = np.vstack([getattr(each, name) for each in inputs[:: 1 + len(inputs) // 5000]])
            self.scales[name] = sample.mean(axis=0), sample.std(axis=0) + 1e-3

        self.vectors = nn.Linear(word_table().dimensions, HIDDEN)
        nn.init.normal_(self.vectors.weight, std=0.5)  # A vector's length is only 1.
        self.embedding = nn.Linear(HIDDEN, WIDTH)
        self.corrections = nn.Embedding(len(self.tuned_rows) + 1, WIDTH, padding_idx=-1)
        nn.init.zeros_(self.corrections.weight)
        self.knowledge_to_words = nn.Parameter(torch.zeros(len(SHARES), WIDTH))
        self.knowledge_to_hidden = nn.Parameter(torch.zeros(len(SHARES), HIDDEN))
        self.words = nn.Linear(inputs[0].words.shape[1], WIDTH)
        self.tokens = nn.Linear(inputs[0].tokens.shape[1], WIDTH)
        self.prompt = nn.Linear(4 * WIDTH, HIDDEN)
        self.prompt_to_words = nn.Linear(HIDDEN, WIDTH)
        self.prompt_gate = nn.Linear(HIDDEN, 2 * WIDTH)
        self.prompt_to_hidden = nn.Linear(HIDDEN, HIDDEN)
        self.lstms = nn.ModuleList(nn.LSTM(WIDTH, WIDTH) for _ in range(2))
        self.hidden = nn.Linear(4 * WIDTH + inputs[0].splices.shape[1], HIDDEN)
        self.output = nn.Linear(HIDDEN, len(MARKS))

    def forward(self, batch, knows):
        """Return the logits for a list of `Inputs`, given what is known of each one's language."""

        def joined(name):
            values = np.concatenate([getattr(each, name) for each in batch])
            mean, spread = self.scales.get(name, (0, None))
            return torch.from_numpy(values if spread is None else (values - mean) / spread)

        def owners(name):
            return np.repeat(np.arange(len(batch)), [len(getattr(each, name)) for each in batch])

        of_words, of_splices = owners("rows"), owners("lengths")
        prompt_words = self.embed(joined("prompt_rows"), knows[owners("prompt_rows")])
        prompt = self.summary(prompt_words, [len(each.prompt_rows) for each in batch])
        counted = joined("words")
        mean, spread = self.scales["words"]
        near = self.names.index("near the topic")
        counted[knows[of_words] == NOTHING, near] = float(-mean[near] / spread[near])
        words = self.embed(joined("rows"), knows[of_words]) + self.words(counted)
        words = words + self.prompt_to_words(prompt)[of_words]
        first_words = of_words.searchsorted(owners("token_words"))
        tokens = words.index_select(0, joined("token_words") + torch.from_numpy(first_words))
        read = self.read(tokens + self.tokens(joined("tokens")), joined("lengths"))
        pair = torch.hstack([read, read * self.prompt_gate(prompt)[of_splices], joined("splices")])
        biases = self.prompt_to_hidden(prompt) + self.knowledge_to_hidden[knows]
        return self.output(relu(self.hidden(pair) + biases[of_splices]))

    def embed(self, rows, knows):
        rows = rows.numpy() * (knows != NOTHING)
        if self.training:
            is_grammar = (knows == MEANINGS) & (rows <= GRAMMAR_WORDS)
            language = self.rng.integers(len(self.translations))
            rows = np.where(knows == MEANINGS, self.translations[language, rows], rows)
            rows *= self.rng.random(len(rows)) > np.where(is_grammar, HIDDEN_GRAMMAR, HIDDEN_WORDS)
        rows, which = np.unique(rows, return_inverse=True)
        vectors = torch.from_numpy(word_table().vectors(rows))
        embedded = self.embedding(relu(self.vectors(dropout(vectors, 0.1, self.training))))
        at = self.tuned_rows.searchsorted(rows).clip(max=len(self.tuned_rows) - 1)
        is_tuned = (self.tuned_rows[at] == rows)[which] & (knows == GRAMMAR)
        at = torch.from_numpy(np.where(is_tuned, at[which], len(self.tuned_rows)))
        embedded = embedded.index_select(0, torch.from_numpy(which))
        knowledge = self.knowledge_to_words.index_select(0, torch.from_numpy(knows))
        return embedded + self.corrections(at) + knowledge

    def summary(self, words, lengths):
        lengths = torch.tensor(lengths)
        steps = torch.arange(lengths.max() + 2)
        at = (lengths.cumsum(0) - lengths)[:, None] + steps
        padded = pad(words, (0, 0, 0, 1))[at.where(steps < lengths[:, None], -1)]
        mean = padded.sum(dim=1) / lengths.clamp(min=1)[:, None]
        return relu(self.prompt(torch.hstack([padded[:, 0], padded[:, 1], padded.amax(1), mean])))

    def read(self, tokens, lengths):
        firsts, order, found = lengths.cumsum(0) - lengths, lengths.argsort(), []
        for alike in order.chunk(3):  # Those of like length need little padding.
            own = lengths[alike]
            steps = torch.arange(own.max())[:, None]
            highest = []
            for lstm, offsets in zip(self.lstms, [steps, own - 1 - steps], strict=True):
                at = (firsts[alike] + offsets).clamp(0, len(tokens) - 1)
                outputs, _ = lstm(tokens.index_select(0, at.ravel()).view(*at.shape, -1))
                highest.append((outputs - 2 * (steps >= own)[..., None]).max(dim=0).values)
            found.append(torch.hstack(highest))
        return torch.vstack(found)[order.argsort()]

    def fit(self, examples, epochs):
        """Fit to pairs of `Inputs` and their marks."""
        examples = [(inputs, sweetened(inputs, marks)) for inputs, marks in examples]
        examples += [each for each in examples if each[0].language != "en"] * REPEATS_IF_NOT_ENGLISH
        per_step = int(SPLICES_PER_STEP / np.mean([len(marks) for _, marks in examples]))
        starts = range(0, len(examples), per_step)
        optimizer = torch.optim.AdamW(self.parameters(), weight_decay=0.05, fused=True)
        schedule = torch.optim.lr_scheduler.OneCycleLR(
            optimizer, LEARNING_RATE, total_steps=epochs * len(starts), pct_start=0.05
        )
        self.train()
        for epoch in range(epochs):
            shuffled, losses = random.Random(epoch).sample(examples, len(examples)), []
            for start in starts:
                batch, marks = zip(*shuffled[start : start + per_step], strict=True)
                knows = self.rng.choice([*SHARES], len(batch), p=[*SHARES.values()])
                knows = np.maximum(knows, [knowledge_of(each.language) for each in batch])
                logits, marks = self(batch, knows), torch.from_numpy(np.vstack(marks)).float()
                is_marked = ~marks.isnan()
                loss = binary_cross_entropy_with_logits(logits[is_marked], marks[is_marked])
                loss.backward()
                nn.utils.clip_grad_norm_(self.parameters(), 1)
                optimizer.step()
                optimizer.zero_grad()
                schedule.step()
                losses.append(loss.item())
            print(f"epoch {epoch + 1}: loss {np.mean(losses):.4f}", flush=True)
        self.eval()

    @torch.no_grad()
    def weights(self):
        """Return the arrays that the judge loads, with the scaling of inputs folded into them."""
        arrays = {"names": np.array(self.names), "tuned_rows": self.tuned_rows.astype(np.int32)}
        arrays["corrections"] = self.corrections.weight[:-1].half().numpy()
        for name in ("knowledge_to_words", "knowledge_to_hidden"):
            arrays[name] = getattr(self, name).numpy()
        for name, layer in self.named_children():
            if isinstance(layer, nn.Linear):
                matrix, bias = layer.weight.numpy().T.copy(), layer.bias.numpy().copy()
                if scale := self.scales.get("splices" if name == "hidden" else name):
                    scaled = matrix[-len(scale[0]) :]
                    scaled /= scale[1][:, None]
                    bias -= scale[0] @ scaled
                arrays[name], arrays[f"{name}_bias"] = matrix, bias
        # PyTorch has the new cell third among its gates, and the judge has it first.
        gates = torch.arange(4 * WIDTH).view(4, -1)[[2, 0, 1, 3]].ravel()
        matrices = [torch.hstack([each.weight_ih_l0, each.weight_hh_l0]) for each in self.lstms]
        biases = [each.bias_ih_l0 + each.bias_hh_l0 for each in self.lstms]
        arrays["lstm"] = torch.stack(matrices)[:, gates].numpy()
        arrays["lstm_bias"] = torch.stack(biases)[:, gates, None].numpy()
        return arrays
