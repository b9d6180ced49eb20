from django.contrib import admin

from .models import Author, Book, Chapter


class ChapterInline(admin.TabularInline):
    model = Chapter
    extra = 0


@admin.register(Book)
class BookAdmin(admin.ModelAdmin):
    list_display = ["title", "author", "status", "featured"]
    list_editable = ["status", "featured"]
    list_filter = ["status", "author"]
    search_fields = ["title"]
    inlines = [ChapterInline]


@admin.register(Author)
class AuthorAdmin(admin.ModelAdmin):
    list_display = ["name", "email"]
