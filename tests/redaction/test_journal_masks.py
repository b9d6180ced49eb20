"""Cards and codes that an agent fills in stay out of the journal."""

from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.redaction.cards import mask_cards

FILLED = {
    "<input autocomplete=cc-number>": "4000 0566 5566 5556",
    "<input autocomplete=cc-csc>": "8371",
    "<input autocomplete=one-time-code>": "QX7-22F",
    "<input aria-label=Bestätigungscode>": "KM4492",
    "<input aria-label=Numer>": "5555555555554444",
    "<input aria-label=Kod>": "739104",
}


def test_cards_and_codes_reach_the_agent_but_not_the_journal(hub, agent, operator, show):
    show("".join(FILLED) + "<input id=amount>")
    for number, value in enumerate(FILLED.values(), 1):
        field = f"input:nth-of-type({number})"
        agent("fill" if number % 2 else "type", field, value)
        assert agent("get", "value", field).text == value
    agent("fill", "#amount", "250000")

    hub.configure('[[policy.rules]]\neffect = "interact"\ndecision = "ask"')
    asked = agent.begin("fill", "input:nth-of-type(3)", "ZZ9-81K")
    operator.approve()
    asked.result().ok()

    rows = str([(row["summary"], row["detail"]) for row in hub.journal("--agent", agent.name)])
    assert "250000" in rows
    for value in [*FILLED.values(), "ZZ9-81K"]:
        assert value not in rows


@settings(derandomize=True, deadline=None)
@given(st.from_regex(r"\A[2-6][0-9]{11,17}\Z"), st.sampled_from(["", " ", "-"]))
def test_exactly_one_check_digit_makes_a_card(start, gap):
    numbers = (f"{start}{digit}" for digit in range(10))
    grouped = [
        gap.join(number[at : at + 4] for at in range(0, 20, 4)).strip(gap) for number in numbers
    ]
    assert [mask_cards(f"Paid by {each}.") for each in grouped].count("Paid by [REDACTED].") == 1
