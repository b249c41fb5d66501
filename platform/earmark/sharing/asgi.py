"""The application that granian serves to the tunnel."""

from earmark import asgi
from earmark.sharing.gate import listeners_only

application = listeners_only(asgi.application)
