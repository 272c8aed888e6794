# RUN: %python %s
"""Runs random programs on a checked heap, and compares them with an interpreter."""

import re

import driver
from Inputs import random_programs


def deallocate(strategy: str) -> list[object]:
    return [{"deallocate": {"strategy": strategy}}]


def check(strategy: str, seeds: list[int], without: frozenset[str]) -> None:
    batch = random_programs.batch(seeds, without)
    assert len(batch.runs) > 2 * len(seeds), "too few programs are free of faults"
    freed = driver.transform(batch.text, deallocate(strategy))
    again = "liveness" if strategy == "ownership" else strategy
    assert driver.transform(freed, deallocate(again)) == freed, f"{strategy} is not idempotent"

    run = driver.execute(freed, [{"lower-to": "llvm"}], flags=["-O", "0"])
    for which, found, expected in zip(batch.runs, run.results[0].tolist(), batch.checksums):
        assert found % 2**64 == expected, f"{strategy}: wrong value for (program, seed) {which}"
    if "escape" in without:
        assert run.leaked_bytes == batch.manual_bytes, (run.leaked_bytes, batch.manual_bytes)
    else:
        assert run.leaked_bytes > batch.manual_bytes, "nothing escaped"


def accepted_by_ownership(seeds: range, without: frozenset[str]) -> list[int]:
    text = random_programs.PRELUDE
    owners = [-1] * text.count("\n")
    for seed in seeds:
        text += random_programs.Program(f"program{seed}", seed, without).text + "\n"
        owners += [seed] * (text.count("\n") - len(owners))
    try:
        driver.transform(text, deallocate("ownership"))
    except driver.Failure as failure:
        lines = re.findall(r":(\d+):\d+: error: the 'ownership' strategy", failure.stderr)
        return sorted(set(seeds) - {owners[int(line) - 1] for line in lines})
    raise AssertionError("no program has a pattern that upstream breaks")


NO_ESCAPES = frozenset({"escape"})
check("liveness", list(range(120)), NO_ESCAPES)
check("arena", list(range(120, 200)), NO_ESCAPES)
check("liveness", list(range(200, 240)), frozenset())

UPSTREAM_SUBSET = frozenset({"escape", "free", "back_edges"})
check("ownership", accepted_by_ownership(range(240, 400), UPSTREAM_SUBSET), UPSTREAM_SUBSET)
