"""A Django site with Django's own auth views. It prints its port, and then each sign-in."""

import sys

import django
from django.conf import settings
from django.core.management import call_command
from django.core.servers.basehttp import run
from django.core.wsgi import get_wsgi_application
from django.http import HttpResponse
from django.urls import path

PAGES, LAST_OF_A_SESSION = 12, 5
TEMPLATE = """<title>Log in</title><h1>Log in</h1><form method="post">{% csrf_token %}{{ form }}
<input type="hidden" name="next" value="{{ next }}"><input type="submit" value="Log in"></form>"""

settings.configure(
    SECRET_KEY="only-for-tests",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=[f"django.contrib.{app}" for app in ("auth", "contenttypes", "sessions")],
    MIDDLEWARE=[
        "django.contrib.sessions.middleware.SessionMiddleware",
        "django.middleware.csrf.CsrfViewMiddleware",
        "django.contrib.auth.middleware.AuthenticationMiddleware",
    ],
    DATABASES={"default": {"ENGINE": "django.db.backends.sqlite3", "NAME": "site.db"}},
    PASSWORD_HASHERS=["django.contrib.auth.hashers.MD5PasswordHasher"],
    TEMPLATES=[
        {
            "BACKEND": "django.template.backends.django.DjangoTemplates",
            "OPTIONS": {
                "loaders": [
                    ("django.template.loaders.locmem.Loader", {"registration/login.html": TEMPLATE})
                ]
            },
        }
    ],
)
django.setup()

from django.contrib.auth import decorators, models, signals, views  # noqa: E402
from django.contrib.sessions.models import Session  # noqa: E402

expiring = {LAST_OF_A_SESSION}


@decorators.login_required
def note(request, number=0):
    if number in expiring:
        expiring.clear()
        Session.objects.all().delete()
    links = "".join(f'<a href="/notes/{it}/">Note {it}</a> ' for it in range(1, PAGES + 1))
    return HttpResponse(
        f'<title>Note {number}</title><nav>{links}<a href="/accounts/logout/">Log out</a></nav>'
        f"<main><h1>Note {number}</h1><p>Only members may read note number {number}.</p></main>"
    )


urlpatterns = [
    path("", note),
    path("notes/<int:number>/", note),
    path("accounts/login/", views.LoginView.as_view(redirect_authenticated_user=True)),
    path("accounts/logout/", views.LogoutView.as_view()),
]

call_command("migrate", verbosity=0)
models.User.objects.create_user("ann", password=sys.argv[1])
signals.user_logged_in.connect(lambda **_: print("accepted", flush=True), weak=False)
signals.user_login_failed.connect(lambda **_: print("refused", flush=True), weak=False)
run(
    "127.0.0.1", 0, get_wsgi_application(), threading=True, on_bind=lambda it: print(it, flush=True)
)
