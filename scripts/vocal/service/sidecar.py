"""How to run the service on another machine, as text. Nothing here starts or writes anything."""

import json
import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import urlsplit

from vocal.errors import VocalError
from vocal.providers import remote
from vocal.settings import Settings, profiles
from vocal.settings.model import FIELDS

DEFAULT_PORT = 8766
TOKEN_VARIABLE = "VOCAL_TOKEN"
_ENGINE_SETTINGS = ("local_stt_model", "larger_stt_model", "local_voice", "local_rate", "local_tts_engine")
_DATA = ("data/tables", "data/clips", "data/scenarios", "data/units", "data/rubrics")
_BUILD_INPUTS = ("pyproject.toml", "README.md", "LICENSE", "scripts", *_DATA)
"""What the wheel is made from. The rest of a clone holds the user's preferences and voices."""


@dataclass(frozen=True)
class Sidecar:
    port: int
    token_variable: str
    variables: Mapping[str, str]
    """The service's settings, by the variable that carries each."""
    url: str | None
    """Where these settings send speech, if they send any to an OpenAI-compatible server."""


def endpoints(settings: Settings) -> dict[str, str | None]:
    """The server for each of stt and tts that goes through the openai provider."""
    urls = {"stt": settings.openai_stt_base_url or settings.openai_base_url, "tts": settings.openai_base_url}
    providers = {"stt": settings.stt_provider, "tts": settings.speaking_provider}
    return {kind: url for kind, url in urls.items() if providers[kind] == "openai"}


def _endpoint(settings: Settings) -> str | None:
    """The one address that these settings use, if a service published on loopback can be behind it."""
    urls = set(endpoints(settings).values())
    if not urls:
        return None
    url = urls.pop()
    example = f"http://127.0.0.1:{DEFAULT_PORT}/v1"
    if not url or None in urls:
        raise VocalError("The openai provider has no server.", f"Set openaiBaseUrl, such as {example}.")
    if urls:
        raise VocalError(
            "Recognition and synthesis go to two servers, and a sidecar is one.",
            "Use a profile that has only this machine's address.",
        )
    parts = urlsplit(url)
    if parts.scheme == "http" and not remote.is_loopback(parts.hostname or ""):
        raise VocalError(
            f"{url} can't reach a sidecar, which listens on its own machine's loopback.",
            f"Set openaiBaseUrl to an ssh -L tunnel, such as {example}, or to an https proxy.",
        )
    if not parts.path.endswith("/v1") or (parts.scheme == "http" and parts.path != "/v1"):
        raise VocalError(f"{url} is not where the service has its routes.", "Make the address's path /v1.")
    if not settings.openai_key_variable:
        raise VocalError(
            "These settings send no token, and the service refuses a request without one.",
            "Set openaiKeyVariable to the name of the variable that holds it, such as GPU_BOX_TOKEN.",
        )
    return url


def describe(settings: Settings, port: int | None = None) -> Sidecar:
    """The service that these settings expect at the other end."""
    url = _endpoint(settings)
    # Only the profile chooses its models: this machine's saved voice may not exist there.
    stated = profiles.values(settings.profile) if settings.profile else {}
    values = {"stt_provider": "local", "tts_provider": "local", "language": settings.language}
    values |= {name: str(stated[name]) for name in _ENGINE_SETTINGS if name in stated}
    for name, value in values.items():
        if not value.isprintable():
            raise VocalError(f"{FIELDS[name].key} holds a line break or a control character.", "Remove it.")
    tunnel_port = urlsplit(url).port if url and url.startswith("http:") else None
    return Sidecar(
        port or tunnel_port or DEFAULT_PORT,
        (url and settings.openai_key_variable) or TOKEN_VARIABLE,
        {FIELDS[name].variable: value for name, value in values.items()},
        url,
    )


def _token_reference(sidecar: Sidecar) -> str:
    """Spelled alike in a shell and in Compose, and an error in both while the variable is unset."""
    return f"${{{sidecar.token_variable}:?set it to the token}}"


def command(sidecar: Sidecar) -> str:
    """A POSIX shell line. The token is assigned by the shell, so it is in no process's arguments."""
    assignments = [f"{name}={shlex.quote(value)}" for name, value in sidecar.variables.items()]
    serve = f"vocal serve --host 127.0.0.1 --port {sidecar.port}"
    return " ".join([f'{TOKEN_VARIABLE}="{_token_reference(sidecar)}"', *assignments, serve])


def _require_portable(sidecar: Sidecar) -> None:
    for name, value in sidecar.variables.items():
        if value.startswith(("/", "~", ".")) or value.endswith(".onnx") or value == "say":
            raise VocalError(
                f"A container has neither `say` nor the machine's files, and {name} would be {value}.",
                "Name a Piper voice or a hub model in the profile, or use `vocal sidecar command`.",
            )


def compose(sidecar: Sidecar) -> str:
    """A Compose file that builds the service from the clone that it is saved in."""
    _require_portable(sidecar)
    dockerfile = [
        "FROM python:3.12-slim",
        *(f"COPY {name} /src/{name}" for name in _BUILD_INPUTS),
        "RUN pip install --no-cache-dir /src && useradd --create-home vocal",
        "USER vocal",
        "RUN mkdir /home/vocal/.cache",
    ]
    # A JSON string is a YAML string too. Compose reads $$ as a plain $.
    variables = {name: value.replace("$", "$$") for name, value in sidecar.variables.items()}
    variables = {TOKEN_VARIABLE: _token_reference(sidecar)} | variables
    lines = [
        "services:",
        "  vocal:",
        "    build:",
        "      context: .",
        "      dockerfile_inline: |",
        *(f"        {line}" for line in dockerfile),
        "    # Every address inside the container, and only loopback outside it.",
        f"    command: {json.dumps(['vocal', 'serve', '--host', '0.0.0.0', '--port', str(sidecar.port)])}",
        f'    ports: ["127.0.0.1:{sidecar.port}:{sidecar.port}"]',
        "    environment:",
        *(f"      {name}: {json.dumps(value, ensure_ascii=False)}" for name, value in variables.items()),
        '    volumes: ["vocal-models:/home/vocal/.cache"]',
        "    init: true",
        "    restart: unless-stopped",
        "volumes:",
        "  vocal-models: {}",
    ]
    return "\n".join(lines)
