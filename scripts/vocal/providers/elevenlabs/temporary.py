"""A designed or cloned voice. ElevenLabs speaks only with saved voices, so it lives in the account
for the length of one command."""

import logging
import os
from urllib.parse import quote

from vocal.audio import files
from vocal.audio.samples import Audio, peak
from vocal.errors import RemoteError, UsageError, VocalError
from vocal.providers import remote
from vocal.providers.base import Style
from vocal.providers.elevenlabs import voices
from vocal.providers.elevenlabs.account import Account, options
from vocal.providers.elevenlabs.refusals import NAME

_BRIEF_CHARS = range(20, 1001)
_REFERENCE_RATE_HZ = 24_000
_MAX_REFERENCE_S = 180
"""Keeps the upload under the service's 11 MB. It advises against more than this anyway."""
log = logging.getLogger(__name__)


class TemporaryVoice:
    def __init__(self, account: Account, style: Style) -> None:
        if style.mode == "design" and len(style.brief or "") not in _BRIEF_CHARS:
            raise UsageError(
                f"{NAME} designs a voice from a description of 20 to 1,000 characters.",
                "Give --voice-brief with the voice's age, accent, tone and pace.",
            )
        if style.mode == "clone" and not style.reference:
            raise UsageError("There is no recording to clone.", "Give --reference or a saved --voice.")
        self._account = account
        self._style = style
        self._name = voices.TEMPORARY_PREFIX + os.urandom(4).hex()
        self._id: str | None = None
        self._may_exist = False
        self._is_removed = False

    def id(self) -> str:
        """Makes the voice on first use."""
        if self._is_removed:  # Another thread may still be speaking, and must not make it again.
            raise VocalError("The temporary voice has been removed.", "Run the command again.")
        if self._id is None:
            try:
                self._id = self._design() if self._style.mode == "design" else self._clone()
            except RemoteError as error:
                self._may_exist &= not 300 <= (error.status or 0) < 500
                raise
        return self._id

    def _design(self) -> str:
        brief = remote.without_secrets(self._style.brief or "", self._account.key())
        seed = None if self._style.seed is None else self._style.seed % 2**31
        previews = self._account.call(
            lambda client: [
                preview.generated_voice_id
                for preview in client.text_to_voice.design(
                    voice_description=brief,
                    auto_generate_text=True,
                    seed=seed,
                    request_options=options(remote.READ_TIMEOUT_S),
                ).previews
            ]
        )
        if not previews:
            raise RemoteError(f"{NAME} made no voice from that description.", "Describe it in other words.")
        self._may_exist = True
        saved = self._account.call(
            lambda client: client.text_to_voice.create(
                voice_name=self._name,
                voice_description=brief,
                generated_voice_id=previews[0],
                request_options=options(remote.READ_TIMEOUT_S),
            ),
            repeatable=False,
        )
        return str(saved.voice_id)

    def _clone(self) -> str:
        reference = self._style.reference
        assert reference
        # Only the sound leaves: not the file's name, its tags or its picture.
        samples = files.read(reference, _REFERENCE_RATE_HZ, limit_s=_MAX_REFERENCE_S)
        if not peak(samples):
            raise VocalError(f"{reference} is silent.", "Give a recording of the voice.")
        upload = ("reference.wav", files.wav_bytes(Audio(samples, _REFERENCE_RATE_HZ)), "audio/wav")
        self._account.key()
        log.warning(
            "Uploading %s to %s to clone it. It must be a voice that you may use.", reference.name, NAME
        )
        self._may_exist = True
        made = self._account.call(
            lambda client: client.voices.ivc.create(
                name=self._name, files=[upload], request_options=options(remote.READ_TIMEOUT_S)
            ),
            repeatable=False,
        )
        if made.requires_verification:
            self._id = made.voice_id
            self.remove()
            raise RemoteError(
                f"{NAME} wants proof that this voice is yours.",
                "Clone and verify it at elevenlabs.io, then give its name as the voice.",
            )
        return str(made.voice_id)

    def remove(self) -> None:
        """Never raises: the clip is made by now, or there is an earlier error to report."""
        self._is_removed = True
        if not self._may_exist:
            return
        voice_id, self._id, self._may_exist = self._id, None, False
        try:
            # A request that was cut short may have made the voice without telling us its id.
            found = (voice.id for voice in voices.listed(self._account) if voice.name == self._name)
            if voice_id := voice_id or next(found, None):
                path = quote(voice_id, safe="")
                self._account.call(lambda client: client.voices.delete(path, request_options=options()))
        except VocalError as error:
            log.warning(
                '%s Delete the voice "%s" at elevenlabs.io if it is there.', error.message, self._name
            )
