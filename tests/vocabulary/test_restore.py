import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vocal.settings import Settings
from vocal.vocabulary import Vocabulary, gather
from vocal.vocabulary.index import Name, names_of_path

FILES = (
    "src/parse_config.py tests/test_config.py config.py README.md package.json docker-compose.yml .gitignore"
)
IDENTIFIERS = """getUserById parse_config load_settings ProgressBar progress_bar MAX_RETRY_COUNT is_valid
    user_name make_sure run_tests set_up log_in return_early returns_none file_name open_file time_out
    get_started for_each error_handling config_file java_script get_user base64_encode encode_payload
    new_line last_change works_well get_called pull_request test_cases _flush_queue HTTPClient status_code
    load_balancer end_of_file render_template in_place read_only user_data check_out
    create_account max_string"""
NAMES = (
    *(name for path in FILES.split() for name in names_of_path(path)),
    *(Name(name, "identifier") for name in IDENTIFIERS.split()),
    Name("feature/add-login", "branch"),
)
WORDS = Vocabulary((), changed=NAMES)


@pytest.mark.parametrize(
    ("heard", "meant"),
    [
        ("Open parse config dot pie", "Open parse_config.py"),
        ("Open Parse Config.pi, please.", "Open parse_config.py, please."),
        ("Open parse-config.py.", "Open parse_config.py."),
        ("Open pars config dot pie.", "Open parse_config.py."),
        ("Open source slash parse config dot p y", "Open src/parse_config.py"),
        ("Check package dot Jason and read me dot MD.", "Check package.json and README.md."),
        ("Edit docker compose dot yaml.", "Edit docker-compose.yml."),
        ("Add it to dot git ignore.", "Add it to .gitignore."),
        ("the function get user by id", "the function getUserById"),
        ("The function get user by I D returns none.", "The function getUserById returns none."),
        ("Fix the parse config function.", "Fix the parse_config function."),
        (
            "There is a bug in load settings and in parse config.",
            "There is a bug in load_settings and in parse_config.",
        ),
        ("What does load settings return?", "What does load_settings return?"),
        ("Rename get user to fetch account.", "Rename get_user to fetch account."),
        ("Open the progress bar class.", "Open the ProgressBar class."),
        ("Print the progress bar variable.", "Print the progress_bar variable."),
        ("Raise the max retry count constant.", "Raise the MAX_RETRY_COUNT constant."),
        ("Open the progress, bar class.", "Open the ProgressBar class."),
        ("Open the FunctionLoadSettings.", "Open the function load_settings."),
        ("OpenParseConfig.py", "Open parse_config.py"),
        ("OpenPars config.py and fix it.", "Open parse_config.py and fix it."),
        ("What does progress bar return?", "What does progress_bar return?"),
        ("Fix the loadSettins function.", "Fix the load_settings function."),
        ("Print user underscore name.", "Print user_name."),
        ("Is parseConfig slow?", "Is parse_config slow?"),
        ("Call base sixty four encode.", "Call base64_encode."),
        ("Mock the HTTP client class.", "Mock the HTTPClient class."),
        ("Call self dot flush queue here.", "Call self._flush_queue here."),
        ("Use config dot load settings.", "Use config.load_settings."),
        ("Push the feature slash add login branch.", "Push the feature/add-login branch."),
        ("Run cube control and pie test.", "Run kubectl and pytest."),
    ],
)
def test_restores(heard, meant):
    assert WORDS.restore(heard) == meant


@pytest.mark.parametrize(
    "plain",
    [
        "Make the test repeat.",
        "Don't stop the server.",
        "We need to parse config before we run tests.",
        "Make sure the user name is valid.",
        "The function is valid.",
        "The fix is valid, and the call is valid too.",
        "This method returns none.",
        "This class works well.",
        "Make the function return early.",
        "Should this function return early?",
        "Set up a time out for each request, then log in.",
        "Open file after file until you get started.",
        "Add a call to make sure it works.",
        "When does it get called?",
        "There is a bug in error handling.",
        "Run test cases for the pull request.",
        "Put a new line at the end of file.",
        "The progress bar shows the status code and the file name.",
        "Change it in place, and make it read only.",
        "Import user data from the load balancer.",
        "Log in create account and check out.",
        "I prefer JavaScript.",
        "Let's render template after template.",
        "Please test config.py.",
        "Add a docString here.",
        "Before you parse, config.py must exist.",
        "Fix get, user and post.",
        "It is used for rendering templates and for parsing config.",
        "There is one call in new line after another.",
        "I like apple pie. Parse config. Pie is good.",
        # Near a name, but another one.
        "Open the function set user by id.",
        "Call decode payload.",
        "Fix the is invalid function.",
        "Call base 32 encode.",
        "Open parse config dot js.",
        "Create parse configs dot py.",
        "Add a function called get users by id.",
        "Öffne die Datei, bitte. 你好。",
        "",
    ],
)
def test_leaves_alone(plain):
    assert WORDS.restore(plain) == plain


def test_the_users_own_terms_need_no_cue():
    words = gather(Settings(), extra=["OpenTelemetry", "parseConfig", "iced mocha"])
    assert words.restore("Add open telemetry. An Iced Mocha.") == "Add OpenTelemetry. An Iced Mocha."
    assert words.restore("Is parse config slow? We must parse config.") == (
        "Is parseConfig slow? We must parse config."
    )


def test_a_name_just_mentioned_needs_less():
    heard = "Is there a bug in error handling?"
    words = gather(Settings(), last_reply="I wrote `error_handling`.")
    assert words.restore(heard) == "Is there a bug in error_handling?"
    assert words.restore("The error handling is poor.") == "The error handling is poor."


PIECES = ["dot", "_", "the", "function", "in", "slash", "get", "user", "'s", ".", "é", "underscore"]


@settings(max_examples=200)
@given(st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join))
def test_never_raises(text):
    assert bool(WORDS.restore(text)) == bool(text)
