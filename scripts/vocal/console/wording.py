"""The console's words for settings, and for the fixes that name a script's flags, of which it has none."""

from vocal.errors import VocalError

LABELS = {
    "sttProvider": "Recognition provider",
    "ttsProvider": "Speech provider",
    "language": "Language",
    "inputDevice": "Host microphone",
    "outputDevice": "Host speaker",
    **dict.fromkeys(("localVoice", "kokoroVoice", "elevenlabsVoice", "mlxVoice", "openaiVoice"), "Voice"),
    **dict.fromkeys(("localRate", "kokoroRate", "openaiRate"), "Rate"),
    **dict.fromkeys(("elevenlabsTtsModel", "mlxModel", "openaiTtsModel"), "Speech model"),
    **dict.fromkeys(("localSttModel", "elevenlabsSttModel", "openaiSttModel"), "Recognition model"),
    "pace": "Pace",
    "trailingSilence": "Fixed wait",
    "endWord": "End word",
    "maxWait": "Time to begin",
    "maxDuration": "Longest turn",
    "recordSeconds": "Fixed window",
    "agentName": "The agent's name",
    "sharedOffice": "I share an office",
    "voiceMatch": "Know my voice",
    "workingSound": "Tick softly while the agent works",
    "directMode": "Talk to Claude Code directly",
    "voiceApproval": "Answer permission prompts by voice",
    "sessionIdle": "End a session that is unused for",
    "vocabulary": "Vocabulary",
    "pronunciations": "Pronunciations",
    "useMacSpeaker": "Play on the host",
    "sampleText": "Sample text",
}
"""A setting that is not here is called by its meaning."""
HELP = {
    "agentName": "Begin with this word to speak to the agent while it works or rests.",
    "sessionIdle": "After this long without a word to the agent, vocal says so and closes the microphone.",
    "sharedOffice": "Only speech that begins with the agent's name is taken, even as an answer.",
    "voiceMatch": "vocal learns your voice and leaves out other people. Turn it off when two of you talk.",
    "workingSound": "A faint tick every few seconds tells you that the agent is still busy.",
    "directMode": (
        "Your words arrive as messages, and replies are spoken as they are written. "
        "When this is off, the agent runs a command for each turn, which is slower."
    ),
    "voiceApproval": "vocal reads each request out and takes your yes or no. Otherwise you press a key.",
}
"""A line under each control of the Session section."""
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
