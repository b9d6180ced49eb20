"""The site's data, and the changes to it that a request's `X-Scene` header asks for.

The header's words are `more`, `drop:MODEL:ID` and `deny:PERMISSION`.
"""

from django.apps import apps
from django.contrib.auth.models import AnonymousUser, Group, Permission, User
from django.db import transaction

from .models import Author, Book, Chapter

AUTHORS = ["Amara Diallo", "Jon Berg", "Jon Bergman", "Mei Tanaka"]
BOOKS = [
    ("A Field Guide to Fog", 1),
    ("Harbour Lights", 2),
    ("Harbour Lights II", 2),
    ("Salt and Iron", 3),
    ("The Last Ferry", 4),
    ("Winter Tides", 4),
]
CHAPTERS = ["Arrival", "Low water", "Night watch", "The storm"]


def seed():
    for name in AUTHORS:
        Author.objects.create(name=name, email=f"{name.lower().replace(' ', '.')}@example.com")
    for title, author in BOOKS:
        Book.objects.create(title=title, author_id=author)
    for title in CHAPTERS:
        Chapter.objects.create(book_id=2, title=title)
    Group.objects.create(name="Editors")
    for name in ("editor", "kim", "kimberly", "sam"):
        User.objects.create_user(name, f"{name}@example.com", is_staff=name == "editor")
    editor = User.objects.get(username="editor")
    editor.user_permissions.set(Permission.objects.all())
    editor.set_password("benchmark")  # without one, there is no link to change it
    editor.save()


def middleware(respond):
    def in_scene(request):
        with transaction.atomic():
            user = User.objects.get(username="editor")
            for word in request.headers.get("X-Scene", "").split():
                _change(user, *word.split(":"))
            request.user = AnonymousUser() if request.path == "/admin/login/" else user
            response = respond(request)
            transaction.set_rollback(True)
        return response

    return in_scene


def _change(user, verb, subject=None, key=None):
    if verb == "deny":
        user.user_permissions.remove(Permission.objects.get(codename=subject))
    elif verb == "drop":
        apps.get_model(subject).objects.get(pk=key).delete()
    else:
        author = Author.objects.create(name="Bea Lund", email="bea.lund@example.com")
        Book.objects.create(title="Deep Channels", author=author)
        Book.objects.create(title="Harbour Life", author_id=2)
        Chapter.objects.create(book_id=2, title="Casting off")
        User.objects.create_user("alex", "alex@example.com")
