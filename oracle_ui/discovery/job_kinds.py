from oracle_ui.jobs.kinds import Kind, Queue

ANALYSE = Kind("analyse", Queue.MINING, "oracle_ui.discovery.running.analyse", "oracle_ui.discovery.running.fail")
