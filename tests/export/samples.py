"""Ratings whose ids and titles are markup and formulas, and exports made without a worker."""

from dataclasses import replace

import pandas as pd

from mfcore.data.vocabulary import Vocabulary
from mfcore.jobs.derived import Derived
from tests.browser.driver import job_context
from tests.samples import small_ratings

TITLES = [
    "![x](http://127.0.0.1:9/x)",
    "<b>x</b>",
    "=1+1",
    "</script><img src=http://127.0.0.1:9/y>",
    "{{ 7*7 }} %{x} $x$",
    "Misérables, 기생충",
]
USERS = ["=2+2", "007", "7", "NA", 'a,"b"', "<i>é</i>"]


def awkward_ratings():
    """Every item has one of TITLES, and the first users have the ids in USERS."""
    ratings = small_ratings()
    users = [*USERS, *(f"u{row}" for row in range(len(USERS), len(ratings.users)))]
    titles = [TITLES[row % len(TITLES)] for row in range(len(ratings.items))]
    items = pd.DataFrame({"title": titles, "year": 2000.0, "genres": "<u>Drama</u>"})
    return replace(ratings, users=Vocabulary(users), item_table=items)


def exported(store, task, run_id, name, **options):
    task(job_context(store), run_id, name, **options)
    return store.export_file(name)


def stored_model(store, run_id):
    return Derived(store).model(store.runs.get(run_id))
