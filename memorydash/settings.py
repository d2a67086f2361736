"""Django's settings. What users configure is in the admin (see models.py)."""

import os
from pathlib import Path

import platformdirs
from django.utils.csp import CSP

PACKAGE_DIR = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside the package; a checkout has them beside it.
ASSETS_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent
DEFAULT_STATE_DIR = platformdirs.user_data_path("memorydash").resolve()
STATE_DIR = Path(os.environ.get("MEMORYDASH_HOME") or DEFAULT_STATE_DIR).expanduser().resolve()

DEBUG = False
ALLOWED_HOSTS = ["127.0.0.1", "localhost"]
# `serve` replaces this with the key kept in the state folder, so that sign-ins outlive a restart.
SECRET_KEY = os.urandom(32).hex()
ROOT_URLCONF = "memorydash.urls"

INSTALLED_APPS = [
    "memorydash",
    "django.contrib.admin.apps.SimpleAdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
]

MIDDLEWARE = [
    "memorydash.server.access.same_origin_only",
    "memorydash.api.middleware.answer_harness",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "memorydash.web.sign_in.partition_cookies",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "memorydash.web.middleware.language",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "memorydash.web.middleware.framed_by_harness",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "memorydash.web.middleware.OwnerOnly",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [ASSETS_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.template.context_processors.csp",
                "django.template.context_processors.i18n",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "memorydash.web.error_pages.sign_in_advice",
            ],
            "builtins": ["django.templatetags.i18n", "memorydash.web.filters"],
        },
    }
]

DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": STATE_DIR / "memorydash.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            "timeout": 2,
            "transaction_mode": "IMMEDIATE",
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=NORMAL; PRAGMA cache_size=-256",
        },
    }
}

# Any other value would set TZ for the process, and with it "today" and the stamps in file names.
TIME_ZONE = None
USE_TZ = False
LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]

STATIC_URL = "/static/"
STATICFILES_DIRS = [ASSETS_DIR / "static"]
WHITENOISE_USE_FINDERS = True
# Looks files up when asked for, which keeps the admin's 130 files out of start-up.
WHITENOISE_AUTOREFRESH = True

# Cookies ignore ports, so ours must not share a name with any other local site's.
SESSION_COOKIE_NAME = "memorydash_session"
CSRF_COOKIE_NAME = "memorydash_csrf"
LANGUAGE_COOKIE_NAME = "memorydash_language"
LANGUAGE_COOKIE_SAMESITE = "Lax"
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
CSRF_COOKIE_HTTPONLY = True
CSRF_FAILURE_VIEW = "memorydash.web.error_pages.stale_form"
DATA_UPLOAD_MAX_MEMORY_SIZE = 16 * 1024 * 1024

SECURE_CSP = {
    "default-src": [CSP.NONE],
    "script-src": [CSP.SELF],
    "style-src": [CSP.SELF],
    "img-src": [CSP.SELF],
    "connect-src": [CSP.SELF],
    "form-action": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "frame-src": [f"http://{host}:*" for host in ALLOWED_HOSTS],
}

SILENCED_SYSTEM_CHECKS = [
    "security.W002",  # X-Frame-Options would block the tab; CSP frame-ancestors does its job.
    "security.W004",  # HSTS: the site is plain HTTP on loopback.
    "security.W008",  # Redirect to HTTPS: likewise.
    "security.W012",  # Secure session cookie: likewise.
    "security.W016",  # Secure CSRF cookie: likewise.
]

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "handlers": {"stderr": {"class": "logging.StreamHandler"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        # At WARNING, Django would log the path of each refused request.
        "django": {"handlers": [], "level": "ERROR"},
    },
}
