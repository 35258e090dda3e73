from oracle_ui.jobs.kinds import Kind, Queue

REGROUP = Kind("regroup", Queue.MINING, "oracle_ui.groups.computing.regroup")
PREPARE_PAIRS = Kind("prepare pairs", Queue.QUESTIONS, "oracle_ui.groups.computing.prepare_pairs")
RANK = Kind("rank by marks", Queue.MINING, "oracle_ui.groups.computing.rank")  # its target is a Ranking
