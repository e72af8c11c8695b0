# Sourced at the root of the checkout. What can't be installed is named, and its tests skip.
. scripts/find_uv.sh
PATH="$(dirname "$uv"):$PATH"

if command -v dpkg-query >/dev/null; then
    lacking=
    for package in git pulseaudio pulseaudio-utils libportaudio2 libasound2-plugins iproute2 \
        chromium chromium-headless-shell firefox-esr; do
        dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q ' installed' || lacking="$lacking $package"
    done
    command -v ssh >/dev/null || lacking="$lacking openssh-client"
    command -v npm >/dev/null || lacking="$lacking npm"
    if [ -n "$lacking" ]; then
        root=
        [ "$(id -u)" = 0 ] || root="sudo -n"
        # shellcheck disable=SC2086
        { $root apt-get update -qq &&
            $root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends $lacking
        } >/dev/null || echo "Some tests will skip. To run them: sudo apt install$lacking" >&2
    fi
    if [ ! -e .tools/sshd ]; then
        # Only unpacked, since installing the package would start a server.
        (mkdir -p .tools && cd .tools && apt-get download -qq openssh-server libwrap0 &&
            for file in *.deb; do dpkg -x "$file" sshd && rm "$file"; done
        ) 2>/dev/null || echo "A test will skip: apt-get could not download openssh-server." >&2
    fi
fi

if [ -n "${CI-}${TEST_HOST-}" ] && [ ! -e .tools/hosts/node_modules/.bin/opencode ]; then
    npm install --silent --no-audit --no-fund --prefix .tools/hosts \
        @openai/codex@0.177 @google/gemini-cli@0.72 opencode-ai@1.19 ||
        echo "Some tests will skip: npm could not install Codex, Gemini CLI and OpenCode." >&2
fi

if [ ! -e .tools/node_modules/.bin/oxlint ] || [ ! -e .tools/node_modules/.bin/claude ]; then
    npm install --silent --no-audit --no-fund --prefix .tools axe-core@4 @anthropic-ai/claude-code@2 typescript@5 oxlint@1 ||
        echo "Some tests will skip: npm could not install Claude Code and the JavaScript checkers." >&2
fi

"$uv" venv --quiet --allow-existing .venv
"$uv" pip install --quiet --python .venv --editable '.[bench]' --group dev
