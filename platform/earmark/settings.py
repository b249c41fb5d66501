"""Django's settings. Everything that an installation may change comes from the environment."""

import os
from datetime import timedelta
from urllib.parse import urlsplit

from django.http.request import split_domain_port

from earmark import environment
from earmark.home import make_home, private_file, secret_key
from earmark_frontend.translation import LOCALE

environment.refuse_misspelt_names()

HOME = make_home()
SECRET_KEY = environment.given_secret_key() or secret_key(HOME)
DEBUG = False
WEB_PROCESSES = environment.web_processes()

PUBLIC_URL = environment.public_url()
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]"]
if PUBLIC_URL:
    ALLOWED_HOSTS.append(split_domain_port(urlsplit(PUBLIC_URL).netloc)[0])
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
elif os.environ.get("EARMARK_ANY_HOST"):
    # `serve` sets it for its own processes, when it listens beyond this machine.
    ALLOWED_HOSTS = ["*"]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_REDIRECT_EXEMPT = ["^healthz"]
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
PROXIES = environment.proxies()

_database = environment.postgresql() or {
    "ENGINE": "django.db.backends.sqlite3",
    "NAME": private_file(HOME / "earmark.sqlite3"),
    "OPTIONS": {
        # An acknowledged answer must be on the disk, and macOS needs asking twice.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA fullfsync=ON",
        # Otherwise a transaction that reads and then writes fails as locked, without waiting.
        "transaction_mode": "IMMEDIATE",
        "timeout": 60,
    },
}
# The server has few threads, and each keeps its connection.
DATABASES = {"default": _database | {"CONN_MAX_AGE": None}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

REDIS_URL = environment.redis_url()
PROLIFIC_URL = environment.prolific_url()

BUCKET = environment.bucket()
if BUCKET:
    STORAGES = {
        "default": {"BACKEND": "earmark.bucket.Bucket", "OPTIONS": BUCKET},
        "staticfiles": {"BACKEND": "django.contrib.staticfiles.storage.StaticFilesStorage"},
    }
MEDIA_ROOT = HOME / "files"
FILE_UPLOAD_PERMISSIONS = 0o600
FILE_UPLOAD_DIRECTORY_PERMISSIONS = 0o700

INSTALLED_APPS = [
    "earmark_frontend",
    "earmark_experiments.apps.accounts",
    "earmark_experiments.apps.analyses",
    "earmark_experiments.apps.jobs",
    "earmark_experiments.apps.listening",
    "earmark_experiments.apps.prolific",
    "earmark_experiments.apps.results",
    "earmark_experiments.apps.rounds",
    "earmark_experiments.apps.stopping",
    "earmark_experiments.apps.stimuli",
    "earmark_experiments.apps.studies",
    "axes",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "earmark.middleware.known_host",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "earmark_experiments.web.admin.middleware.content_policy",
    "earmark_experiments.web.admin.middleware.size_limit",
    "earmark_experiments.web.admin.middleware.storable_text",
    "earmark_experiments.web.admin.repeats.Once",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "earmark.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
            "builtins": ["earmark_experiments.web.admin.tags"],
        },
    }
]

# Served from the installed packages, so that there is nothing to collect.
STATIC_URL = "/static/"
WHITENOISE_USE_FINDERS = True

AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("MinimumLength", "CommonPassword")
]
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "django.contrib.auth.backends.ModelBackend",
]
LOGIN_REDIRECT_URL = "studies"
CSRF_FAILURE_VIEW = "earmark_experiments.web.admin.repeats.csrf_failure"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_CLIENT_IP_CALLABLE = "earmark_experiments.web.admin.logins.pseudonym"
# These two would force HTTPS on a lab's other hosts, which is not Earmark's to decide.
SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
AXES_FAILURE_LIMIT = "earmark_experiments.web.admin.logins.failure_limit"
AXES_COOLOFF_TIME = timedelta(minutes=5)
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_RESET_ON_SUCCESS = AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_LOCKOUT_TEMPLATE = "admin/locked_out.html"
# A form has a field for every label, point and chosen value.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 20_000
TIME_ZONE = "UTC"
# For `makemessages` and `compilemessages`. The player goes by each study's own language.
LOCALE_PATHS = [LOCALE]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["rest_framework.authentication.SessionAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAdminUser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "earmark.api_errors.error_reply",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Earmark",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "ENUM_NAME_OVERRIDES": {"StudyState": "earmark_experiments.apps.studies.models.Study.State"},
    "APPEND_COMPONENTS": {
        "securitySchemes": {"listenerToken": {"type": "http", "scheme": "bearer"}}
    },
}

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "earmark.logs.Discreet",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    # A refused request is no fault of the server's, and its path may be a listener's secret.
    "loggers": {"django.request": {"level": "ERROR"}},
}
