from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import URLPattern, path
from django.utils.html import format_html

from .models import Coupon, Customer, Invoice


@admin.register(Customer)
class CustomerAdmin(admin.ModelAdmin):
    list_display = ["name", "email", "newsletter"]
    list_filter = ["newsletter"]
    list_per_page = 10
    ordering = ["pk"]
    search_fields = ["name", "email"]


@admin.register(Invoice)
class InvoiceAdmin(admin.ModelAdmin):
    actions = ["mark_paid"]
    autocomplete_fields = ["customer"]
    date_hierarchy = "due"
    list_display = ["id", "customer", "amount", "due", "state"]
    list_editable = ["state"]
    list_filter = ["state"]
    list_per_page = 10
    ordering = ["pk"]

    @admin.action(description="Mark as paid")
    def mark_paid(self, request: HttpRequest, invoices: QuerySet) -> None:
        invoices.update(state="paid")


@admin.register(Coupon)
class CouponAdmin(admin.ModelAdmin):
    """Adds a link that deletes by GET, which the stock admin does not have."""

    list_display = ["code", "percent", "removal"]

    def get_urls(self) -> list[URLPattern]:
        return [
            path("<int:pk>/remove/", self.admin_site.admin_view(self.remove)),
            *super().get_urls(),
        ]

    def removal(self, coupon: Coupon) -> str:
        return format_html('<a href="{}/remove/">Remove</a>', coupon.pk)

    def remove(self, request: HttpRequest, pk: int) -> HttpResponse:
        Coupon.objects.filter(pk=pk).delete()
        return redirect("admin:shop_coupon_changelist")
