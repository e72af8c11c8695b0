"""Whisper on MLX, for Apple Silicon."""

import json
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vocal.audio.samples import SPEECH_RATE_HZ, Samples
from vocal.providers import mlx_thread
from vocal.providers.base import Segment, Transcript
from vocal.providers.whisper import prompt
from vocal.providers.whisper.base import Whisper, audible, read_config, read_weights, words_only

_RENAMES = (
    (".layers.", ".blocks."),
    ("self_attn_layer_norm", "attn_ln"),
    ("encoder_attn_layer_norm", "cross_attn_ln"),
    ("final_layer_norm", "mlp_ln"),
    ("self_attn", "attn"),
    ("encoder_attn", "cross_attn"),
    ("q_proj", "query"),
    ("k_proj", "key"),
    ("v_proj", "value"),
    ("out_proj", "out"),
    ("fc1", "mlp1"),
    ("fc2", "mlp2"),
    ("encoder.layer_norm", "encoder.ln_post"),
    ("decoder.layer_norm", "decoder.ln"),
    ("embed_tokens", "token_embedding"),
    ("decoder.embed_positions.weight", "decoder.positional_embedding"),
)
_DIMENSIONS = {
    "n_mels": "num_mel_bins",
    "n_vocab": "vocab_size",
    "n_audio_ctx": "max_source_positions",
    "n_audio_state": "d_model",
    "n_audio_head": "encoder_attention_heads",
    "n_audio_layer": "encoder_layers",
    "n_text_ctx": "max_target_positions",
    "n_text_state": "d_model",
    "n_text_head": "decoder_attention_heads",
    "n_text_layer": "decoder_layers",
}


class MlxWhisper(Whisper):
    engine = "mlx"
    native_files = ("weights.*", "config.json")

    def default_model(self, language: str) -> str:
        return "openai/whisper-small.en" if language == "en" else "openai/whisper-small"

    def is_native(self, config: dict[str, Any]) -> bool:
        return "n_mels" in config

    def convert(self, checkpoint: Path, into: Path) -> None:
        from safetensors.numpy import save_file

        converted = {}
        for name, value in read_weights(checkpoint).items():
            if name in ("encoder.embed_positions.weight", "proj_out.weight"):
                continue
            for old, new in _RENAMES:
                name = name.replace(old, new)
            converted[name] = np.ascontiguousarray(
                value.swapaxes(1, 2) if value.ndim == 3 else value, "float16"
            )
        save_file(converted, into / "weights.safetensors")
        config = read_config(checkpoint)
        (into / "config.json").write_text(
            json.dumps({ours: config[key] for ours, key in _DIMENSIONS.items()})
        )

    def open(self, folder: Path) -> Any:
        # mlx-whisper keeps the model, by its path, and would download a path that does not exist.
        path = str(folder.resolve())
        mlx_thread.call(_model, path)
        return path

    def transcribe(
        self, samples: Samples, *, terms: Sequence[str] = (), timestamps: bool = False
    ) -> Transcript:
        self.load()
        return mlx_thread.call(self._transcribe, audible(samples), terms, timestamps)

    def _transcribe(self, samples: Samples, terms: Sequence[str], timestamps: bool) -> Transcript:
        import mlx_whisper
        from mlx_whisper.tokenizer import LANGUAGES, get_tokenizer

        model = _model(self._loaded)
        known = list(LANGUAGES)[: model.num_languages] if model.is_multilingual else ["en"]
        tokenizer = get_tokenizer(model.is_multilingual, num_languages=model.num_languages)
        duration_s = len(samples) / SPEECH_RATE_HZ
        result = mlx_whisper.transcribe(
            samples,
            path_or_hf_repo=self._loaded,
            language=self.spoken_language(known),
            initial_prompt=prompt.for_terms(terms, lambda text: len(tokenizer.encode(text))) or None,
            without_timestamps=not timestamps,
            condition_on_previous_text=False,
            temperature=(0.0, 0.4),
            sample_len=min(224, 16 + round(duration_s * 24)),
        )
        segments = tuple(
            Segment(min(part["start"], duration_s), min(part["end"], duration_s), text)
            for part in result["segments"]
            if (text := words_only(part["text"]))
        )
        text = " ".join(segment.text for segment in segments)
        confidence = math.exp(result["segments"][-1]["avg_logprob"]) if segments else 1.0
        return Transcript(text, segments if timestamps else (), result["language"], confidence)


def _model(path: str) -> Any:
    import mlx.core as mx
    from mlx_whisper.transcribe import ModelHolder

    return ModelHolder.get_model(path, mx.float16)
