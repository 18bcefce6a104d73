"""The teacher: a pretrained English encoder, fine-tuned to mark as the readers do.

A prompt is encoded once for all of its replies. Each reply attends to itself and to the prompt, so
many blocks can be packed into one row with no padding.
"""

import random

import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits
from transformers import AutoModel, AutoTokenizer

from benchmarks.sheets import MARKS

MODEL = "FacebookAI/roberta-base"
FROZEN_LAYERS = 4
ROW_TOKENS = 256
ROWS_PER_STEP = 3
MAX_PROMPT_TOKENS = 28
MAX_REPLY_TOKENS = 28
FIRST_POSITION = 2  # As RoBERTa counts.
LEARNING_RATE = 4e-5


class Teacher(torch.nn.Module):
    def __init__(self):
        super().__init__()
        self.tokenizer = AutoTokenizer.from_pretrained(MODEL)
        self.encoder = AutoModel.from_pretrained(MODEL, add_pooling_layer=False)
        self.output = torch.nn.Linear(self.encoder.config.hidden_size, len(MARKS))
        self.encoder.embeddings.requires_grad_(False)
        self.encoder.encoder.layer[:FROZEN_LAYERS].requires_grad_(False)
        self.eval()  # No dropout: it is slow on a CPU, and one pass leaves little to overfit.

    def forward(self, rows):
        """Return the logits of every reply in some packed rows, in order."""
        table = np.zeros((len(rows), max(map(len, rows)), 4), np.int64)
        for at, row in enumerate(rows):
            table[at, : len(row)] = row
        tokens, positions, packs, replies = torch.from_numpy(table).unbind(dim=2)
        sees = (packs[:, :, None] == packs[:, None]) & (
            (replies[:, :, None] == replies[:, None]) | (replies[:, None] == 0)
        )
        states = self.encoder(tokens, attention_mask=sees[:, None], position_ids=positions)[0]
        _, owners, lengths = replies[replies > 0].unique(return_inverse=True, return_counts=True)
        logits = self.output(states[replies > 0]).float()
        return torch.zeros(len(lengths), len(MARKS)).index_add(0, owners, logits) / lengths[:, None]

    def packed(self, blocks):
        """Yield rows of (token, position, pack, reply) for some blocks' replies, in order."""
        row, replies = [], 0
        for block in blocks:
            prompt, *encoded = self.tokenizer([block.prompt, *block.texts])["input_ids"]
            prompt = [prompt[0], *prompt[1:][-MAX_PROMPT_TOKENS:]]
            pack = None
            for tokens in encoded:
                tokens = tokens[1:][:MAX_REPLY_TOKENS]
                if len(row) + len(tokens) + (0 if pack else len(prompt)) > ROW_TOKENS:
                    yield row
                    row, pack = [], None
                replies += 1
                if not pack:
                    pack = replies
                    row += [(token, at, pack, 0) for at, token in enumerate(prompt, FIRST_POSITION)]
                first = FIRST_POSITION + len(prompt)
                row += [(token, at, pack, replies) for at, token in enumerate(tokens, first)]
        yield row

    def fit(self, blocks):
        """Make one pass over some marked blocks."""
        blocks = random.Random(1).sample(blocks, len(blocks))
        marks = torch.tensor(np.vstack([block.marks for block in blocks]), dtype=torch.float32)
        rows = [np.array(row) for row in self.packed(blocks)]
        starts = range(0, len(rows), ROWS_PER_STEP)
        weights = [each for each in self.parameters() if each.requires_grad]
        optimizer = torch.optim.AdamW(weights, LEARNING_RATE, fused=True)
        schedule = torch.optim.lr_scheduler.LambdaLR(
            optimizer, lambda step: min((step + 1) / 50, 1 - step / len(starts))
        )
        done = 0
        for start in starts:
            with torch.autocast("cpu", torch.bfloat16):
                logits = self(rows[start : start + ROWS_PER_STEP])
            wanted = marks[done : done + len(logits)]
            done += len(logits)
            is_marked = ~wanted.isnan()
            binary_cross_entropy_with_logits(logits[is_marked], wanted[is_marked]).backward()
            torch.nn.utils.clip_grad_norm_(weights, 1)
            optimizer.step()
            optimizer.zero_grad()
            schedule.step()
            if start % 300 == 0:
                print(f"{done:,} of {len(marks):,}", flush=True)

    @torch.inference_mode()
    def mark(self, blocks):
        """Return the blocks, with the teacher's chances as their marks."""
        self.bfloat16()
        rows = [np.array(row) for row in self.packed(blocks)]
        logits = torch.cat([self(rows[at : at + 4]) for at in range(0, len(rows), 4)])
        ends = np.cumsum([len(block.texts) for block in blocks])
        chances = np.split(logits.sigmoid().numpy(), ends[:-1])
        return [block._replace(marks=own) for block, own in zip(blocks, chances, strict=True)]
