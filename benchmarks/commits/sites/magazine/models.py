from wagtail.fields import RichTextField
from wagtail.models import Page


class Story(Page):
    text = RichTextField(blank=True)

    content_panels = [*Page.content_panels, "text"]
