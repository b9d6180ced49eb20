"""`notifications.urls`, to which a real hub sends notices with the real Apprise."""

import json
import socket
from pathlib import Path

import psutil
import pytest

from pilothouse.config.loader import ConfigProblem, parse
from pilothouse.features.electron.environment import app_environment
from pilothouse.protocol import orders
from tests.harness.operator import operating
from tests.harness.phone import on_socket, pair
from tests.harness.waiting import eventually
from tests.notify.services import serving_notices

NOT_PAIRED = "To answer from a phone, first pair it in the console."


@pytest.fixture
def services():
    with serving_notices() as served:
        yield served


@pytest.fixture
def taken_port():
    """A port of ours on which nothing listens, and which the hub cannot bind."""
    with socket.socket() as holder:
        holder.bind(("127.0.0.1", 0))
        yield holder.getsockname()[1]


def configure(hub, *urls, delay=600, port=0, wait=0):
    hub.configure(
        f"[policy]\nwait_seconds = {wait}\n[web]\nport = {port}\n[notifications]\n"
        f"urls = {json.dumps(urls)}\ndelay_seconds = {delay}\ngap_seconds = 0.1"
    )


def ask(agent, *command):
    return agent.attempt(*command).details["confirmationId"]


def notices_check(hub):
    """Doctor's line on notices, which no other of its checks may repeat."""
    checks = json.loads(hub.cli("doctor", "--json").stdout)["data"]["checks"]
    failed = {check["id"]: check["message"] for check in checks if check["status"] == "fail"}
    assert failed.keys() <= {"notices"}
    return failed.get("notices", "")


def test_a_notice_says_who_where_and_what_kind_and_comes_when_it_is_due(
    new_hub, services, site, secret
):
    markdown = services.json_url("markdown") + "&format=markdown"
    from_command = f"!echo '{services.ntfy_url('topic')}'"
    configure(new_hub, services.json_url("plain"), from_command, markdown, services.mail_url())
    plain, ntfy = services.got["plain"], services.got["topic"]
    ada = new_hub.agent(f"<!here> @all [x](http://a.test) *{secret}*", "shop")
    ada("open", site.page(f"<title>{secret}</title><input type=password>") + f"?{secret}")
    ada("fill", "input", secret)

    script = ask(ada, "eval", f"'{secret}'", "--reason", secret)  # with no console open
    eventually(lambda: plain and ntfy and services.got["markdown"] and services.mail)
    host = site.origin.removeprefix("http://").replace(".", "\u2024").replace(":", "\u2236")
    line = f'Agent "here all x http\u2236 a\u2024test REDACTED" asks to run JavaScript on {host}.'
    link = ntfy[0]["headers"]["X-Click"]
    assert link.endswith(f"/phone/#{script}")
    assert plain[0]["message"] == ntfy[0]["message"] == f"{line}\n{NOT_PAIRED}\n{link}"
    assert services.mail[0].get_content().splitlines() == [line, NOT_PAIRED, link]
    assert plain[0]["title"] == services.mail[0]["Subject"] == "Pilothouse: a request is waiting"
    assert services.got["markdown"][0]["message"].endswith(f"\n\n[Open in Pilothouse]({link})")
    assert secret not in str(services.got) and "github" not in str(services.got)

    configure(new_hub, services.json_url("plain"))
    with operating(new_hub.home) as operator:
        answered = ask(new_hub.agent("answered"), "ask", secret)
        for number in range(7):
            ask(new_hub.agent(f"bot-{number}"), "ask", secret)
        operator.send(orders.SendTestNotice())
        eventually(lambda: operator.latest["notifiers"].notifiers[0].last_sent_at and plain[1:])
        operator.send(orders.Answer(request=answered, text="Yes"))
        assert [each["title"] for each in plain[1:]] == ["Pilothouse: a test"]
    eventually(lambda: plain[2:])  # since the last console has closed
    assert plain[2]["title"] == "Pilothouse: 7 requests are waiting"
    assert plain[2]["message"].splitlines() == [
        *(f'Agent "bot-{number}" has a question.' for number in range(5)),
        "And more.",
        NOT_PAIRED,
        link.partition("#")[0],
    ]

    with operating(new_hub.home):
        configure(new_hub, services.json_url("plain"), delay=1.5)
        ask(new_hub.agent("late"), "ask", secret)
        eventually(lambda: plain[3:])
    assert plain[3]["message"].startswith('Agent "late" has a question.\nTo answer')
    assert len(ntfy) == 1


