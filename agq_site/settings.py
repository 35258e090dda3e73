import sys
from datetime import timedelta
from pathlib import Path

from csp.constants import NONE, SELF

from agq_site import environment

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries templates/ and static/ inside this package; a checkout has them beside it.
_ASSETS = _PACKAGE if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent

DATABASES = {"default": environment.database()}  # first, so that a refused AGQ_HOME is left as it was
SECRET_KEY = environment.secret_key()
DEBUG = environment.debug()
SURVEY_SOURCES = environment.sources_file()
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "agq_site.urls"
TIME_ZONE = "UTC"
USE_I18N = False

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "allauth",
    "allauth.account",
    "allauth.socialaccount",
    "allauth.socialaccount.providers.openid_connect",
    "axes",
    "drf_spectacular",
    "rest_framework",
    "oracle_ui.accounts",
    "oracle_ui.datasets",
    "oracle_ui.discovery",
    "oracle_ui.groups",
    "oracle_ui.insights",
    "oracle_ui.jobs",
    "oracle_ui.labeling",
    "oracle_ui.outputs",
    "oracle_ui.records",
    "oracle_ui.surveys",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "oracle_ui.middleware.keep_out_of_caches",
    "oracle_ui.repeats.answer_repeats_alike",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "allauth.account.middleware.AccountMiddleware",
    "oracle_ui.middleware.RefuseHugeIds",
    "oracle_ui.storable_text.CheckPages",
    "oracle_ui.datasets.access.DeletedMeanwhile",
    "oracle_ui.accounts.lockouts.tell_browsers_apart",
    "axes.middleware.AxesMiddleware",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSETS / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.contrib.humanize.templatetags.humanize",
                "django.templatetags.static",
                "oracle_ui.template_tags",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"

# Assets are served from where they are installed, so there is no collectstatic step.
STATIC_URL = "/static/"
STATICFILES_DIRS = [_ASSETS / "static"]
WHITENOISE_USE_FINDERS = True

DATA_UPLOAD_MAX_MEMORY_SIZE = 32 * 2**20  # of a request without its files, such as records to predict
DATA_UPLOAD_MAX_NUMBER_FIELDS = 25_000  # the columns form of the widest table

# Who gets in

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = ["axes.backends.AxesStandaloneBackend", "django.contrib.auth.backends.ModelBackend"]
_VALIDATORS = "django.contrib.auth.password_validation"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"{_VALIDATORS}.MinimumLengthValidator", "OPTIONS": {"min_length": 10}},
    {"NAME": f"{_VALIDATORS}.UserAttributeSimilarityValidator"},
    {"NAME": f"{_VALIDATORS}.CommonPasswordValidator"},
    {"NAME": f"{_VALIDATORS}.NumericPasswordValidator"},
]
LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "datasets"

AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_HANDLER = "oracle_ui.accounts.lockouts.Failures"
AXES_CLIENT_IP_CALLABLE = "oracle_ui.accounts.lockouts.client_address"
# Whose wrong tries a sign-in forgives. Another browser's stay, or a guesser would gain from every sign-in.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address", "user_agent"]]
AXES_LOCKOUT_TEMPLATE = "accounts/locked_out.html"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_ENABLE_ADMIN = False

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": [NONE],
        "base-uri": [NONE],
        "frame-ancestors": [NONE],
        **{name: [SELF] for name in ("script-src", "style-src", "img-src", "font-src", "connect-src", "form-action")},
    }
}

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
PROXIES = environment.proxies()
PUBLIC_URL = ""
if _public := environment.public_url():
    PUBLIC_URL = f"{_public.scheme}://{_public.netloc}"
    ALLOWED_HOSTS.append(_public.hostname or "")
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
    if _public.scheme == "https":
        SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = SECURE_HSTS_INCLUDE_SUBDOMAINS = True
        SECURE_HSTS_SECONDS = 365 * 24 * 3600

SILENCED_SYSTEM_CHECKS = ["security.W021"]  # joining browsers' HSTS preload list is for the domain's owner to decide

ACCOUNT_USER_MODEL_EMAIL_FIELD = None
ACCOUNT_SIGNUP_FIELDS = ["username*"]
ACCOUNT_EMAIL_VERIFICATION = "none"
SOCIALACCOUNT_ADAPTER = "oracle_ui.datasets.single_sign_on.Adapter"
SOCIALACCOUNT_PROVIDERS = {}
if _provider := environment.identity_provider():
    _issuer, _client_id, _secret = _provider
    _options = {"server_url": _issuer.geturl(), "oauth_pkce_enabled": True}
    _app = {"provider_id": "oidc", "name": "single sign-on", "client_id": _client_id, "secret": _secret}
    SOCIALACCOUNT_PROVIDERS["openid_connect"] = {
        "provider_class": "oracle_ui.accounts.identities.Provider",
        "APPS": [{**_app, "settings": _options}],
    }
    # Browsers hold a form's redirects to the policy too, and a provider may pass people on to another.
    CONTENT_SECURITY_POLICY["DIRECTIVES"]["form-action"] = [SELF, "https:", f"{_issuer.scheme}://{_issuer.netloc}"]

REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": [
        "oracle_ui.accounts.authentication.HashedTokenAuthentication",
        "rest_framework.authentication.SessionAuthentication",
    ],
    "DEFAULT_PERMISSION_CLASSES": [
        "rest_framework.permissions.IsAuthenticated",
        "oracle_ui.known_input.OnlyKnownInput",
    ],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "oracle_ui.negotiation.IgnoreAcceptHeader",
    "DEFAULT_SCHEMA_CLASS": "drf_spectacular.openapi.AutoSchema",
    "EXCEPTION_HANDLER": "oracle_ui.api.explain_refusal",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "AGQ",
    "DESCRIPTION": "Label a whole table from a few dozen answers to generalized questions.",
    "VERSION": "1",
    "SERVE_INCLUDE_SCHEMA": False,
    "SERVE_PERMISSIONS": ["rest_framework.permissions.IsAuthenticated"],
    "COMPONENT_SPLIT_REQUEST": True,
}

# Jobs. Without a broker, `agq serve` runs them itself.

DEPUTY_COMMAND = [sys.executable, "-P", "-m", "agq_site.deputy"]

CELERY_BROKER_URL = environment.redis_url()
# A wake-up is only a hint, so a request gives up on an absent Redis at once. The sweep makes up for it.
CELERY_BROKER_TRANSPORT_OPTIONS = {"max_retries": 0, "socket_connect_timeout": 1, "socket_timeout": 5}
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_WORKER_PREFETCH_MULTIPLIER = 1
CELERY_WORKER_HIJACK_ROOT_LOGGER = False

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {"class": "agq_site.logs.WithoutMessages", "format": "%(asctime)s %(levelname)s %(name)s: %(message)s"}
    },
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "WARNING"},
        "django.request": {"level": "ERROR"},  # its warnings quote addresses, and one-time links are addresses
        "waitress.queue": {"level": "ERROR"},
    },
}
