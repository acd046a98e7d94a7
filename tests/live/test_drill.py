"""The short drill. `./run bench drill` is the full one."""

from dataclasses import replace

from benchmarks.support.drill import faults
from benchmarks.support.drill.run import Plan, faults_found, film, side_by_side
from tests.live import servers


def test_under_each_fault_every_upload_ends_with_the_calm_result(
    settings, tmp_path, weights_downloads, quickest_weights
):
    for name in ("unshare", "initdb", "redis-server"):
        servers.program(name)
    card = film(tmp_path / "card", clip_count=4, seed=11, clip_seconds=1.08)
    settings.WEIGHTS_DOWNLOAD_DIR = weights_downloads
    plans = {
        "calm": Plan(is_full_stack=False),
        "full": Plan(is_full_stack=True, faults=faults.FULL_STACK),
        "embedded": Plan(is_full_stack=False, faults=faults.EMBEDDED),
    }
    calm, *drilled = side_by_side(tmp_path, card, plans, 1, quickest_weights)
    assert all(result["embeddings"] for (result,) in calm.results.values())
    for run in drilled:
        assert faults_found(card, calm, run) == []
        assert run.figures["requests_repeated"] + run.figures["jobs_brought_back"]

    # The comparison itself must be able to fail.
    first, second, third, _ = card.clips
    spoilt = calm.results | {
        first: [],
        second: calm.results[second] * 2,
        third: [calm.results[third][0] | {"embeddings": []}],
    }
    assert len(faults_found(card, calm, replace(calm, results=spoilt))) == 3
    unfinished = replace(calm, results=calm.results | {third: spoilt[third]})
    assert len(faults_found(card, unfinished, unfinished)) == 1
