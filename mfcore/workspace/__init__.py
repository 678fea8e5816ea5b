"""What a page may ask for, and the records that it gets."""

from mfcore.jobs.derived import Need
from mfcore.jobs.loading import Asked, Outcome
from mfcore.jobs.processes import WARMS_UP
from mfcore.jobs.requests import Request, are_small_text
from mfcore.store.datasets import Dataset, Source
from mfcore.store.jobs import Job, State
from mfcore.store.runs import RUN_DELETED, Run
from mfcore.store.searches import Search
from mfcore.workspace.exports import Export
from mfcore.workspace.workspace import Preview, Workspace

__all__ = [
    "RUN_DELETED",
    "WARMS_UP",
    "Asked",
    "Dataset",
    "Export",
    "Job",
    "Need",
    "Outcome",
    "Preview",
    "Request",
    "Run",
    "Search",
    "Source",
    "State",
    "Workspace",
    "are_small_text",
]
