from django.db import models


class Author(models.Model):
    name = models.CharField(max_length=80)
    email = models.EmailField(blank=True)

    class Meta:
        ordering = ["name"]

    def __str__(self):
        return self.name


class Book(models.Model):
    STATUSES = [("draft", "Draft"), ("review", "In review"), ("published", "Published")]

    title = models.CharField(max_length=80)
    subtitle = models.CharField(max_length=80, blank=True)
    author = models.ForeignKey(Author, models.CASCADE)
    status = models.CharField(max_length=10, choices=STATUSES, default="draft")
    featured = models.BooleanField(default=False, help_text="Shown on the front page.")
    summary = models.TextField(blank=True)

    class Meta:
        ordering = ["title"]

    def __str__(self):
        return self.title


class Chapter(models.Model):
    book = models.ForeignKey(Book, models.CASCADE)
    title = models.CharField(max_length=80)
    pages = models.PositiveIntegerField(default=20)

    class Meta:
        ordering = ["title"]

    def __str__(self):
        return self.title
