from django.conf import settings
from django.conf.urls.static import static
from magazine import urls as magazine

urlpatterns = [
    *static(settings.MEDIA_URL, document_root=settings.MEDIA_ROOT),
    *magazine.urlpatterns,
]
