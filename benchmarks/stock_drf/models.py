from django.db import models


class Answer(models.Model):
    listener = models.ForeignKey("auth.User", models.CASCADE)
    step = models.PositiveIntegerField()
    answer = models.JSONField()
    rt_ms = models.FloatField()
    plays = models.JSONField()
    received_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        unique_together = ["listener", "step"]

    def __str__(self):
        return str(self.answer)
