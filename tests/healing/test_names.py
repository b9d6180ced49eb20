import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pilothouse.features.healing import names

gist = names.Hasher("salt").gist
BUTTONS = {
    names.REWORDED: "Save > Save changes; Log in > Sign in; Add user > + New user; Café > CAFE; "
    "Inbox (3) > Inbox (12); Mark done > Mark as done; Edit > Edit member; Send > Send email; "
    "🚀 Deploy > Deploy; Back > Go back; Learn more > Read more",
    names.SHORTENED: "Apply coupon > Apply",
    names.EXTENDED: "Edit > Edit history; 保存 > 保存しない; Delete account photo > Delete account",
    names.DOUBTFUL: "Search > Save search; Delete > Delete all; Add user > Add group; "
    "Sign in > Sign in with Google; Zoom > Zoom in",
    names.DIFFERENT: "Save > Don't save; Sign in > Sign out; Subscribe > Unsubscribe; + > −; "
    "Page 2 > Page 3; Pay > Pay $10; Low to high > High to low; Save > Save as…; Send > ; "
    "Approve request > Deny request; Start server > Restart server; 👍 Vote > 👎 Vote; "
    "Turn on alerts > Turn off alerts; Zoom in > Zoom out; Pay $10 > Pay ¥10; "
    "Bitte nicht senden > Bitte senden",
}
FIELDS = {
    names.REWORDED: "E-mail: > Email address *; Seats > Number of seats; Name > Member name; "
    "Date of birth > Birth date; Order number > Order no.",
    names.SHORTENED: "Task title > Title",
    names.EXTENDED: "Name > Company name; Address > Email address",
    names.DOUBTFUL: "Password > Password hint",
    names.DIFFERENT: "Password > Confirm password; Password > New password; "
    "First name > Last name; "
    "Email address > Street address; Enable alerts > Disable alerts; Follow Ada > Unfollow Ada",
}


@pytest.mark.parametrize(("table", "pressed"), [(BUTTONS, True), (FIELDS, False)])
def test_renamings_on_a_page_about_members(table, pressed):
    topic = gist("Members")
    for expected, pairs in table.items():
        for pair in pairs.split("; "):
            was, now = map(gist, pair.split(" > "))
            assert names.similarity(was, now, (topic, topic), pressed=pressed) == expected, pair


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.text(max_size=40), st.sampled_from(["Don't", "Undo", "Cancel", "Never"]), st.booleans())
def test_no_name_survives_being_turned(name, turn, pressed):
    was, now = gist(f"Go {name}"), gist(f"{turn} go {name}")
    if gist(turn)[0] not in was:
        assert names.similarity(was, now, (now, was), pressed=pressed) == names.DIFFERENT
