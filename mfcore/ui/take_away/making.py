"""One export's button, which turns into its progress and then into its download."""

import hashlib
from dataclasses import dataclass, field
from typing import Any

import streamlit as st

from mfcore.export.folder import export_path
from mfcore.jobs.context import Lane, Task
from mfcore.store.jobs import Job
from mfcore.store.runs import Run
from mfcore.ui import studio
from mfcore.ui.actions import action
from mfcore.ui.take_away import downloads
from mfcore.ui.text import file_name, plain
from mfcore.ui.waiting import follow_job


@dataclass(frozen=True)
class Export:
    run: Run
    what: str  # such as "report"
    suffix: str
    task: Task
    options: dict[str, Any] = field(default_factory=dict)
    lane: Lane = Lane.SIDE

    @property
    def name(self) -> str:
        """Follows from all that the file says, so a refresh finds it and a change remakes it."""
        run = self.run
        says = studio.run_key(run), run.name, run.note, self._dataset_name, self.what, self.options
        return f"{hashlib.sha256(repr(says).encode()).hexdigest()[:20]}.{self.suffix}"

    @property
    def download_name(self) -> str:
        return file_name(self._dataset_name, self.run.label, self.what, suffix=self.suffix)

    @property
    def _dataset_name(self) -> str:
        return studio.store().datasets.get(self.run.dataset_id).name

    def start(self) -> None:
        st.session_state[f"export {self.name}"] = studio.supervisor().submit(
            self.task, self.lane, run_id=self.run.id, name=self.name, **self.options
        )

    def job(self) -> Job | None:
        """The one that is making it for anyone, or else this visitor's last."""
        jobs, name = studio.store().jobs, self.name
        for job in jobs.active():
            if job.arguments.get("name") == name:
                st.session_state[f"export {name}"] = job.id
        job_id = st.session_state.get(f"export {name}")
        return None if job_id is None else jobs.get(job_id)


def offer(export: Export, is_primary: bool = False) -> None:
    job, path = export.job(), export_path(studio.store(), export.name)
    look: dict[str, Any] = {"type": "primary" if is_primary else "secondary"}
    if job and job.state.active:
        follow_job(job.id)
    elif path.exists():
        if job and job.result:
            st.caption(plain(" ".join(job.result)))
        st.link_button(
            f"Download the {export.what} ({_size(path.stat().st_size)})",
            downloads.address(export.name, export.download_name),
            icon=":material/download:",
            **look,
        )
    else:
        if job and job.message:
            st.error(plain(job.message))
        st.button(
            f"Make the {export.what}",
            on_click=action(export.start),
            disabled=studio.store().database.read_only,
            **look,
        )


def _size(count: int) -> str:
    return f"{count / 1e6:,.1f} MB" if count >= 1e5 else f"{max(count / 1e3, 1):.0f} kB"
