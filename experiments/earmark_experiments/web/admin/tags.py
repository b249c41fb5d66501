"""Tags that every template has, with no `load`."""

import secrets

from django import template
from django.contrib.auth.models import User
from django.template.defaulttags import CsrfTokenNode
from django.template.loader import render_to_string
from django.utils.crypto import salted_hmac
from django.utils.html import format_html

from earmark_experiments.apps.accounts.receipts import accepted_serials
from earmark_experiments.services.prolific.money import money
from earmark_experiments.web.admin.tickets import Ticket

register = template.Library()
register.filter(money)


@register.simple_tag(takes_context=True)
def csrf_token(context: template.Context) -> str:
    """Django's own, with a ticket. No form can do without the one, so none lacks the other."""
    ticket = Ticket.issue(context.get("study"))
    own = CsrfTokenNode().render(context)
    return format_html('{}<input type="hidden" name="ticket" value="{}">', own, ticket)


@register.simple_tag
def keeping(user: User, method: str) -> str:
    """What keep.js needs to know: whose page it is, and which forms the server has accepted."""
    return format_html(
        '<meta name="keeping" content="{}" data-accepted="{}" data-method="{}">',
        salted_hmac("keeping", f"{user.pk} {user.date_joined}").hexdigest()[:16],
        " ".join(accepted_serials(user)),
        method,
    )


@register.simple_block_tag  # type: ignore[attr-defined, untyped-decorator, unused-ignore]
def ask_first(content: str, label: str, name: str, value: object = "", look: str = "link") -> str:
    """A form's button that first puts the block's question. It needs no script."""
    button = {"label": label, "name": name, "value": value, "look": look}
    context = button | {"question": content, "id": f"ask-{secrets.token_hex(6)}"}
    return render_to_string("admin/parts/ask_first.html", context)
