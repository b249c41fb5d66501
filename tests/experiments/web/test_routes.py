"""Every route has a name, and pages link by those names."""

import re
from pathlib import Path

from django.urls import URLResolver, get_resolver

import earmark_frontend


def names(patterns, namespace=""):
    for pattern in patterns:
        if not isinstance(pattern, URLResolver):
            yield f"{namespace}:{pattern.name or ''}"
        elif pattern.namespace != "admin":
            inner = f"{namespace}:{pattern.namespace}" if pattern.namespace else namespace
            yield from names(pattern.url_patterns, inner)


def test_every_route_has_a_name_of_its_own():
    found = list(names(get_resolver().url_patterns))
    assert len(set(found)) == len(found) > 80
    assert [name for name in found if name.endswith(":")] == []


def test_no_template_spells_out_a_path():
    templates = list((Path(earmark_frontend.__file__).parent / "templates").rglob("*.html"))
    spelled = re.compile(r'\s(?:href|src|action)="(?:/|\{\{[^}]*\}\}[^"?#])')
    assert templates
    assert [path.name for path in templates if spelled.search(path.read_text("utf-8"))] == []
