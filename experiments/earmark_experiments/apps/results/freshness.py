"""Whether a report still rests on the study as it is."""

import hashlib

from earmark_experiments.apps.listening.models import Answer
from earmark_experiments.apps.results.looks import looks_at
from earmark_experiments.apps.results.models import EarlyFindings, StoredReport
from earmark_experiments.apps.stopping.models import stopping_of
from earmark_experiments.apps.studies.models import GRACE, Study


def erased_since(seen: Study) -> bool:
    """Whether answers were erased, or the study deleted, since this row was read."""
    return not Study.objects.filter(pk=seen.pk, erasures=seen.erasures).exists()


def fingerprint(study: Study) -> str:
    """Changes with anything that would change the report."""
    listeners = list(study.listeners.values_list("number", "state", "excluded", "reason", "flags"))
    answers = Answer.objects.filter(listener__study=study)
    if study.closed_at:
        answers = answers.filter(received_at__lte=study.closed_at + GRACE)
    facts = (
        study.protocol_json,
        study.closed_at,
        listeners,
        answers.count(),
        looks_at(study).number,
        # Their values can be replaced, which the revision counts.
        *([study.revision] if study.added_attributes else []),
        *([stopping] if (stopping := stopping_of(study)) else []),
    )
    return hashlib.sha256(repr(facts).encode()).hexdigest()


def fresh_report(study: Study) -> StoredReport | None:
    return StoredReport.objects.filter(study=study, fingerprint=fingerprint(study)).first()


def fresh_findings(study: Study) -> EarlyFindings | None:
    findings = EarlyFindings.objects.filter(study=study).first()
    return findings if findings and findings.fingerprint == fingerprint(study) else None