def test_a_call_waits_for_a_paired_phone_which_is_told_once_though_the_page_changes(
    new_hub, services, site
):
    configure(new_hub, wait=600)
    with operating(new_hub.start().home) as operator:
        phone = pair(operator)
    agent, told = new_hub.agent("ada", "shop"), services.got["phone"]
    poll = "setInterval(async () => (await fetch('/next')).ok && location.assign('/last'), 100)"
    agent("open", site.page(f"<script>{poll}</script>"))
    agent("deny", ask(agent, "eval", "1"))  # it does not wait, since nothing tells the phone

    configure(new_hub, services.json_url("phone"), wait=600)
    call = agent.begin("eval", "6 * 7")
    line, link = eventually(lambda: told)[0]["message"].splitlines()
    assert line.startswith('Agent "ada" asks to run') and link.startswith(f"{phone[0]}#c_")
    site.page("Moved", "/last")
    site.page("", "/next")
    eventually(lambda: "the agent asks again" in str(new_hub.journal()))
    ask_later = new_hub.agent("bob").begin("ask", "Well?")
    assert eventually(lambda: told[1:])[0]["message"].startswith(
        'Agent "bob" has a question.\nhttp'
    )
    with on_socket(*phone) as device:
        script, question = (each["id"] for each in device.latest("queue")["requests"])
        for id, order in (
            (script, {"order": "approve"}),
            (question, {"order": "deny", "text": ""}),
        ):
            device.show(id)
            assert not device.attempt(**order, request=id)["problem"]
    assert call.result().data["result"] == 42 and not ask_later.result().success


def test_a_failing_service_is_named_without_its_url_and_holds_up_nothing(
    new_hub, services, secret, taken_port
):
    refusing, hanging = f"{secret}-refusing", f"{secret}-hanging"
    services.status |= {refusing: 403, hanging: None}
    urls = [
        services.json_url(hanging),
        services.ntfy_url(refusing) + "&optional=yes",
        f"nfty://127.0.0.1:{services.port}/{secret}",
        f"json://me:{secret}@127.0.0.1:{taken_port}",
        "$NO_SUCH_NOTICE_URL",
    ]
    configure(new_hub, *urls, port=taken_port)
    agent = new_hub.start().agent()
    at_first = agent.attempt("doctor").text
    assert "URL 3 fail. Apprise does not understand" in at_first and "URL 5 fail" in at_first
    assert not services.got

    ask(agent, "ask", "Well?")
    eventually(lambda: services.got[refusing] and services.got[hanging])
    assert services.got[refusing][0]["message"].endswith(NOT_PAIRED)
    eventually(lambda: len(new_hub.status()["problems"]) == 5)
    children = psutil.Process(new_hub.status()["pid"]).children()
    listing = [str(each.as_dict(["cmdline"])) for each in children if each.is_running()]
    assert any("apprise_child" in each for each in listing)
    with_hub = notices_check(new_hub)
    assert "went without a link. The hub cannot listen" in with_hub
    with operating(new_hub.home) as operator:
        events = str(operator.latest)
    eventually(lambda: len(services.got[refusing]) == 4)  # it is tried again
    new_hub.stop()
    assert not any(each.is_running() for each in children)

    without_hub = notices_check(new_hub)
    for shown in (with_hub, without_hub, events):
        assert "ntfy (URL 2) fail. It answered with HTTP 403. Check the URL's token" in shown
        assert "JSON (URL 4) fail. Could not connect" in shown and "URL 3 fail" in shown
    journal, log = str(new_hub.journal()), Path(new_hub.home.hub_log).read_text()
    assert journal.count("A notice to ntfy (URL 2) failed") == 1
    assert secret not in f"{at_first}{with_hub}{without_hub}{events}{journal}{log}{listing}"

    services.status[refusing] = 200
    configure(new_hub, urls[1])
    with operating(new_hub.start().home) as operator:
        assert "HTTP 403" in eventually(lambda: operator.latest["controls"].problems)[0]
        operator.send(orders.SendTestNotice())
        eventually(lambda: not operator.latest["controls"].problems)
    assert not list(Path(new_hub.home.state_folder).glob("vault/notice-failures/*"))


@pytest.mark.parametrize(
    "text",
    [
        "[notifications]\nurls = [{url}]",
        "[notifications]\nurls = ['{url}', 1]",
        "[notifications]\nurls = {{phone = '{url}'}}",
        "[notifications]\nurl = '{url}'",
        "[notifications]\ndesktop = '{url}'",
        "[notifications]\n'{url}' = true",
        "[[notifications]]\nurls = ['{url}']",
        "notifications = '{url}'",
        "[notifications]\nurls = [" + "'{url}', " * 11 + "]",
    ],
)
def test_a_mistake_in_the_config_does_not_quote_a_url(text, secret):
    with pytest.raises(ConfigProblem, match=r"line [12]") as problem:
        parse(text.format(url=f"json://127.0.0.1/{secret}"), "config.toml")
    assert secret not in str(problem.value)


def test_a_launched_app_does_not_get_the_variable_of_a_url(monkeypatch):
    monkeypatch.setenv("PAGER_URL", "json://127.0.0.1")
    environment = app_environment(parse("[notifications]\nurls = ' $PAGER_URL '", "config.toml"))
    assert "PATH" in environment and "PAGER_URL" not in environment
