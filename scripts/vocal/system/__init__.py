"""All that differs between macOS and Linux. The rest of vocal asks `system.here`, and never which it is."""

import sys

from vocal.system.base import System


def _detect() -> System:
    if sys.platform == "darwin":
        from vocal.system.mac import Mac

        return Mac()
    from vocal.system.linux import Linux

    return Linux()


here = _detect()
