from pathlib import Path

import pytest

from pilothouse.base.effects import Effect, Permission
from pilothouse.config.loader import ConfigProblem, parse
from pilothouse.sessions.policy import decide
from pilothouse_tui.app import Console
from tests.harness.console import ConsoleDriver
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


async def test_an_emptied_or_deleted_config_leaves_the_rules_in_force(new_hub, site):
    config, agent = Path(new_hub.home.config_file), new_hub.agent()
    console = ConsoleDriver(Console(new_hub.home), agent, site)
    rules = DENY_CODE.replace("open", "strict")
    async with console.running((160, 40)):
        for content in (b"", b"\xef\xbb\xbf \r\n\t\n", b"\0" * 80, None):
            new_hub.configure(rules)
            await console.until(
                lambda: "strict" in console.text and "not loaded" not in console.text
            )
            config.unlink() if content is None else config.write_bytes(content)
            await console.sees("Config not loaded", "is missing" if content is None else "is empty")
            agent.attempt("eval", "1").failed("policy-blocked", "Rule 1")
    new_hub.stop()
    config.touch()
    assert "config.toml is empty" in new_hub.cli("status").stdout
    agent.attempt("eval", "1").failed("policy-blocked", "Rule 1")
    assert "config.toml is empty" in new_hub.cli("status").stdout
    assert "config.toml is empty" in new_hub.cli("doctor").stderr

    config.write_text("[policy]\n")  # as the message advises, to go back to the defaults
    agent("session", "list")
    config.unlink()
    agent("session", "list")
    assert (new_hub.status()["preset"], new_hub.status()["configProblem"]) == ("supervised", None)


@pytest.mark.parametrize(
    "name", ["{} ", " {}", "{}\u00a0", "\u200b{}", "\ufeff{}\t", "{}\u00ad", "\u3000{}"]
)
def test_stray_spaces_in_a_rule_do_not_keep_it_from_matching(name):
    agent, session = name.format("My\u00a0 claude-code"), name.format("shop-*")
    policy = parse(f'{DENY_CODE}agent = "{agent}"\nsession = "{session}"\n', "config.toml").policy
    permission = Permission(Effect.CODE, "https://a.test")
    assert decide(policy, permission, "my claude-code", "shop-1").decision == "deny"
    assert decide(policy, permission, "other", "shop-1").decision == "allow"


@pytest.mark.parametrize(
    "line", ['agent = " "', 'agent = "claude\u2011code"', 'session = "a b"', 'session = "a,b"']
)
def test_a_rule_that_could_match_nothing_is_refused(line):
    with pytest.raises(ConfigProblem, match="line 7"):
        parse(DENY_CODE + line, "config.toml")
