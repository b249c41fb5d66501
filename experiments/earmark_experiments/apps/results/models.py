from django.db import models


class StoredReport(models.Model):
    """A study's latest report."""

    study = models.OneToOneField("studies.Study", models.CASCADE, related_name="report")
    #: The name in storage of a zip that holds all of its files.
    archive = models.TextField()
    #: Of what it rests on. When the study's differs, the report is stale.
    fingerprint = models.CharField(max_length=64)
    written_at = models.DateTimeField(auto_now=True)

    def __str__(self) -> str:
        return f"Report of {self.study}"


class EarlyFindings(models.Model):
    """The opening of a report whose other figures and files are still being written."""

    study = models.OneToOneField("studies.Study", models.CASCADE, related_name="early_findings")
    #: JSON, as `renderers.pages` lays them out, with the drawings.
    pages = models.TextField()
    #: That of the report to come.
    fingerprint = models.CharField(max_length=64)

    def __str__(self) -> str:
        return f"Findings of {self.study}"
