from django.db import models


class Customer(models.Model):
    name = models.CharField(max_length=60)
    email = models.EmailField()
    newsletter = models.BooleanField(default=False)
    notes = models.TextField(blank=True)

    def __str__(self) -> str:
        return self.name


class Invoice(models.Model):
    customer = models.ForeignKey(Customer, models.CASCADE)
    amount = models.PositiveIntegerField()
    due = models.DateField()
    state = models.CharField(max_length=8, choices={"sent": "Sent", "paid": "Paid"}, default="sent")

    def __str__(self) -> str:
        return f"Invoice {self.pk}"


class Coupon(models.Model):
    code = models.CharField(max_length=20)
    percent = models.PositiveIntegerField()

    def __str__(self) -> str:
        return self.code
