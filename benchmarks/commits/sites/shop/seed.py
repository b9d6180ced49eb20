"""Creates the database, with its first rows."""

from datetime import date
from itertools import product

import django
from django.apps import apps
from django.core.management import call_command

django.setup()
call_command("migrate", run_syncdb=True)

users = apps.get_model("auth.User").objects
users.create_superuser("manager", password="made-up-password")
users.create_user("clerk")
for percent in (10, 20, 30):
    apps.get_model("shop.Coupon").objects.create(code=f"SPRING{percent}", percent=percent)
names = product(
    ["Ines", "Kenji", "Lena", "Omar", "Priya", "Tomas"], ["Berg", "Costa", "Mori", "Roth"]
)
for number, (first, last) in enumerate(names):
    customer = apps.get_model("shop.Customer").objects.create(
        name=f"{first} {last}", email=f"{first}.{last}@example.test", newsletter=number % 3 == 0
    )
    customer.invoice_set.create(amount=90 + 35 * number, due=date(2026, 1 + number % 12, 15))
