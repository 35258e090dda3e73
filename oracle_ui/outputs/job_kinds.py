from oracle_ui.jobs.kinds import Kind, Queue

# Its target is the release. The worker of this queue already holds the learner.
FREEZE = Kind("freeze a release", Queue.LABELS, "oracle_ui.outputs.freezing.freeze")
