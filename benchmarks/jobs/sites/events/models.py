from django.db import models
from wagtail.fields import RichTextField
from wagtail.models import Page


class Event(Page):
    date = models.DateField()
    programme = RichTextField()
    poster = models.ForeignKey("wagtailimages.Image", models.SET_NULL, null=True, related_name="+")

    content_panels = [*Page.content_panels, "date", "programme", "poster"]
