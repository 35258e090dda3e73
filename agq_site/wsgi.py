import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agq_site.settings")

import agq_site.celery  # noqa: F401  (makes its app the one that sends wake-ups)

application = get_wsgi_application()
