"""Kinds of job. Those that one app starts for another are here; an app's own are in its job_kinds.py."""

from dataclasses import dataclass
from enum import StrEnum

SWEEP_SECONDS = 5


class Queue(StrEnum):
    """Each queue has processes of its own, so that an import delays neither an expert nor the labels."""

    QUESTIONS = "questions"
    LABELS = "labels"
    BULK = "bulk"
    MINING = "mining"


@dataclass(frozen=True)
class Kind:
    """Functions are named, not imported, so that only the workers that run them load them."""

    name: str
    queue: Queue
    handler: str  # takes the running Job; must be safe to run again
    on_failure: str = ""  # takes the job's target and a message, once the last attempt has failed

    def __post_init__(self) -> None:
        KINDS[self.name] = self


KINDS: dict[str, Kind] = {}

_IMPORTING, _APPENDING = "oracle_ui.datasets.importing", "oracle_ui.datasets.appending"

READ_FILE = Kind("read file", Queue.BULK, f"{_IMPORTING}.read_file", f"{_IMPORTING}.abandon")
LOAD_RECORDS = Kind("load records", Queue.BULK, f"{_IMPORTING}.load_records", f"{_IMPORTING}.abandon")
APPEND_RECORDS = Kind("append records", Queue.BULK, f"{_APPENDING}.append_records", f"{_APPENDING}.abandon")
DELETE_DATASET = Kind("delete dataset", Queue.BULK, "oracle_ui.records.erasing.purge_dataset")
PREPARE_QUESTIONS = Kind("prepare questions", Queue.QUESTIONS, "oracle_ui.labeling.preparing.prepare_questions")
RELABEL = Kind("relabel", Queue.LABELS, "oracle_ui.records.relabeling.relabel")

WHOLE_INSTALL = 0  # the target of a job that is about no one dataset
CLEAR_FILES = Kind("clear files", Queue.BULK, "oracle_ui.records.remnants.jobs.clear_files")
