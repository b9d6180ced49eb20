"""Wagtail: a React sidebar, Draft.js, a date picker, and choosers in dialogs."""

import io

from PIL import Image

from benchmarks.jobs.apps import WAGTAIL
from benchmarks.jobs.plans.django import rows
from benchmarks.jobs.steps import (
    Check,
    Click,
    Fill,
    Job,
    Open,
    Read,
    Target,
    Upload,
    Write,
    box,
    button,
    link,
)


def poster() -> bytes:
    Image.new("RGB", (320, 200), "navy").save(file := io.BytesIO(), "PNG")
    return file.getvalue()


SIGN_IN = [
    Open("{url}/admin/"),
    Fill(box("Username.*"), "editor"),
    Fill(box("Password.*"), "made-up-password"),
    Click(button("Sign in"), leaves=True),
]
TO_HOME_PAGE = [
    Click(button("Pages")),
    Click(link("Welcome to your new Wagtail site!"), leaves=True),
]
# It has no name. A list of the sections repeats its heading above the other fields.
RICH_TEXT = box("(?!Title|Date).*", after="^(Programme|Text)")
PUBLISH = [Click(button("More actions")), Click(button("Publish"), leaves=True)]

# Publish a page with a date, rich text and an uploaded image.
EVENT = Job(
    "wagtail-event",
    WAGTAIL,
    [
        *SIGN_IN,
        *TO_HOME_PAGE,
        Click(link("Add child page"), leaves=True),
        Click(link("Event"), leaves=True),
        Fill(box("Title.*"), "Regatta"),
        Fill(box("Date.*"), "2026-11-30"),
        Write(RICH_TEXT, "Racing starts at noon.", empty=True),
        Click(button("Choose an image")),
        Click(Target("tab", "Upload")),
        Upload(button("File.*|Choose File"), "poster.png"),
        Click(button("Upload")),
        Read("chosen", r"\b(poster) (?:Change|Actions|Clear)"),
        *PUBLISH,
        Read("published", r"Page '(\w+)' created and published"),
    ],
    rows(
        """SELECT page.title, live, date, programme LIKE '%>Racing starts at noon.</p>', width
        FROM events_event JOIN wagtailcore_page page ON page.id = page_ptr_id
        JOIN wagtailimages_image image ON image.id = poster_id"""
    ),
    [("Regatta", 1, "2026-11-30", 1, 320)],
    answers={"published": "Regatta"},
    files={"poster.png": poster()},
)

# Rewrite a story, put it in the menus and publish it.
STORY = Job(
    "wagtail-story",
    WAGTAIL,
    [
        *SIGN_IN,
        *TO_HOME_PAGE,
        Click(link("Storms"), leaves=True),
        Read("old", r"All about (\w+)\.", in_control=True),
        Write(RICH_TEXT, "How to ride out {old}."),
        Click(Target("tab", "Promote")),
        Fill(box("Meta description"), "Advice for bad weather"),
        Check(Target("checkbox", "Show in menus")),
        *PUBLISH,
        Read("published", r"Page '(\w+)' has been published"),
    ],
    rows(
        """SELECT title, text LIKE '<p%">How to ride out storms.</p>', search_description
        FROM magazine_story JOIN wagtailcore_page ON id = page_ptr_id WHERE show_in_menus"""
    ),
    [("Storms", 1, "Advice for bad weather")],
    answers={"published": "Storms"},
)

# Add a redirect to a page that is found in a chooser.
REDIRECT = Job(
    "wagtail-redirect",
    WAGTAIL,
    [
        *SIGN_IN,
        Click(button("Settings")),
        Click(link("Redirects"), leaves=True),
        Click(link("Add redirect"), leaves=True),
        Fill(box("Redirect from.*"), "/weather"),
        Click(button("Choose a page")),
        Fill(box("Search term.*"), "Storms"),
        Click(link("Storms")),
        Click(button("Create"), leaves=True),
        Read("added", r"Redirect '(\S+)' added"),
    ],
    rows(
        """SELECT old_path, title FROM wagtailredirects_redirect
        JOIN wagtailcore_page page ON page.id = redirect_page_id"""
    ),
    [("/weather", "Storms")],
    answers={"added": "/weather"},
    held_back=True,
)

JOBS = [EVENT, STORY, REDIRECT]
