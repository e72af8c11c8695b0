# Sourced: sets $uv, installing uv into the user's cache folder if it is nowhere to be found.
uv_home="${XDG_CACHE_HOME:-$HOME/.cache}/vocal/uv"
uv=$(command -v uv || true)
# A version manager's shim is slow, and fails in a project that pins another Python. Link to the real one.
case $uv in */shims/uv)
    # shellcheck disable=SC2016
    if [ ! -x "$uv_home/bin/uv" ] && uv=$(cd / && "$uv" run --no-project sh -c 'echo "$UV"' 2>/dev/null); then
        mkdir -p "$uv_home/bin" && ln -sf "$uv" "$uv_home/bin/uv"
    fi
    uv= ;;
esac
for uv in "$uv" "$HOME/.local/bin/uv" "$uv_home/bin/uv" ""; do
    if [ -x "$uv" ]; then break; fi
done
if [ -z "$uv" ]; then
    python_hint="sudo apt install python3-venv"
    has_python=yes
    if [ "$(uname -s)" = Darwin ]; then
        python_hint="brew install uv"
        # Without Apple's Command Line Tools, its python3 is a stub that opens a dialog.
        if [ "$(command -v python3)" = /usr/bin/python3 ] && ! xcode-select -p >/dev/null 2>&1; then has_python=; fi
    fi
    uv="$uv_home/bin/uv"
    # Debian's Python may lack either pip or venv.
    { [ -n "$has_python" ] && echo "Installing uv into $uv_home" && {
        python3 -m pip install --quiet --disable-pip-version-check --upgrade --target "$uv_home" uv ||
            { python3 -m venv --clear "$uv_home" && "$uv_home/bin/pip" install --quiet uv; }
    }; } >&2 || {
        echo "Error: uv is missing, and Python 3 with pip or venv is not here to install it." >&2
        echo "Install uv (https://docs.astral.sh/uv/), or run: $python_hint" >&2
        exit 4
    }
fi
