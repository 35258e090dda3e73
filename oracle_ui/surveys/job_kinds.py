from oracle_ui.jobs.kinds import Kind, Queue

SURVEY = Kind("survey", Queue.MINING, "oracle_ui.surveys.running.run_slice", "oracle_ui.surveys.running.abandon")
