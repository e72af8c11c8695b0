"""Fifty tool calls in Claude Code's manner, for the project of support.projects. A model wrote them."""

_COMMANDS = """
Run the range tests | cd {root} && uv run pytest tests/test_range.py -q 2>&1 | tail -20
Run the full test suite | python -m pytest -x -q 2>&1 | tail -15
Run only the clamping tests | uv run pytest tests/test_range.py -k "clamp or bound" -v 2>&1 | grep -E "PASS|FAIL"
Run tests with coverage | pytest --cov=src --cov-report=term-missing tests/ 2>&1 | tail -30
Lint and type-check the package | uv run ruff check src tests && uv run mypy src 2>&1 | tail -5
Format the changed files | uv run ruff format src/range.py tests/test_range.py
Type-check the web app | cd web && npx tsc --noEmit 2>&1 | head -40
Lint the web app | cd web && npx eslint . --max-warnings 0 2>&1 | tail -20
Run the unit tests once | cd web && npx vitest run --reporter=dot 2>&1 | tail -25
Run the test suite | npm test 2>&1 | tail -30
Build the production bundle | npm run build 2>&1 | tail -15; echo "exit: $?"
Run Go tests with the race detector | go test -race ./... 2>&1 | tail -20
Vet and build all packages | go vet ./... && go build ./...
Run Rust tests | cargo test --workspace 2>&1 | grep -E "^test result|FAILED|error"
Check for clippy warnings | cargo clippy --all-targets -- -D warnings 2>&1 | tail -30
Run lint and tests | make lint test 2>&1 | tail -40
Create a branch for the fix | git checkout -b fix/range-clamping
Stage the fix and show status | git add src/range.py tests/test_range.py && git status --short
Show recent history and the diff | git log --oneline -10 && git diff HEAD --stat
Create the fixtures directory | mkdir -p tests/fixtures/ranges && touch tests/fixtures/ranges/.gitkeep
Back up the module before refactoring | cp src/range.py src/range_old.py
Check CI status of the pull request | gh pr checks 42
Save the test output for comparison | pytest -q > before.txt 2>&1; tail -3 before.txt
Run format check, lint, type check and the tests to verify that nothing else broke | ruff format --check . && ruff check . && mypy src && pytest -q 2>&1 | tail
Reproduce the clamping bug | cd {root} && python -c "from src.range import clamp; print(clamp(11, 0, 10)); print(clamp(-1, 0, 10))"
Install dependencies | npm install 2>&1 | tail -5
Add hypothesis as a dev dependency | uv add --dev hypothesis
Push the branch | git push -u origin fix/range-clamping
Remove the temporary backup | rm src/range_old.py
Rename the helper everywhere | sed -i 's/clamp_value/clamp/g' src/range.py tests/test_range.py
Check whether the test is flaky | for i in 1 2 3 4 5; do pytest tests/test_range.py -q | tail -1; done
Check the health endpoint | curl -s localhost:8000/health | jq .
Verify the test fails without the fix | git stash && pytest -q 2>&1 | tail -5; git stash pop
"""  # noqa: E501
_MESSAGE = """fix(range): clamp the upper bound

`clamp` compared with the lower bound twice, so values above the range (such as 11) got through.
"""
_DOCUMENTS = [
    ("Commit the fix", f"git add -A && git commit -m \"$(cat <<'EOF'\n{_MESSAGE}EOF\n)\""),
    ("Commit the test", "git commit -q -F - <<'EOF'\nAdd a test for empty ranges\nEOF"),
    ("Commit and show the log", 'git commit -am "Mention clamping in the README" && git log --oneline -3'),
    ("Write a regression test", "cat > tests/test_clamp.py <<'EOF'\ndef test_top():\n    assert True\nEOF"),
    (
        "Inspect the boundary values",
        "python - <<'EOF'\nfrom src.range import clamp\nprint(clamp(1, 2, 3))\nEOF",
    ),
    (
        "Open the pull request",
        f'gh pr create --title "Clamp the upper bound" --body "$(cat <<\'EOF\'\n{_MESSAGE}EOF\n)"',
    ),
]
_EDITS = [
    ("src/range.py", "return max(low, min(value, low))", "return max(low, min(value, high))"),
    ("src/app.py", "TIMEOUT_S = 30", "TIMEOUT_S = 60"),
    ("src/app.py", "import os\n", "import os\nimport time\n"),
    ("src/range.py", "if end > size:", "if end >= size:"),
    (
        "src/range.py",
        "    return end\n",
        "    if end < 0:\n        raise ValueError(end)\n    return min(end, size)\n",
    ),
    ("tests/test_range.py", "x\n", "x\n\ndef test_clamps_above():\n    assert clamp(11, 0, 10) == 10\n"),
    (
        "README.md",
        "Ranges are open.",
        "Ranges are closed at both ends, and a value outside one is clamped to it.",
    ),
    ("package.json", '"version": "1.2.0",', '"version": "1.2.1",'),
    ("src/app.py", "def old_helper():\n    pass\n", ""),
]


def calls(root):
    """Each is a tool's name and its input."""
    commands = [line.replace("{root}", str(root)).split(" | ", 1) for line in _COMMANDS.strip().splitlines()]
    return [
        *(
            ("Bash", {"description": purpose, "command": command})
            for purpose, command in commands + _DOCUMENTS
        ),
        *(
            ("Edit", {"file_path": str(root / file), "old_string": old, "new_string": new})
            for file, old, new in _EDITS
        ),
        ("Write", {"file_path": str(root / "src/bounds.py"), "content": "LOW = 0\nHIGH = 10\n"}),
        ("WebFetch", {"url": "https://docs.python.org/3/library/stdtypes.html#range", "prompt": "Bounds"}),
    ]
