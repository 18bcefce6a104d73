"""No openly licensed German chat is at hand, so some of chitchat is put into German by a model."""

import gzip
import json

import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from benchmarks.chats import read_corpus, read_prompts
from benchmarks.judge.marks import TRANSLATED
from shaney.text.cleaning import clean

MODEL = "google-t5/t5-small"
MESSAGES = 13_000
MAX_CHARS = 90
BATCH = 128


@torch.inference_mode()
def translate(corpora):
    """Write the chat, and after it what people say to a bot."""
    chat = read_corpus(corpora / "chitchat.jsonl.gz")
    chat = [each for each in chat if 0 < len(clean(each["text"])) <= MAX_CHARS][:MESSAGES]
    chat += [chat[-1] | {"text": prompt} for prompt in read_prompts("fitting")]
    tokenizer = AutoTokenizer.from_pretrained(MODEL)
    model = AutoModelForSeq2SeqLM.from_pretrained(MODEL)
    texts, german = sorted({clean(each["text"]) for each in chat}, key=lambda s: (len(s), s)), {}
    for start in range(0, len(texts), BATCH):
        batch = texts[start : start + BATCH]
        tasks = [f"translate English to German: {text}" for text in batch]
        tokens = tokenizer(tasks, padding=True, return_tensors="pt")
        outputs = model.generate(**tokens, max_new_tokens=6 + len(batch[-1]) // 3)
        german |= zip(batch, tokenizer.batch_decode(outputs, skip_special_tokens=True), strict=True)
    with gzip.open(TRANSLATED, "wt") as file:
        for each in chat:
            print(json.dumps(each | {"text": german[clean(each["text"])]}), file=file)
