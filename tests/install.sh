# Sourced at the root of the checkout. What can't be installed is named, and its tests skip.
. scripts/find_uv.sh
PATH="$(dirname "$uv"):$PATH"

if command -v dpkg-query >/dev/null; then
    lacking=
    for package in git pulseaudio pulseaudio-utils libportaudio2 libasound2-plugins iproute2 chromium firefox-esr; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q ' installed' || lacking="$lacking $package"
    done
    command -v npm >/dev/null || lacking="$lacking npm"
    if [ -n "$lacking" ]; then
        root=
        [ "$(id -u)" = 0 ] || root="sudo -n"
        # shellcheck disable=SC2086
        { $root apt-get update -qq &&
            $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $lacking
        } >/dev/null || echo "Some tests will skip. To run them: sudo apt install$lacking" >&2
    fi
fi

if [ ! -e .tools/node_modules/axe-core ] || [ ! -e .tools/node_modules/.bin/claude ]; then
    npm install --silent --no-audit --no-fund --prefix .tools axe-core@4 @anthropic-ai/claude-code@2 ||
        echo "Some tests will skip: npm could not install axe-core and Claude Code." >&2
fi

"$uv" venv --quiet --allow-existing .venv
"$uv" pip install --quiet --python .venv --editable '.[bench]' --group dev
