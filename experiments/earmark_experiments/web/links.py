"""The links that experimenters pass on to listeners."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.http import HttpRequest
from django.urls import reverse

from earmark_experiments.apps.listening.models import Listener
from earmark_experiments.apps.studies.models import Study
from earmark_experiments.services.public_address import public_origin


def study_path(study: Study) -> str:
    # Among these few routes, since loading all of them would double the time of a command.
    return reverse("player", "earmark_experiments.web.listeners.page_urls", args=[study.slug])


def invitation_path(listener: Listener) -> str:
    # After the #, the code reaches no server's log.
    return f"{study_path(listener.study)}#invitation={listener.return_key}"


def public_link(request: HttpRequest, path: str) -> str:
    return (public_origin() or request.build_absolute_uri("/").rstrip("/")) + path


def is_local(link: str) -> bool:
    """Whether it leads to whichever computer it is opened on."""
    host = urlsplit(link).hostname or ""
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
