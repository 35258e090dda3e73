from oracle_ui.jobs.kinds import Kind, Queue

# The labels' worker already holds the dataset's learner.
WORK_OUT_FINDINGS = Kind("work out findings", Queue.LABELS, "oracle_ui.insights.findings.work_out")
