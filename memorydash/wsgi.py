"""The site as a WSGI application. `memorydash serve` adds the token, the maps' upkeep and catch-up saves."""

import os

from django.core.wsgi import get_wsgi_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "memorydash.settings")
application = get_wsgi_application()
