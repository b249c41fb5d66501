from earmark_experiments.jobs.registry import chore
from earmark_experiments.rounds.advancing import advance_finished_rounds

chore(seconds=1)(advance_finished_rounds)
