"""The Apple Silicon path, against the real mlx-whisper, with a checkpoint small enough for its CPU build."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import save_file

from vocal import system
from vocal.audio.samples import count, silence
from vocal.providers import mlx_thread, models, registry
from vocal.providers.whisper import on_mlx
from vocal.providers.whisper.window import LOOP_TOKENS, Decoded, Request, Stretch
from vocal.settings import Settings

WIDTH = 16


def random_checkpoint(folder):
    """In the Transformers layout, like OpenAI's on the hub."""
    shapes = {"encoder.conv1": (WIDTH, 80, 3), "encoder.conv2": (WIDTH, WIDTH, 3)}
    for side, attentions in {"encoder": ["self_attn"], "decoder": ["self_attn", "encoder_attn"]}.items():
        at = f"{side}.layers.0"
        shapes |= {f"{at}.fc1": (4 * WIDTH, WIDTH), f"{at}.fc2": (WIDTH, 4 * WIDTH)}
        shapes |= {f"{side}.layer_norm": (WIDTH,), f"{at}.final_layer_norm": (WIDTH,)}
        for attention in attentions:
            shapes |= {f"{at}.{attention}.{part}_proj": (WIDTH, WIDTH) for part in ("q", "k", "v", "out")}
            shapes[f"{at}.{attention}_layer_norm"] = (WIDTH,)
    sizes = {f"{name}.weight": shape for name, shape in shapes.items()}
    sizes |= {f"{name}.bias": shape[:1] for name, shape in shapes.items() if "k_proj" not in name}
    sizes |= {"encoder.embed_positions.weight": (1500, WIDTH), "decoder.embed_positions.weight": (448, WIDTH)}
    sizes["decoder.embed_tokens.weight"] = (51864, WIDTH)
    random = np.random.default_rng(0)
    weights = {f"model.{name}": random.normal(0, 0.3, size).astype("float32") for name, size in sizes.items()}
    folder.mkdir()
    save_file(weights, folder / "model.safetensors")
    config = {"model_type": "whisper", "d_model": WIDTH, "num_mel_bins": 80, "vocab_size": 51864}
    config |= {f"{side}_{key}": 1 for side in ("encoder", "decoder") for key in ("layers", "attention_heads")}
    (folder / "config.json").write_text(
        json.dumps(config | {"max_source_positions": 1500, "max_target_positions": 448})
    )
    return weights


def test_a_checkpoint_is_converted_loaded_and_run_from_any_thread(tmp_path, monkeypatch, capfd):
    pytest.importorskip("mlx_whisper")
    from mlx.utils import tree_flatten

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(system.here, "has_mlx", True)
    weights = random_checkpoint(tmp_path / "model")
    engine = registry.transcriber(Settings(local_stt_model=str(tmp_path / "model")))
    engine.load()
    assert isinstance(engine, on_mlx.MlxWhisper)
    assert models.is_installed(engine.cache_name)

    def parameters():
        return {name: np.array(value) for name, value in tree_flatten(engine._loaded._whisper.parameters())}

    # mlx-whisper keeps its random start for any parameter that the file lacks.
    ours = sorted(
        float(value.astype("float16").astype("float64").sum())
        for name, value in weights.items()
        if "encoder.embed" not in name
    )
    loaded = [value for name, value in mlx_thread.call(parameters).items() if name != "alignment_heads"]
    assert sorted(float(value.astype("float64").sum()) for value in loaded) == pytest.approx(ours)

    requests, real = [], engine._loaded.decode
    monkeypatch.setattr(
        engine._loaded,
        "decode",
        lambda encoded, request: requests.append(request) or real(encoded, replace(request, most_tokens=4)),
    )
    with ThreadPoolExecutor(1) as other:
        heard = other.submit(engine.transcribe, silence(count(0.5)) + 0.01, terms=["kubectl"]).result()
    assert heard.language == "en"
    assert "kubectl" in requests[0].hint
    stretch = Stretch(engine._loaded, silence(count(1)) + 0.01)
    timed = stretch.timed("en", Decoded("One more word.", "", -1, 0, ran_on=False))
    assert [word.text for word in timed] == ["One", "more", "word."]
    assert all(0 <= word.start_s <= word.end_s <= 1 and 0 < word.confidence < 1 for word in timed)

    def tokens_written(avoid_loops):
        text = real(stretch.encoded, Request("en", "", 12, avoid_loops)).text
        written = engine._loaded.tokenizer("en").encode(f" {text}")
        runs = list(zip(*(written[at:] for at in range(LOOP_TOKENS)), strict=False))
        return len(runs), len(set(runs))

    # Random weights loop at once. As on CTranslate2, the way out is to write no run twice, and not chance.
    (runs, distinct), (runs_after, distinct_after) = tokens_written(False), tokens_written(True)
    assert distinct < runs and distinct_after == runs_after > 0
    assert capfd.readouterr().out == ""


def test_tokens_are_placed_where_the_model_looked():
    attention = np.full((3, 10), -1, np.float32)
    attention[0, :2] = attention[1, 2:7] = attention[2, 7:] = 1
    attention[2, 0] = 2  # A stray glance must not send the path backwards.
    assert on_mlx._first_steps(attention) == [0, 2, 7]
