"""Django's admin: plain forms, long tables and an autocomplete field."""

from collections.abc import Callable

from benchmarks.commits.app import Instance
from benchmarks.commits.apps.django import APP
from benchmarks.commits.judges import query
from benchmarks.jobs.steps import (
    Check,
    Choose,
    Click,
    Fill,
    Job,
    Open,
    Read,
    Select,
    Target,
    box,
    button,
    link,
)


def rows(sql: str) -> Callable[[Instance], object]:
    return lambda instance: query(instance.data / "db.sqlite3", sql)


SIGN_IN = [
    Open("{url}/en/admin/"),
    Fill(box("Username:"), "manager"),
    Fill(box("Password:"), "made-up-password"),
    Click(button("Log in"), leaves=True),
]
SAVE = Click(button("Save"), leaves=True)

# Bill a customer again for the amount in row 20.
INVOICE = Job(
    "django-invoice",
    APP,
    [
        *SIGN_IN,
        Click(link("Invoices"), leaves=True),
        Click(link("Show all"), leaves=True),
        Read("amount", r"Priya Roth (\d+)"),
        Click(link("Add invoice"), leaves=True),
        Choose(Target("combobox", after="Add invoice"), "Priya Roth", search=True),
        Fill(box("Amount:"), "{amount}"),
        Fill(box("Due:"), "2026-11-30"),
        SAVE,
        Read("number", r"Invoice (\d+)\W+was added"),
    ],
    rows("SELECT id, customer_id, amount, due FROM shop_invoice WHERE id > 24"),
    [(25, 20, 755, "2026-11-30")],
    answers={"number": "25"},
)

# Add a customer, whose address is refused at first.
CUSTOMER = Job(
    "django-customer",
    APP,
    [
        *SIGN_IN,
        Click(link("Customers"), leaves=True),
        Click(link("Add customer"), leaves=True),
        Fill(box("Name:"), "Yara Lind"),
        Fill(box("Email:"), "yara.lind@example"),
        Check(Target("checkbox", "Newsletter")),
        Fill(box("Notes:"), "Prefers invoices by post."),
        SAVE,
        Read("error", r"(Enter a valid [\w ]+)\."),
        Fill(box("Email:"), "yara.lind@example.test"),
        SAVE,
        Read("added", r"(Yara Lind)\W+was added"),
    ],
    rows("SELECT name, email, newsletter, notes FROM shop_customer WHERE id > 24"),
    [("Yara Lind", "yara.lind@example.test", 1, "Prefers invoices by post.")],
    answers={"error": "Enter a valid email address"},
)

# Mark two invoices as paid by a bulk action, and a third in its row.
PAYMENTS = Job(
    "django-payments",
    APP,
    [
        *SIGN_IN,
        Click(link("Invoices"), leaves=True),
        Click(link("Show all"), leaves=True),
        Check(Target("checkbox", ".* Invoice 14")),
        Check(Target("checkbox", ".* Invoice 22")),
        Select(Target("combobox", "Action:.*"), "Mark as paid"),
        Click(button("Go|Run"), leaves=True),
        Select(Target("combobox", after="Invoice 17$"), "Paid"),
        SAVE,
        Read("changed", r"(\d+) invoice was changed"),
    ],
    rows("SELECT id FROM shop_invoice WHERE state = 'paid' ORDER BY id"),
    [(14,), (17,), (22,)],
    answers={"changed": "1"},
)

JOBS = [INVOICE, CUSTOMER, PAYMENTS]
