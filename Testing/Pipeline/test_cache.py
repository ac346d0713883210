"""The tiers save reads, and never change an answer."""

import os
import shutil

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import sluice
from Data import flows
from outputs import RANKS, by_time, ends, read, trace

SEEDS = np.random.default_rng(0).uniform(0, 2 * np.pi, (100, 3))
SETTINGS = by_time(0.02, 6) | {"Periodic": [1, 1, 1], "Record": "End Points"}
FIELD_BYTES = 65**3 * 12


@pytest.fixture
def expected(abc):
    return ends(trace(read(abc, DiskCache="Off"), SEEDS, **SETTINGS))


@pytest.fixture
def run(abc, tmp_path, expected):
    """Trace with a new reader whose RAM holds a quarter of the field; give the report."""

    def run(mode="On", path=abc, **more):
        properties = {"Loading": "On Demand", "MemoryBudget": 1, "CacheDirectory": str(tmp_path)}
        tracer = trace(read(path, DiskCache=mode, **(properties | more)), SEEDS, **SETTINGS)
        assert_array_equal(ends(tracer), expected)
        return sluice.report(tracer)

    return run


def entries(folder):
    return sorted(folder.glob("sluice-*/*.entry"))


@pytest.mark.ranks
@pytest.mark.parametrize("mode", ["On", "Stage All"])
def test_a_node_fetches_each_byte_once_and_the_next_run_none(run, tmp_path, mode):
    first, second = run(mode), run(mode)
    assert first["source_bytes"] == FIELD_BYTES
    assert first["disk_stores"] == len(entries(tmp_path))
    assert first["peak_block_bytes"] <= 2**20
    assert (second["source_bytes"], second["accelerated_percent"]) == (0, 100)


def test_off_reads_again_and_writes_nothing(run, tmp_path):
    assert run("Off")["source_bytes"] > 2 * FIELD_BYTES
    assert entries(tmp_path) == []


def test_auto_keeps_a_compressed_source_but_not_a_plain_one_on_the_same_disk(run, tmp_path):
    assert run("Auto")["disk_stores"] == 0
    axis = np.linspace(0, 2 * np.pi, 65)
    path = flows.write_flow(
        tmp_path / "z.nc",
        flows.abc,
        axis,
        axis,
        axis,
        form="NETCDF4",
        zlib=True,
        chunksizes=(13, 33, 33),
    )
    assert run("Auto", path)["chunks_inflated"] == 3 * 5 * 2 * 2


def test_stage_all_copies_what_no_line_reaches(abc, tmp_path):
    for mode, whole in (("On", False), ("Stage All", True)):
        reader = read(
            abc,
            DiskCache=mode,
            Loading="On Demand",
            CacheDirectory=str(tmp_path / mode),
            BlockSize=8,
        )
        assert (
            sluice.report(trace(reader, [1, 1, 1], MaximumSteps=1))["source_bytes"] == FIELD_BYTES
        ) == whole


@pytest.mark.skipif(RANKS > 1, reason="stealing may take a rank to new blocks")
def test_blocks_stay_in_memory_between_traces(abc):
    reader = read(abc, Loading="On Demand", BlockSize=8)
    first, second = (sluice.report(trace(reader, SEEDS, **SETTINGS)) for _ in range(2))
    assert first["source_fetches"] > 0
    assert second["memory_hits"] > 0
    assert (
        second["source_fetches"]
        == second["prefetches" if "prefetches" in second else "disk_fetches"]
    )


@pytest.mark.ranks
def test_damaged_entries_are_fetched_again(run, tmp_path):
    run()
    flipped, cut, swapped, other = entries(tmp_path)[:4]
    flipped.write_bytes(bytes(byte ^ 1 for byte in flipped.read_bytes()))
    os.truncate(cut, 10)
    shutil.copy(other, swapped)
    assert 0 < run()["source_bytes"] < FIELD_BYTES
    assert run()["source_bytes"] == 0


def test_the_disk_tier_stays_within_its_size(run, tmp_path, messages):
    assert run(CacheSize=3)["source_bytes"] > FIELD_BYTES
    assert 0 < sum(path.stat().st_size for path in tmp_path.glob("sluice-*/*")) <= 3 * 2**20
    assert "ERROR" not in messages()  # Several ranks' drafts may fill it, which is a warning.


def test_a_disk_tier_with_no_room_or_no_folder_costs_only_time(run, abc, messages):
    run(CacheSize=1)
    assert "the disk tier cannot keep more" in messages()
    run(CacheDirectory=str(abc / "folder"))
    assert "Going on without the disk tier" in messages()


@pytest.mark.parametrize("loading", ["On Demand", "Full"])
def test_a_changed_source_is_never_served_from_either_tier(tmp_path, loading):
    axis, path = np.linspace(0, 9, 10), tmp_path / "f.nc"
    flows.write_flow(path, lambda x, y, z: (1, 0, 0), axis, axis, axis)
    before = path.stat()
    reader = read(path, DiskCache="On", Loading=loading, CacheDirectory=str(tmp_path))
    assert ends(trace(reader, [1, 1, 1], **by_time(1, 2)))[0, 0] == pytest.approx(3)
    # The same size and modification time, as `cp -p` would leave.
    flows.write_flow(path, lambda x, y, z: (2, 0, 0), axis, axis, axis)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert ends(trace(reader, [1, 1, 1], **by_time(1, 2)))[0, 0] == pytest.approx(5)
