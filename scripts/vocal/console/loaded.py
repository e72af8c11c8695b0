"""The engines that the commands would use, kept loaded from one request to the next."""

from vocal.service.cache import EngineCache

engines = EngineCache(synthesizers=2, transcribers=1)
