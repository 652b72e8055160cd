"""Whisper's published weights, converted once to CTranslate2's format without PyTorch."""

import json
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from filelock import FileLock
from safetensors.numpy import load_file

from showtell_common.errors import ShowtellError
from showtell_common.files import atomic_folder
from showtell_common.models import HubFile, fetch

REPOSITORY = "openai/whisper-base"
REVISION = "e37978b90ca9030d5170a5c07aadb050351a65bb"
SHA256 = {
    "config.json": "a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1",
    "generation_config.json": "444b3f636d2fff89dd9ecf549e2a085b61f7ff0fa0246d4628bac6a3b8cc9ba4",
    "tokenizer.json": "27fc476bfe7f17299480be2273fc0608e4d5a99aba2ab5dec5374b4482d1a566",
    "model.safetensors": "07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b",
}
FOLDER = "whisper-base-1"  # a change to the conversion takes a new number


def whisper_folder(models: Path, progress: Callable[[str], None]) -> Path:
    """Downloads and converts the model if need be. The folder is whole or not there."""
    folder = models / FOLDER
    if folder.is_dir():
        return folder
    progress("downloading Whisper, 290 MB")
    try:
        models.mkdir(parents=True, exist_ok=True)
        with FileLock(models / f"{FOLDER}.lock"):
            if not folder.is_dir():
                with atomic_folder(folder) as draft:
                    _convert(models, draft)
    except OSError as error:
        raise ShowtellError(
            f"Whisper could not be written to {models} ({error.strerror}).", "unavailable"
        ) from error
    return folder


def _convert(models: Path, target: Path) -> None:
    from ctranslate2.specs import WhisperSpec

    shape, generation, tokenizer, weights = (
        fetch(HubFile(REPOSITORY, REVISION, f"sha256:{digest}", name), models)
        for name, digest in SHA256.items()
    )
    sizes, rules, words = (json.loads(each.read_bytes()) for each in (shape, generation, tokenizer))
    spec = WhisperSpec(
        sizes["encoder_layers"],
        sizes["encoder_attention_heads"],
        sizes["decoder_layers"],
        sizes["decoder_attention_heads"],
    )
    _fill(spec, load_file(weights))
    tokens = {number: token for token, number in words["model"]["vocab"].items()}
    tokens |= {added["id"]: added["content"] for added in words["added_tokens"]}
    spec.register_vocabulary([tokens.get(n, f"<|{n}|>") for n in range(sizes["vocab_size"])])
    spec.config.suppress_ids = rules["suppress_tokens"]
    spec.config.suppress_ids_begin = rules["begin_suppress_tokens"]
    spec.config.lang_ids = sorted(rules["lang_to_id"].values())
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(target))
    shutil.copyfile(tokenizer, target / "tokenizer.json")


def _fill(spec: Any, weights: dict[str, Any]) -> None:
    def linear(target: Any, *names: str) -> None:
        """Several projections of one input become one. The keys' projection has no bias."""
        matrices = [weights[f"{name}.weight"] for name in names]
        no_bias = np.zeros(len(matrices[0]), np.float32)
        target.weight = np.concatenate(matrices)
        target.bias = np.concatenate([weights.get(f"{name}.bias", no_bias) for name in names])

    def norm(target: Any, name: str) -> None:
        target.gamma, target.beta = weights[f"{name}.weight"], weights[f"{name}.bias"]

    def attention(target: Any, name: str, *groups: str) -> None:
        norm(target.layer_norm, f"{name}_layer_norm")
        for projection, group in zip(target.linear, groups, strict=True):
            linear(projection, *(f"{name}.{part}_proj" for part in group.split()))

    for half, prefix in ((spec.encoder, "model.encoder"), (spec.decoder, "model.decoder")):
        half.position_encodings.encodings = weights[f"{prefix}.embed_positions.weight"]
        norm(half.layer_norm, f"{prefix}.layer_norm")
        for number, layer in enumerate(half.layer):
            name = f"{prefix}.layers.{number}"
            attention(layer.self_attention, f"{name}.self_attn", "q k v", "out")
            if half is spec.decoder:
                attention(layer.attention, f"{name}.encoder_attn", "q", "k v", "out")
            norm(layer.ffn.layer_norm, f"{name}.final_layer_norm")
            linear(layer.ffn.linear_0, f"{name}.fc1")
            linear(layer.ffn.linear_1, f"{name}.fc2")
    linear(spec.encoder.conv1, "model.encoder.conv1")
    linear(spec.encoder.conv2, "model.encoder.conv2")
    embeddings = weights["model.decoder.embed_tokens.weight"]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = embeddings
