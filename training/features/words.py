"""Embeds the nouns of `nouns.toml` with SigLIP's text tower, which the product never runs."""

import tomllib
from pathlib import Path

import numpy as np
import torch
from huggingface_hub import hf_hub_download
from safetensors.numpy import save
from transformers import PreTrainedTokenizerFast, SiglipModel

from showtell_common.features.distances import unit
from showtell_proto.base import FloatMap

SIGLIP = "google/siglip-base-patch16-224", "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed"
NOUNS = Path(__file__).with_name("nouns.toml")
PROMPTS = ("a photo of {}.", "{} on a grey background.")
TOKENS, BATCH = 64, 16
"""SigLIP was trained on texts that are padded to so many tokens, and fails on shorter ones."""


def train_words(out: Path) -> Path:
    """Writes one vector for each description, with the number of the noun that it counts for."""
    tables = tomllib.loads(NOUNS.read_text(encoding="utf-8"))
    offered, never = (
        [entry.split("|") for group in tables[table].values() for entry in group]
        for table in ("offered", "never")
    )
    described = [(noun, each) for noun, entry in enumerate(offered + never) for each in entry]
    things = [("an " if each[0] in "aeiouAEIOU" else "a ") + each for _, each in described]
    network = SiglipModel.from_pretrained(SIGLIP[0], revision=SIGLIP[1]).requires_grad_(False)
    vectors = np.mean([_embed(network, [*map(each.format, things)]) for each in PROMPTS], axis=0)
    weights = {
        "vectors": np.round(127 * vectors / np.abs(vectors).max(axis=1)[:, None]).astype(np.int8),
        "nouns": np.array([noun for noun, _ in described], np.int16),
        "offered": np.frombuffer("\n".join(entry[0] for entry in offered).encode(), np.uint8),
        "scale": network.logit_scale.exp().numpy(),
    }
    out.mkdir(parents=True, exist_ok=True)
    (out / "words.safetensors").write_bytes(save(weights))
    return out / "words.safetensors"


def _embed(network: SiglipModel, texts: list[str]) -> FloatMap:
    file = hf_hub_download(SIGLIP[0], "tokenizer.json", revision=SIGLIP[1])
    tokenizer = PreTrainedTokenizerFast(tokenizer_file=file, pad_token="</s>")
    tokens = torch.tensor(tokenizer(texts, padding="max_length", max_length=TOKENS)["input_ids"])
    batches = [network.text_model(batch).pooler_output for batch in tokens.split(BATCH)]
    return unit(torch.cat(batches).numpy())
