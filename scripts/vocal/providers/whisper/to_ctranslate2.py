"""Turns a Whisper checkpoint into an int8 CTranslate2 model, without torch."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np

from vocal.providers.whisper.base import read_config, read_weights


def _fill(spec: Any, weights: dict[str, Any], config: dict[str, Any]) -> None:
    def linear(target: Any, *sources: str) -> None:
        """Several sources are fused into one matrix. The key projection has no bias."""
        matrices = [weights[f"{source}.weight"] for source in sources]
        biases = [
            weights.get(f"{source}.bias", np.zeros(len(matrix), matrix.dtype))
            for source, matrix in zip(sources, matrices, strict=True)
        ]
        target.weight, target.bias = np.concatenate(matrices), np.concatenate(biases)

    def norm(target: Any, source: str) -> None:
        target.gamma, target.beta = weights[f"{source}.weight"], weights[f"{source}.bias"]

    for side in ("encoder", "decoder"):
        stack = getattr(spec, side)
        stack.position_encodings.encodings = weights[f"{side}.embed_positions.weight"]
        norm(stack.layer_norm, f"{side}.layer_norm")
        for index in range(config[f"{side}_layers"]):
            layer, at = stack.layer[index], f"{side}.layers.{index}"
            linear(layer.self_attention.linear[0], *(f"{at}.self_attn.{part}_proj" for part in "qkv"))
            linear(layer.self_attention.linear[1], f"{at}.self_attn.out_proj")
            norm(layer.self_attention.layer_norm, f"{at}.self_attn_layer_norm")
            linear(layer.ffn.linear_0, f"{at}.fc1")
            linear(layer.ffn.linear_1, f"{at}.fc2")
            norm(layer.ffn.layer_norm, f"{at}.final_layer_norm")
            if side == "decoder":
                linear(layer.attention.linear[0], f"{at}.encoder_attn.q_proj")
                linear(layer.attention.linear[1], *(f"{at}.encoder_attn.{part}_proj" for part in "kv"))
                linear(layer.attention.linear[2], f"{at}.encoder_attn.out_proj")
                norm(layer.attention.layer_norm, f"{at}.encoder_attn_layer_norm")
    linear(spec.encoder.conv1, "encoder.conv1")
    linear(spec.encoder.conv2, "encoder.conv2")
    spec.decoder.embeddings.weight = weights["decoder.embed_tokens.weight"]
    spec.decoder.projection.weight = weights.get("proj_out.weight", spec.decoder.embeddings.weight)


def convert(checkpoint: Path, into: Path) -> None:
    from ctranslate2.specs import WhisperSpec
    from faster_whisper.tokenizer import _LANGUAGE_CODES
    from tokenizers import Tokenizer

    config = read_config(checkpoint)
    if (generation := checkpoint / "generation_config.json").exists():
        config |= json.loads(generation.read_bytes())
    spec = WhisperSpec(
        config["encoder_layers"],
        config["encoder_attention_heads"],
        config["decoder_layers"],
        config["decoder_attention_heads"],
    )
    _fill(spec, read_weights(checkpoint), config)

    shutil.copyfile(checkpoint / "tokenizer.json", into / "tokenizer.json")
    ids = Tokenizer.from_file(str(into / "tokenizer.json")).get_vocab()
    tokens = sorted(ids, key=ids.__getitem__)[: config["vocab_size"]]
    tokens += [f"<|{step * 0.02:.2f}|>" for step in range(config["vocab_size"] - len(tokens))]
    spec.register_vocabulary(tokens)
    spec.config.suppress_ids = config.get("suppress_tokens") or []
    spec.config.suppress_ids_begin = config.get("begin_suppress_tokens") or []
    spec.config.lang_ids = sorted(ids[f"<|{code}|>"] for code in _LANGUAGE_CODES if f"<|{code}|>" in ids)
    layers, heads = config["decoder_layers"], config["decoder_attention_heads"]
    # Where a checkpoint does not name the heads that track time, those of the later layers do well enough.
    later = [(layer, head) for layer in range(layers // 2, layers) for head in range(heads)]
    spec.config.alignment_heads = config.get("alignment_heads") or later
    spec.validate()
    spec.optimize(quantization="int8")
    spec.save(str(into))
    (into / "preprocessor_config.json").write_text(json.dumps({"feature_size": config["num_mel_bins"]}))
