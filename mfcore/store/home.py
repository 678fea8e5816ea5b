"""The store as a whole: one folder with a database and the files that it names."""

import os
import shutil
from pathlib import Path

import platformdirs

from mfcore.records import PARTIAL_SUFFIX
from mfcore.store.database import Database
from mfcore.store.datasets import Datasets
from mfcore.store.jobs import Jobs
from mfcore.store.runs import Runs
from mfcore.store.searches import Searches


def default_home() -> Path:
    chosen = os.environ.get("MF_STUDIO_HOME")
    return Path(chosen).expanduser() if chosen else platformdirs.user_data_path("mf-studio", False)


class Store:
    def __init__(self, home: Path) -> None:
        self.home = home.resolve()
        self.database = Database(self.home / "store.sqlite")
        self.datasets = Datasets(self.database, self.home / "datasets")
        self.jobs = Jobs(self.database)
        self.runs = Runs(self.database, self.datasets, self.jobs)
        self.searches = Searches(self.database)
        self.scratch = self.home / "scratch"  # for files that need not outlive the server

    def export_file(self, name: str) -> Path:
        return self.scratch / "exports" / name

    def sweep(self) -> None:
        """Remove what a crash left half-written. Only for a server that is alone on the store."""
        shutil.rmtree(self.scratch, ignore_errors=True)
        for partial in self.home.glob(f"datasets/**/*{PARTIAL_SUFFIX}"):
            partial.unlink()
        # Spare whatever a database restored from an older backup may merely not know of.
        listed = {dataset.id for dataset in self.datasets.all()}
        for folder in self.home.glob("datasets/*"):
            if folder.name not in listed and not any(folder.glob("run-*")):
                shutil.rmtree(folder, ignore_errors=True)
        for run in self.runs.all():
            checkpoints = {folder.name: folder for folder in self.runs.folder(run).glob("*")}
            if checkpoints.pop(str(run.checkpoint), None) or run.checkpoint is None:
                for folder in checkpoints.values():
                    shutil.rmtree(folder, ignore_errors=True)
