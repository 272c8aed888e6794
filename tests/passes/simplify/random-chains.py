# RUN: %python %s
"""Chains of ops that move elements give NumPy's results, however they are simplified.

For a longer run, give the first seed and the number of chains.
"""

import sys

import numpy as np

import driver
from chain_programs import INPUT, make_chain, write_module

GROUP = 40
ROUTES = [("cleanup", ["--interpret"]), ("llvm", ["-O0"]), ("cpu", ["-O0"])]


def count_faults(chains, recipe, flags):
    try:
        results = driver.execute(write_module(chains), recipe, args=[INPUT], flags=flags).results
    except driver.Failure as failure:
        if len(chains) > 1:
            halves = chains[:len(chains) // 2], chains[len(chains) // 2:]
            return max(1, sum(count_faults(half, recipe, flags) for half in halves))
        print(f"seed {chains[0].seed}, {recipe}: {failure.stderr.splitlines()[0]}")
        return 1
    wrong = [chain.seed for chain, result in zip(chains, results, strict=True)
             if not np.array_equal(result, chain.result.array)]
    for seed in wrong:
        print(f"seed {seed}, {recipe}: wrong result")
    return len(wrong)


first, count = map(int, sys.argv[1:] or [0, 160])
faults = 0
for start in range(first, first + count, GROUP):
    chains = [make_chain(seed) for seed in range(start, start + GROUP)]
    faults += sum(count_faults(chains, recipe, flags) for recipe, flags in ROUTES)
sys.exit(faults > 0)
