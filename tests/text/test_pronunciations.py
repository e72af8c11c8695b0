import pytest

from vocal.text import exact
from vocal.text.speakable import speakable

OWN = {"kubectl": "cube cuddle", "Redis": "red iss", "IT": "eye tee", "rf": "ruff"}


@pytest.mark.parametrize(
    ("written", "own", "said"),
    [
        ("`kubectl get pods`", OWN, "cube cuddle get pods"),
        ("```sh\nkubectl get pods\n```", OWN, "cube cuddle get pods"),
        ("`kubectl get pods`", {}, "cube control get pods"),
        ("`docker restart redis`", OWN, "docker restart red iss"),
        ("Start redis, REDIS or Redis.", OWN, "Start red iss, red iss or red iss."),
        ("Ask IT about it.", OWN, "Ask eye tee about it."),
        ("`rm -rf src`", OWN, exact.command("rm -rf src")),
    ],
)
def test_a_pronunciation_is_used_in_any_case_and_in_commands(written, own, said):
    assert said in speakable(written, own)


def test_the_read_back_of_a_permission_keeps_the_spelling():
    assert exact.command("kubectl get pods").startswith("K U B E C T L")
