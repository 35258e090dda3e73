from oracle_ui.jobs.kinds import Kind, Queue

_HANDLER = "oracle_ui.insights.findings.work_out"  # whose target is the finding

WORK_OUT_FINDING = Kind("work out a finding", Queue.LABELS, _HANDLER)  # that worker already holds the learner
MINE_FINDING = Kind("mine a finding", Queue.MINING, _HANDLER)  # for those that would hold the labels up
