"""Tiny Qwen3-TTS models with random weights, which the real mlx-audio loads and runs on a CPU.

They speak noise. A few weights are set by hand so that they stop as a trained model does, after a time
that follows the text: about 80 ms a character. `runaway=True` leaves that out.

    folder = mlx_models.build(tmp_path / "custom", "custom")
    settings = Settings(tts_provider="mlx", mlx_model=str(folder))
"""

import json
from pathlib import Path

MODEL_TYPES = {"custom": "custom_voice", "design": "voice_design", "clone": "base"}
SPEAKERS = ("ryan", "aiden", "vivian")
LANGUAGES = ("english", "german", "chinese")

_LAYER = {
    "hidden_size": 16,
    "intermediate_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 1,
    "num_key_value_heads": 1,
}
_GROUPS = 2
_GAIN = 2.15
_CODEC = {
    "decoder_config": _LAYER
    | {"latent_dim": 16, "codebook_dim": 160, "head_dim": 16, "decoder_dim": 128, "num_quantizers": _GROUPS},
    "encoder_config": _LAYER
    | {"hidden_size": 80, "codebook_dim": 80, "head_dim": 80, "num_filters": 2, "num_quantizers": _GROUPS},
}
_BALANCE, _VERDICT, _CONSTANT = 0, 1, 2
"""Dimensions of the talker's state that are kept for deciding when to stop."""


def build(folder: Path, mode: str, *, runaway: bool = False, size: str = "1b7") -> Path:
    """Write a model for `mode` (custom, design or clone) and return its folder."""
    import mlx.core as mx
    from mlx.utils import tree_flatten
    from mlx_audio.tts.models.qwen3_tts import Model, ModelConfig

    talker = _LAYER | {
        "code_predictor_config": _LAYER | {"num_code_groups": _GROUPS},
        "num_code_groups": _GROUPS,
        "text_hidden_size": 16,
        "text_vocab_size": 320,
        "spk_id": {name: 2900 + i for i, name in enumerate(SPEAKERS)} if mode == "custom" else {},
        "codec_language_id": {name: 2050 + i for i, name in enumerate(LANGUAGES)},
    }
    config = {
        "model_type": "qwen3_tts",
        "tts_model_type": MODEL_TYPES[mode],
        "tts_model_size": size,
        "tts_pad_token_id": 300,
        "tts_bos_token_id": 301,
        "tts_eos_token_id": 302,
        "talker_config": talker,
        "speaker_encoder_config": {"enc_dim": 16, "enc_channels": [128, 128, 128, 128, 384]},
    }
    (folder / "speech_tokenizer").mkdir(parents=True)
    (folder / "config.json").write_text(json.dumps(config))
    mx.random.seed(0)
    model = Model(ModelConfig.from_dict(config))
    _teach_to_stop(model.talker, model.config.talker_config, never=runaway)
    mx.save_safetensors(str(folder / "model.safetensors"), dict(tree_flatten(model.parameters())))
    _write_codec(folder / "speech_tokenizer")
    _write_tokenizer(folder)
    return folder


def _teach_to_stop(talker, config, *, never):
    """Text counts -1 and sound +1. Attention takes their mean, and the end token wins once it is positive."""
    kept = slice(0, _CONSTANT + 1)
    layer = talker.model.layers[0]
    codes = talker.get_input_embeddings().weight
    for table in (codes, *(group.weight for group in talker.code_predictor.codec_embedding)):
        table[:, kept] = 0
    codes[:2048, _BALANCE] = 1
    codes[config.codec_pad_id, _BALANCE] = -1
    projection = talker.text_projection.linear_fc2
    projection.weight[kept] = 0
    projection.bias[kept] = 0
    projection.bias[_CONSTANT] = 8  # Makes every position about the same size, whatever the norm does.

    attention = layer.self_attn
    attention.q_proj.weight[:] = 0
    attention.v_proj.weight[:, kept] = 0
    attention.v_proj.weight[0] = 0
    attention.v_proj.weight[0, _BALANCE] = 1
    attention.o_proj.weight *= 300  # So that speaker, language and instructions change what is sampled.
    attention.o_proj.weight[:, 0] = 0
    attention.o_proj.weight[kept] = 0
    attention.o_proj.weight[_VERDICT, 0] = 1
    layer.mlp.down_proj.weight[kept] = 0

    head = talker.codec_head.weight
    head[:, kept] = 0
    head *= 8
    head[config.codec_eos_token_id] = 0
    head[config.codec_eos_token_id, _CONSTANT if never else _VERDICT] = -1e5 if never else 1e5


def _write_codec(folder):
    import mlx.core as mx
    from mlx.utils import tree_flatten
    from mlx_audio.tts.models.qwen3_tts import config, speech_tokenizer

    codec = speech_tokenizer.Qwen3TTSSpeechTokenizer(config.Qwen3TTSTokenizerConfig(**_CODEC))
    weights = {}
    for name, value in tree_flatten(codec.parameters()):
        # Biases would drown the codes in a steady buzz. The other zeros cut off narrow kernels, which
        # the loader can't read in any layout and would make up anew on each load.
        if name.endswith(".bias") or ".conv1." in name or ".final_conv1d." in name:
            value = value * 0
        elif name.endswith("embedding_sum"):
            value = mx.random.normal(value.shape)
        elif name.startswith("decoder.") and value.ndim == 3:
            value = value * _GAIN
        # The loader guesses each kernel's layout from its shape, so store it in one that comes back right.
        layouts = [value, value.transpose(0, 2, 1), value.transpose(2, 0, 1)] if value.ndim == 3 else [value]
        for stored in layouts:
            if codec.sanitize({name: stored})[name].shape == value.shape:
                weights[name] = stored
    mx.save_safetensors(str(folder / "model.safetensors"), weights)
    (folder / "config.json").write_text(json.dumps(_CODEC))


def _write_tokenizer(folder):
    """One token a byte, and one for each piece of the chat template, as the real tokenizer has."""
    from tokenizers import Tokenizer, decoders, models, pre_tokenizers

    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({letter: i for i, letter in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.add_special_tokens(["<|im_start|>", "<|im_end|>", "assistant"])
    tokenizer.save(str(folder / "tokenizer.json"))
    (folder / "tokenizer_config.json").write_text(json.dumps({"tokenizer_class": "PreTrainedTokenizerFast"}))
