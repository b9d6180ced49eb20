"""Which commands may start from an attached browser's tab on a site that the policy denies."""

from tests.harness.hub import OPEN

FORM = """<form method=post action=/in>
<input name=who><input type=password name=word><button>Sign in</button></form>"""


def test_only_a_command_that_leaves_the_tab_runs(hub, agent, chromium, site, other_site, secret):
    site.page("Welcome", "/in")
    fields = ["--url", site.page(FORM), "--username", "ada", "--password", secret]
    agent("auth", "save", agent.name, *fields)
    chromium.show_only(other_site.page("<title>Diary</title>"))
    agent("connect", chromium.port)
    hub.configure(f'{OPEN}[[policy.rules]]\norigin = "{other_site.origin}"\ndecision = "deny"\n')

    agent.attempt("open").failed("policy-blocked")
    agent("auth", "login", agent.name)
    assert agent("get", "url").data["url"] == f"{site.origin}/in"
