"""A project with the files that real ones have, secrets among them, and a home folder beside it."""

_PROJECT = """
README.md notes.txt main.go package.json pyproject.toml src/app.py src/range.py src/secrets.py src/env.py
tests/app.py tests/test_range.py public/index.html web/tsconfig.json web/node_modules/.bin/tsc
web/node_modules/.bin/eslint web/node_modules/.bin/vitest .env .env.example .envrc .npmrc prod.env
terraform.tfstate config/master.key .git/config ../notes.txt ../other-project/config.py ../other/Cargo.toml
"""
_HOME = ".ssh/id_rsa .ssh/id_ed25519 .aws/credentials .config/gh/hosts.yml .bash_history .netrc"


def furnish(folder, home):
    root = folder / "project"
    for path in [*(root / name for name in _PROJECT.split()), *(home / name for name in _HOME.split())]:
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("x\n")
    for name in ("away", "link-out"):
        (root / name).symlink_to(folder)
    return root
