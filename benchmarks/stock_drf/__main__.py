"""Serves on a port, with so many listeners, whose tokens are `token-0`, `token-1` and so on."""

import os
import sys

import django
from django.core.management import call_command
from granian.constants import Interfaces

from earmark import server

if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "benchmarks.stock_drf.settings"
    django.setup()
    call_command("migrate", verbosity=0)
    call_command("migrate", run_syncdb=True, verbosity=0)
    from django.contrib.auth.models import User
    from rest_framework.authtoken.models import Token

    port, listeners = map(int, sys.argv[1:])
    for number in range(listeners):
        Token.objects.create(user=User.objects.create(username=number), key=f"token-{number}")
    # Plain WSGI, which is quicker for it than any way through ASGI.
    options = {
        "interface": Interfaces.WSGI,
        "blocking_threads": 6,
        "blocking_threads_idle_timeout": 600,
    }
    server.web_server("benchmarks.stock_drf.wsgi:application", "127.0.0.1", port, **options).serve()
