"""Creates the database, with its first pages and users."""

import django
from django.apps import apps
from django.core.management import call_command

django.setup()
call_command("makemigrations", "magazine")
call_command("migrate")

for name, language in {"editor": "en", "redactrice": "fr"}.items():
    user = apps.get_model("auth.User").objects.create_superuser(
        name, f"{name}@example.test", "made-up-password", first_name=name.title(), last_name="Roth"
    )
    apps.get_model("wagtailusers.UserProfile").objects.create(
        user=user, preferred_language=language
    )

home = apps.get_model("wagtailcore.Page").objects.get(depth=2)
for title in ("Tides", "Lighthouses", "Ferries", "Knots", "Storms", "Charts"):
    story = apps.get_model("magazine.Story")(title=title, text=f"<p>All about {title.lower()}.</p>")
    home.add_child(instance=story).save_revision().publish()
