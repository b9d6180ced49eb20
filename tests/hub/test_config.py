from pathlib import Path

import pytest

from pilothouse.config.reader import ConfigProblem, parse
from tests.harness.waiting import eventually

DENY_CODE = '[policy]\npreset = "open"\n\n[[policy.rules]]\neffect = "code"\ndecision = "deny"\n'


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        (DENY_CODE.replace('"code"', '"coed"'), 5, "coed"),
        (DENY_CODE.replace("effect", "efect"), 5, "unknown key"),
        (DENY_CODE.replace('decision = "deny"\n', ""), 4, "decision"),
        (DENY_CODE + 'origin = "https://a.test/path"\n', 7, "without a path"),
        (DENY_CODE + '[[policy.rules]]\ndecision = "maybe"\n', 8, "maybe"),
        ("[journal]\nmax_entries = 99999999999999999999\n", 2, "max_entries"),
        ('[sessions]\ndefault = "a b/"\n', 2, "default"),
        ("[polciy]\n", 1, "unknown key"),
        ("[policy]\nwait_seconds = -1\n", 2, "wait_seconds"),
        ("[policy]\npreset = open\n", 2, "Invalid value"),
    ],
)
def test_a_problem_is_named_with_its_line(text, line, words):
    with pytest.raises(ConfigProblem, match=f"line {line}\\b") as problem:
        parse(text, "config.toml")
    assert words in str(problem.value)


def test_a_file_as_editors_save_it(hub, agent, show):
    show("")
    typed = (
        DENY_CODE.replace('"code"', '"Code"').replace('"deny"', '"DENY"').replace("\n", "\r\n\r\n")
    )
    Path(hub.home.config_file).write_bytes(typed.encode("utf-8-sig"))
    agent.attempt("eval", "1").failed("policy-blocked", "Rule 1")


def test_a_console_sees_a_change_without_any_call(hub, operator):
    hub.configure('[policy]\npreset = "strict"\n')
    eventually(lambda: operator.latest["controls"].preset == "strict")
    hub.configure("[policy\n")
    eventually(lambda: "line 1" in (operator.latest["controls"].config_problem or ""))


def test_the_last_good_file_stays_in_force_even_after_a_restart(new_hub):
    agent = new_hub.agent()
    new_hub.configure("[policy\n")
    agent.attempt("session", "list").failed("validation-error", "line 1")
    new_hub.configure(DENY_CODE)
    agent("session", "list")
    new_hub.configure(DENY_CODE.replace("effect", "efect"))
    new_hub.stop()
    agent.attempt("eval", "1").failed("policy-blocked")
    assert "line 5" in new_hub.cli("status").stdout
    doctor = new_hub.cli("doctor")
    assert doctor.returncode == 1 and "line 5" in doctor.stderr and "pass  browser" in doctor.stderr


def test_doctor_names_a_key_or_a_theme_that_the_console_would_refuse(new_hub):
    new_hub.configure('[keys]\nrequest.yes = "n"\n')
    Path(new_hub.home.themes_folder).mkdir()
    Path(new_hub.home.themes_folder, "sea.toml").write_text('primary = "wet"')
    doctor = new_hub.cli("doctor")
    (line,) = (line for line in doctor.stderr.splitlines() if line.startswith("fail"))
    assert doctor.returncode == 1 and "n is already the key of" in line and "sea.toml" in line
