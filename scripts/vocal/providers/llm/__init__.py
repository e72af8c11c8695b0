"""Language models behind OpenAI's chat protocol or Anthropic's messages protocol."""

from vocal.providers.llm.base import Message
from vocal.providers.llm.model import START_TIMEOUT_S, Model, is_configured
from vocal.providers.llm.reply import Reply

__all__ = ["START_TIMEOUT_S", "Message", "Model", "Reply", "is_configured"]
