"""Whisper on MLX, for Apple Silicon."""

import json
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from vocal.audio.samples import Samples, count, silence
from vocal.providers import mlx_thread
from vocal.providers.base import MAX_UTTERANCE_S
from vocal.providers.whisper.base import Whisper, read_config, read_weights
from vocal.providers.whisper.window import LOOP_TOKENS, STEP_S, Decoded, Followed, Model, Request

_CACHE_LIMIT_BYTES = 256 << 20
"""MLX keeps freed buffers for each shape that it has met, and every utterance has a length of its own."""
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


def _first_steps(attention: Samples) -> list[int]:
    """Where each token starts on the best path through a table of tokens by time, which never goes back."""
    before = np.pad(attention.cumsum(axis=1), ((0, 0), (1, 0)))
    ending = before[0]
    gains = []
    for row in before[1:]:
        gains.append(ending - row)
        ending = row + np.maximum.accumulate(gains[-1])
    steps = [attention.shape[1]]
    for gain in reversed(gains):
        steps.append(int(gain[: steps[-1] + 1].argmax()))
    return [0, *reversed(steps[1:])]


class _NoLoops:
    """One of mlx-whisper's logit filters. It does what CTranslate2's `no_repeat_ngram_size` does."""

    def __init__(self, prompt_tokens: int) -> None:
        self._prompt_tokens = prompt_tokens

    def apply(self, logits: Any, tokens: Any) -> Any:
        import mlx.core as mx

        written, lead = tokens[0].tolist()[self._prompt_tokens :], LOOP_TOKENS - 1
        barred = np.zeros(logits.shape[-1], np.float32)
        for at in range(lead, len(written)):
            if written[at - lead : at] == written[-lead:]:
                barred[written[at]] = -np.inf
        return logits + mx.array(barred)


class _Model(Model):
    """Every array is made and read on MLX's own thread."""

    def __init__(self, folder: Path) -> None:
        self._whisper = mlx_thread.call(self._load, folder)
        from mlx_whisper.tokenizer import LANGUAGES

        known = list(LANGUAGES)[: self._whisper.num_languages]
        super().__init__(known if self._whisper.is_multilingual else ["en"])

    @staticmethod
    def _load(folder: Path) -> Any:
        import mlx.core as mx
        from mlx_whisper.load_models import load_model

        mx.set_cache_limit(_CACHE_LIMIT_BYTES)
        return load_model(str(folder), mx.float16)

    def tokenizer(self, language: str) -> Any:
        from mlx_whisper.tokenizer import get_tokenizer

        whisper = self._whisper
        return get_tokenizer(whisper.is_multilingual, num_languages=whisper.num_languages, language=language)

    @cached_property
    def _silence(self) -> Any:
        return self.encode(silence(count(0.1)), MAX_UTTERANCE_S)

    def encode(self, samples: Samples, window_s: float) -> Any:
        import mlx.core as mx
        from mlx import nn
        from mlx_whisper import audio

        encoder, steps = self._whisper.encoder, round(window_s / STEP_S)
        rest = self._silence if window_s < MAX_UTTERANCE_S else None

        def work() -> Any:
            mel = audio.log_mel_spectrogram(samples, self._whisper.dims.n_mels, count(window_s))
            # The encoder's own call takes nothing but 30 s.
            state = nn.gelu(encoder.conv2(nn.gelu(encoder.conv1(mel[None, : 2 * steps].astype(mx.float16)))))
            state += encoder._positional_embedding[:steps]
            for block in encoder.blocks:
                state = block(state)[0]
            state = encoder.ln_post(state)
            mx.eval(encoded := state if rest is None else mx.concatenate([state, rest[:, steps:]], axis=1))
            return encoded

        return mlx_thread.call(work)

    def detect(self, encoded: Any) -> dict[str, float]:
        shares: dict[str, float] = mlx_thread.call(self._whisper.detect_language, encoded)[1][0]
        return shares

    def decode(self, encoded: Any, request: Request) -> Decoded:
        from mlx_whisper.decoding import DecodingOptions, DecodingTask

        options = DecodingOptions(
            language=request.language,
            prompt=request.hint or None,
            without_timestamps=True,
            sample_len=min(224, request.most_tokens),
        )

        def work() -> Any:
            task = DecodingTask(self._whisper, options)
            task.logit_filters += [_NoLoops(task.sample_begin)] * request.avoid_loops
            return task.run(encoded)

        (result,) = mlx_thread.call(work)
        ran_on = len(result.tokens) >= options.sample_len
        # mlx-whisper counts the end of the text as a token, and CTranslate2 does not.
        logprob = result.avg_logprob * (len(result.tokens) + 1) / max(len(result.tokens), 1)
        return Decoded(result.text, request.hint, logprob, result.no_speech_prob, ran_on)

    def _forward(self, encoded: Any, language: str, hint: str, tokens: list[int]) -> tuple[Samples, Samples]:
        """For the place of each token and the one after them: log probabilities, and each head's gaze."""
        import mlx.core as mx

        tokenizer = self.tokenizer(language)
        start = [tokenizer.sot_prev, *tokenizer.encode(hint)] if hint else []
        start += tokenizer.sot_sequence_including_notimestamps
        logits, _, scores = self._whisper.decoder(mx.array([[*start, *tokens]]), encoded)
        logits = logits[0, len(start) - 1 :, : tokenizer.eot].astype(mx.float32)
        heads = self._whisper.alignment_heads.tolist()
        gaze = mx.stack([scores[layer][0, head, len(start) - 1 :] for layer, head in heads])
        return np.array(logits - mx.logsumexp(logits, axis=1, keepdims=True)), np.array(gaze, np.float32)

    def follow(
        self, encoded: Any, duration_s: float, language: str, hint: str, tokens: list[int]
    ) -> Followed:
        logprobs, gaze = mlx_thread.call(self._forward, encoded, language, hint, tokens)
        gaze = gaze[:, :, : max(1, round(duration_s / STEP_S))]
        gaze = np.exp(gaze - gaze.max(axis=2, keepdims=True))
        gaze /= gaze.sum(axis=2, keepdims=True)
        gaze = (gaze - gaze.mean(axis=1, keepdims=True)) / (gaze.std(axis=1, keepdims=True) + 1e-9)
        starts_s = [step * STEP_S for step in _first_steps(gaze.mean(axis=0))]
        return Followed(logprobs[np.arange(len(tokens)), tokens].tolist(), starts_s)


class MlxWhisper(Whisper):
    engine = "mlx"
    native_files = ("weights.*", "config.json")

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
        generation = checkpoint / "generation_config.json"
        if generation.exists() and (heads := json.loads(generation.read_bytes()).get("alignment_heads")):
            converted["alignment_heads"] = np.array(heads)
        save_file(converted, into / "weights.safetensors")
        config = read_config(checkpoint)
        (into / "config.json").write_text(
            json.dumps({ours: config[key] for ours, key in _DIMENSIONS.items()})
        )

    def open(self, folder: Path) -> Model:
        # mlx-whisper would download a path that does not exist.
        return _Model(folder.resolve())
