from magazine import settings as magazine
from magazine.settings import *  # noqa: F403

INSTALLED_APPS = ["events", *magazine.INSTALLED_APPS]
ROOT_URLCONF = "events.urls"
MEDIA_ROOT = "media"
MEDIA_URL = "/media/"
