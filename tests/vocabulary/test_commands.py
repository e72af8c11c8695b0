"""Shell speech and spelling, from text."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal.settings import Settings
from vocal.vocabulary import Vocabulary, gather, project, sentences
from vocal_bench import vocabulary_commands


@pytest.fixture
def words(tmp_path):
    vocabulary_commands.make_project(tmp_path)
    return gather(Settings(), repo=tmp_path)


def test_commands_are_written_as_typed(words):
    cases = {
        "pie test dash k redirect, dash x, dash dash no header": "pytest -k redirect -x --no-header",
        "pytest-k redirect-x-no header": "pytest -k redirect -x --no-header",
        # The project has fix/redirect-loop.
        "git checkout dash b fix slash redirect auth": "git checkout -b fix/redirect-auth",
        "git checkout fix slash redirect loop": "git checkout fix/redirect-loop",
        "Git rebase dash I head tilde three.": "git rebase -i HEAD~3",
        "Get stash pop.": "git stash pop",
        "Can you run an P M run build for me?": "Can you run npm run build for me?",
        "git ad source slash config.py": "git add src/config.py",
        "Cube control get pods dash and staging": "kubectl get pods -n staging",
        # A word that was misheard stays as it was heard, for the agent to make sense of.
        "Run get pulled dash dash rebase.": "Run git pulled --rebase.",
        "Run git add dot.": "Run git add .",
        "git branch dash capital D old parser": "git branch -D old-parser",
        "git branch dash D old parser": "git branch -d old-parser",
        "git commit dash m fix the typo": 'git commit -m "fix the typo"',
        "Run N P M run test colon unit and tell me.": "Run npm run test:unit and tell me.",
        "git commit dash m fix it and then push": "git commit -m fix it and then push",
        "make build docs": "make build-docs",
        "git tag v one point twenty two point zero": "git tag v1.22.0",
        "Add the dash dash dry run flag.": "Add the --dry-run flag.",
        "Go back to head tilde two.": "Go back to HEAD~2.",
        "Run rough and my pie.": "Run ruff and mypy.",
        "Open pie project dot tom ul.": "Open pyproject.toml.",
        "Set default max redirects to ten.": "Set DEFAULT_MAX_REDIRECTS to ten.",
        "default max redirects": "DEFAULT_MAX_REDIRECTS",
    }
    assert {heard: words.restore(heard) for heard in cases} == cases


def test_english_and_typed_commands_are_left_alone(words):
    plain = [
        "Make sure it builds.",
        "Make clean code a habit.",
        "Go get some coffee.",
        "Can I get status updates?",
        "Docker images are large.",
        "Give me a rough idea.",
        "Find well-known bugs.",
        "The cat sat on a dash of salt.",
        "Python 3 is fine.",
        "It is an ssh-mldsa44-ed25519 key.",
        "Run git-lfs, then use pytest-cov.",
        "Run docker-compose up.",
        "Derive a name from a Docker image or a tag.",
        "Run git status period.",
        "Run npm install plus the tests.",
        "Head back to the top.",
        "Run git branch -D Old/Name and wait.",
        "Run pytest -k Redirect --tb=short.",
        "Options A, B, C and D.",
        "Use snake case for all names.",
        "I like the camel case version better.",
        "The API, that's REST.",
        "Thanks, Mike, that's golf for you.",
    ]
    assert [words.restore(text) for text in plain] == plain


def test_a_tool_is_only_expected_in_a_project_that_has_it():
    assert Vocabulary(()).restore("Run rough and my pie.") == "Run rough and my pie."


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Add Shivon, that's S, I, O, B, H, A, N", "Add Shivon, that's Siobhan"),
        ("Add Shavon. That's S-I-O-B-H-A-N.", "Add Shavon. That's Siobhan."),
        ("Add Shivonne, spelled S. I. O. B. H. A. N, to it.", "Add Shivonne, spelled Siobhan, to it."),
        ("Import shlecks, that's S, H, L, E, X", "Import shlecks, that's shlex"),
        ("It's spelled K, E, V, I think.", "It's spelled kev, I think."),
        ("Z-I-T-A-D-E-L.", "ZITADEL."),
        ("I, S, underscore, S, A, M, E", "is_same"),
        ("Call it kilo echo victor.", "Call it kev."),
        ("Ask Jon, spelled juliet oscar hotel november.", "Ask Jon, spelled John."),
        ("Rename it to camel case get user name.", "Rename it to camel case getUserName."),
        ("Add snake case retry count to the class.", "Add snake case retry_count to the class."),
        ("Call it all caps max size.", "Call it all caps MAX_SIZE."),
        ("Add a flag called is ready in camel case.", "Add a flag called isReady in camel case."),
    ],
)
def test_spelling(heard, meant):
    assert Vocabulary(()).restore(heard) == meant
    assert "".join(map(Vocabulary(()).restore, sentences(heard))) == meant


@pytest.mark.parametrize(
    ("path", "text", "names"),
    [
        (
            "pyproject.toml",
            '[dependency-groups]\ndev = ["ruff>=1"]\n[tool.mypy]\nstrict = true',
            {"ruff", "mypy"},
        ),
        ("web/package.json", '{"scripts": {"test:unit": "TOKEN=x jest"}}', {"test:unit"}),
        ("package.json", '{"scripts": ', set()),
        ("Makefile", "CC := gcc\nbuild-docs: a\n\techo b: c\n", {"build-docs"}),
        ("requirements.txt", "httpx==1\n--index-url x\n", {"httpx"}),
        ("Cargo.toml", '[dependencies]\nserde = { version = "1" }', {"serde"}),
    ],
)
def test_a_projects_own_words(path, text, names):
    assert project.names(path, text) == names


PIECES = (
    "git commit dash - dot slash m quote end v one point A B spelled that's camel case , . make pipe plus"
)


@settings(max_examples=300)
@given(st.lists(st.sampled_from(PIECES.split()), min_size=1).map(" ".join))
def test_never_raises(text):
    words = Vocabulary(())
    assert words.restore(text)
