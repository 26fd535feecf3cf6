"""Download a SmolLM2 model and write it as GGUF: convert.py REPOSITORY OUTPUT.

conda-forge's llama.cpp has no converter, and the project's own needs PyTorch.
"""

# Its packages are installed only in the environment that `.ci/llama` makes.
# mypy: disable-error-code="import-not-found"

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import gguf
import numpy as np
import safetensors
from huggingface_hub import snapshot_download
from numpy.typing import NDArray

Config = dict[str, Any]


def describe(writer: gguf.GGUFWriter, config: Config) -> None:
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])


def add_tokenizer(writer: gguf.GGUFWriter, folder: Path) -> None:
    tokenizer = json.loads((folder / "tokenizer.json").read_bytes())
    by_id = {number: text for text, number in tokenizer["model"]["vocab"].items()}
    kinds = [gguf.TokenType.NORMAL] * len(by_id)
    for token in tokenizer["added_tokens"]:
        kinds[token["id"]] = gguf.TokenType.CONTROL
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list([by_id[number] for number in range(len(by_id))])
    writer.add_token_types(kinds)
    gguf.SpecialVocab(folder, load_merges=True).add_to_gguf(writer)


def widen(tensor: dict[str, Any]) -> NDArray[np.float32]:
    """NumPy has no bfloat16, which is a float32 without its two low bytes."""
    halves = np.frombuffer(tensor["data"], "<u2")
    pairs = np.column_stack([np.zeros_like(halves), halves])
    return pairs.view(np.float32).reshape(tensor["shape"])


def pair_rows(weights: NDArray[np.float32], head_size: int) -> NDArray[np.float32]:
    """The two rows that rotate together are half a head apart; llama.cpp wants them adjacent."""
    within = np.arange(head_size).reshape(2, -1).T.ravel()
    starts = np.arange(0, len(weights), head_size)
    return weights.take(np.add.outer(starts, within).ravel(), axis=0)


def add_weights(writer: gguf.GGUFWriter, folder: Path, config: Config) -> None:
    names = gguf.TensorNameMap(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_size = config["hidden_size"] // config["num_attention_heads"]
    eight_bits = gguf.GGMLQuantizationType.Q8_0
    read: Callable[[bytes], list[tuple[str, dict[str, Any]]]] = safetensors.deserialize
    for source, tensor in read((folder / "model.safetensors").read_bytes()):
        name = names[source.removesuffix(".weight")] + ".weight"
        weights = widen(tensor)
        if name.endswith(("attn_q.weight", "attn_k.weight")):
            weights = pair_rows(weights, head_size)
        if weights.ndim == 2:
            writer.add_tensor(name, gguf.quantize(weights, eight_bits), raw_dtype=eight_bits)
        else:
            writer.add_tensor(name, weights)


def main(repository: str, output: str) -> None:
    folder = Path(snapshot_download(repository, allow_patterns=["*.json", "model.safetensors"]))
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(output, "llama")
    describe(writer, config)
    add_tokenizer(writer, folder)
    add_weights(writer, folder, config)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    main(*sys.argv[1:])
