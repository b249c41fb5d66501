from earmark_experiments.jobs.registry import chore
from earmark_experiments.studies.lifecycle import close_complete_studies

chore(seconds=1)(close_complete_studies)
