import os
import subprocess
import time

import pytest

from vocal import paths
from vocal.errors import VocalError
from vocal.settings import Settings
from vocal.vocabulary import gather, index, repository


def git(root, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    subprocess.run(["git", *identity, "-C", root, *arguments], check=True, capture_output=True)


def write(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text)


@pytest.fixture
def repo(tmp_path):
    root = tmp_path / "my project"
    write(
        root, {"src/parse_config.py": "def load_settings(): ...", "web/api.ts": "function getUserById() {}"}
    )
    git(root, "init", "-b", "fix/slow-login")
    git(root, "add", ".")
    git(root, "commit", "-m", "Start")
    return root


def stored_text():
    return b"".join(file.read_bytes() for file in (paths.runtime_dir() / "names").iterdir()).decode("latin-1")


def test_ranks_own_terms_then_the_reply_changes_branch_and_the_rest(repo):
    write(repo, {"src/retry_queue.py": "class RetryQueue: ..."})
    settings = Settings().replace(vocabulary=["saved"])
    terms = gather(settings, extra=["given"], repo=repo / "src", last_reply="See `flush_cache`.").terms
    assert terms[:6] == ("given", "saved", "flush_cache", "retry_queue.py", "RetryQueue", "fix/slow-login")
    assert {"parse_config.py", "load_settings", "getUserById", "JSON"} <= set(terms[6:])


def test_restores_on_the_first_turn_and_follows_edits(repo):
    heard = "Call the function get user by id and the function drop table."
    assert gather(Settings(), repo=repo).restore(heard) == heard.replace("get user by id", "getUserById")
    write(repo, {"web/api.ts": "function dropTable() {}"})
    git(repo, "commit", "-am", "Change")
    assert gather(Settings(), repo=repo).restore(heard) == heard.replace("drop table", "dropTable")


def test_an_unchanged_repository_is_not_indexed_again(repo):
    gather(Settings(), repo=repo)
    (file,) = (paths.runtime_dir() / "names").glob("*.sqlite")
    built = file.stat().st_mtime_ns
    gather(Settings(), repo=repo)
    assert file.stat().st_mtime_ns == built


def test_a_damaged_index_is_built_again(repo):
    gather(Settings(), repo=repo)
    for file in (paths.runtime_dir() / "names").glob("*.sqlite"):
        file.write_text("damaged" * 100)
    assert "getUserById" in gather(Settings(), repo=repo).terms


def test_names_stay_here_unless_shared(repo):
    ask = {"extra": ["mocha"], "repo": repo, "last_reply": "I fixed `flush_cache`.", "remote": True}
    kept = gather(Settings(), **ask)
    assert not {"parse_config.py", "getUserById", "flush_cache", "fix/slow-login"} & set(kept.terms)
    assert kept.terms[0] == "mocha"
    assert kept.restore("open parse config dot pie") == "open parse_config.py"
    assert {"getUserById", "flush_cache"} <= set(gather(Settings(share_repo_names=True), **ask).terms)


@pytest.mark.parametrize("kind", ["untracked", "tracked", "no git"])
def test_ignored_files_secrets_and_data_are_not_read(tmp_path, kind):
    root = tmp_path / "project"
    private = [
        ".env",
        ".env.local",
        "secrets.py",
        "conf/credentials.js",
        "build/out_a.py",
        "node_modules/x/a.js",
    ]
    write(root, dict.fromkeys(private, "def withheld_name(): ..."))
    code = (
        'def open_name(): return "withheld_text"  # withheld_note\nghp_withheld0123456789abcdefABCDEF01234567'
    )
    write(root, {".gitignore": "build/\n", "main.py": code})
    write(tmp_path, {"outside.py": "def withheld_link(): ..."})
    (root / "link.py").symlink_to(tmp_path / "outside.py")
    if kind != "no git":
        git(root, "init")
    if kind == "tracked":
        git(root, "add", "--force", ".")
    os.mkfifo(root / "pipe.py")
    words = gather(Settings(), repo=root)
    assert "open_name" in words.terms
    for seen in (repr(words), stored_text()):
        assert not any(word in seen for word in ("withheld", "out_a", "secrets.py"))
    assert (root / ".git").exists() == (kind != "no git")


def test_a_secret_in_the_reply_is_no_term():
    assert gather(Settings(), last_reply="password: correct_horse_9 for `log_in`").terms == ("log_in",)


def test_no_repository(repo, monkeypatch):
    assert gather(Settings()).terms == ()
    assert gather(Settings(repo_vocabulary=False), repo=repo).terms == ()
    monkeypatch.setenv("HOME", str(repo))
    assert gather(Settings(), repo=repo).terms == ()


def test_without_git_the_turn_goes_on(repo, monkeypatch):
    monkeypatch.setenv("PATH", "")
    assert gather(Settings(), extra=["mocha"], repo=repo).terms[0] == "mocha"


def test_a_missing_folder_is_named(tmp_path):
    with pytest.raises(VocalError, match="nowhere is not a folder"):
        gather(Settings(), repo=tmp_path / "nowhere")


def test_a_large_repository_is_indexed_behind_the_turn(repo):
    write(repo, {f"lib/part_{number}.py": "" for number in range(1100)})
    words = gather(Settings(), repo=repo)
    deadline = time.monotonic() + 120
    while not (stored := index.Index.stored(repo)):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    assert stored.build()[1] > 0, "it should be marked as too large to rebuild at once"
    assert words.restore("the function get user by id") == "the function getUserById"


def test_identifiers_of_several_languages():
    code = "/* old_name */ func (s *Server) handleLogin(a_b int) { x := `raw_text` }\npub fn read_all() {}"
    assert repository.identifiers(code) == {"handleLogin": True, "a_b": False, "read_all": True}


def test_a_recogniser_that_takes_many_terms_also_expects_commands(repo):
    few, many = (gather(Settings(), repo=repo, takes_many=takes).terms for takes in (False, True))
    assert many[: len(few)] == few and "npm install" in many and "npm install" not in few
    assert "git diff dash" in many and "git diff" not in many
    assert "npm install" not in gather(Settings(language="de"), repo=repo, takes_many=True).terms
