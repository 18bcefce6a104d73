"""Fitting the rough guess to the judge's own verdicts, on splices that nothing has sifted."""

from itertools import chain

import numpy as np
import torch
from torch import nn
from torch.nn.functional import cross_entropy, relu, softplus

from benchmarks.judge.sampling import ENGLISH, JAPANESE, STRETCHES, prompts, prompts_after
from shaney.text.word_table import word_table
from shaney.voice.judge import rough
from shaney.voice.judge.network import judge
from shaney.voice.search.candidates import gather
from shaney.voice.speech import REMARK, REPLY

SHARES = ENGLISH | dict.fromkeys(JAPANESE, 0.1)
SPLICES_PER_PROMPT = 400
HIDDEN = 24
EPOCHS = 8
TEMPERATURE = 0.6  # Only the order of the best matters.
SHARE_UNCOVERED = 0.1


class Guess(nn.Module):
    def __init__(self, sample):
        super().__init__()
        self.mean, self.spread = sample.mean(dim=0), sample.std(dim=0)
        self.words = nn.Sequential(
            nn.Linear(word_table().dimensions, 128), nn.ReLU(), nn.Linear(128, 3)
        )
        nn.init.normal_(self.words[0].weight, std=0.5)
        self.hidden = nn.Linear(3 + len(self.mean), HIDDEN)
        self.output = nn.Linear(HIDDEN, 1, bias=False)

    def word_scores(self, rows):
        scores = self.words(torch.from_numpy(word_table().vectors(rows)))
        return torch.vstack([softplus(scores[:, 0]), scores[:, 1], scores[:, 2]])

    def forward(self, rows, lengths, features):
        distinct, which = np.unique(rows, return_inverse=True)
        scores = self.word_scores(distinct).index_select(1, torch.from_numpy(which.ravel()))
        is_word = torch.arange(len(rows))[:, None] < lengths
        punchlines, openers, any_words = scores.view(3, *rows.shape) * is_word
        of_words = [punchlines.max(dim=0).values, openers[0], any_words.sum(dim=0) / lengths]
        inputs = torch.column_stack([*of_words, (features - self.mean) / self.spread])
        return self.output(relu(self.hidden(inputs)))[:, 0]

    @torch.no_grad()
    def weights(self):
        hidden = self.hidden.weight.T.clone()
        hidden[3:] /= self.spread[:, None]
        arrays = {
            "words": self.word_scores(np.arange(len(word_table()))).half(),
            "hidden": hidden,
            "hidden_bias": self.hidden.bias - self.mean @ hidden[3:],
            "output": self.output.weight[0],
        }
        return {name: values.detach().numpy() for name, values in arrays.items()}


def examples(corpora, count, rng):
    german = prompts_after(corpora, STRETCHES["de"], count // 8, rng)
    for _, _, text, pool, prompt in chain(prompts(corpora, SHARES, count, rng), german):
        splices = gather(pool, prompt, (), 3 * SPLICES_PER_PROMPT)
        splices = splices[pool.rng.permutation(len(splices))[:SPLICES_PER_PROMPT]]
        if len(splices):
            verdicts = judge(splices, prompt) @ np.array(
                (REPLY if text else REMARK).weights, np.float32
            )
            rows = rough.table_rows(splices) * (rng.random() > SHARE_UNCOVERED)
            arrays = splices.length, rough.measure(splices, prompt).T, verdicts
            yield rows, *map(torch.from_numpy, arrays)


def fit(corpora, count, rng):
    found = list(examples(corpora, count, rng))
    guess = Guess(torch.vstack([features for _, _, features, _ in found]))
    optimizer = torch.optim.AdamW(guess.parameters(), fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 5e-3, EPOCHS * len(found))
    for _ in range(EPOCHS):
        for *inputs, verdicts in rng.sample(found, len(found)):
            wanted = (verdicts / TEMPERATURE).softmax(dim=0)
            cross_entropy(guess(*inputs) / TEMPERATURE, wanted).backward()
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
    np.savez(rough.WEIGHTS, **guess.weights())
