import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "agq_site.settings")

import agq_site.celery  # noqa: F401  (makes its app the one that sends wake-ups)

application = get_wsgi_application()

from oracle_ui.known_input import load_schema  # noqa: E402  (it needs the apps loaded)

load_schema()
