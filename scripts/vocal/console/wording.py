"""A provider's fixes name the flags of its script. The console has none, so it names the setting or field."""

from vocal.errors import VocalError

_IN_THE_CONSOLE = {
    "with --key-variable": "with `vocal settings openaiKeyVariable=NAME`",
    "--key-variable": "the setting openaiKeyVariable",
    "Give --base-url, set VOCAL_OPENAI_BASE_URL, or save openaiBaseUrl": (
        "Run `vocal settings openaiBaseUrl=URL`"
    ),
    "--engine piper": "`vocal settings localTtsEngine=piper`",
    "`tts_local.py --list-voices`": "the list of voices",
    "`tts_elevenlabs.py --list-voices`": "the list of voices",
    "--list-voices": "the list of voices",
    "--model and mlxModel": "the speech model",
    "another --model": "another model",
    "--model": "the model's name",
}


def for_console(error: VocalError) -> VocalError:
    for flag, words in _IN_THE_CONSOLE.items():
        error.fix = error.fix.replace(flag, words)
    return error
