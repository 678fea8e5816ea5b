import re
from dataclasses import replace

import pytest

import mfcore
from mfcore.model import memory
from mfcore.model.memory import Size, check_memory
from mfcore.reading.limits import GB
from tests.samples import small_ratings

LARGE = Size(ratings=32_000_000, users=500_000, items=200_000)


@pytest.fixture
def refusal(monkeypatch):
    def refused(gigabytes, config, size=LARGE):
        monkeypatch.setattr(memory, "usable_bytes", lambda: gigabytes * GB)
        with pytest.raises(mfcore.UserError, match=f"can spare {gigabytes:.1f} GB") as error:
            check_memory(config, size)
        return str(error.value)

    return refused


@pytest.mark.parametrize("method", ["keras", "bayes"])
def test_the_refusal_names_the_largest_k_that_fits(refusal, method):
    config = mfcore.Config(method=method, k=256)

    k = int(re.search(r"Lower K to (\d+)", refusal(6, config))[1])

    check_memory(replace(config, k=k), LARGE)
    assert "Lower K" in refusal(6, replace(config, k=2 * k))


def test_the_refusal_names_a_batch_size_a_method_or_a_share_of_the_data(refusal):
    assert "Batch size to Auto" in refusal(8, mfcore.Config(method="keras", batch_size=2**24))
    assert "The Instant method would fit" in refusal(2, mfcore.Config(method="keras"))

    config = mfcore.Config(method="sgd")
    percent = int(re.search(r"at most (\d+)%", refusal(1, config))[1])

    check_memory(config, Size(*(count * percent // 100 for count in LARGE)))
    assert percent > 10


def test_fit_refuses_before_the_first_epoch(monkeypatch):
    monkeypatch.setattr(memory, "usable_bytes", lambda: 1_000)

    with pytest.raises(mfcore.UserError, match="more memory"):
        mfcore.fit(small_ratings(), mfcore.Config(method="sgd"), on_epoch=pytest.fail)


@pytest.mark.parametrize(
    ("groups", "file", "no_limit"),
    [
        ("0::/", "memory.max", "max"),
        ("0::/user.slice/app", "user.slice/memory.max", "max"),
        ("5:cpu:/x\n4:memory:/docker/1a", "memory/memory.limit_in_bytes", 2**63 - 4096),
        ("4:memory:/jobs/7\n0::/", "memory/jobs/7/memory.limit_in_bytes", 2**63 - 4096),
    ],
)
def test_a_cgroup_s_limit_counts_if_it_has_one(monkeypatch, tmp_path, groups, file, no_limit):
    monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
    monkeypatch.setattr(memory, "_OWN_CGROUPS", tmp_path / "own")
    unlimited = memory.usable_bytes.__wrapped__()
    (tmp_path / "own").write_text(groups)
    (limit := tmp_path / file).parent.mkdir(parents=True, exist_ok=True)

    limit.write_text(f"{no_limit}\n")
    assert memory.usable_bytes.__wrapped__() == unlimited
    limit.write_text("1000000\n")
    assert memory.usable_bytes.__wrapped__() == 850_000
