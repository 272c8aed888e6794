# RUN: %python %s
"""Recipes past the limits are refused by name, before they take much memory."""

import os
import resource

from recipes import expands, finish, refused, same, start, write

start()
# The sanitizer holds on to freed memory, which would count here.
os.environ["ASAN_OPTIONS"] = os.environ.get("ASAN_OPTIONS", "") + ":quarantine_size_mb=1"


def chain(count, first, template):
    """Parameters p0, p1 and so on; in the template, @ is the number of the one before."""
    lines = [f"  p{i + 1}: " + template.replace("@", str(i)).replace("#", str(i + 1))
             for i in range(count)]
    return "\n".join([f"params:\n  p0: {first}", *lines, "pipeline: []"])


def stages(depth):
    return "pipeline: " + "[{stage: s, steps: " * depth + "[cse]" + "}]" * depth


for level in range(70):
    write(f"deep{level}.yaml", f"pipeline: [include: deep{level + 1}.yaml]")
for name, leaf in [("wide", "cse"), ("lower", "lower-to: llvm")]:
    write(f"{name}0.yaml", f"pipeline: [{leaf}]")
    for level in range(8):
        write(f"{name}{level + 1}.yaml", "pipeline:\n" + f"- include: {name}{level}.yaml\n" * 10)

expands(stages(64), "cse")
for recipe, limit in [
    ("pipeline: []\n" + "#" * (4 << 20), "4 MiB"),
    ("pipeline: [include: /dev/zero]", "4 MiB"),
    (stages(65), "64 levels"),
    ("pipeline: " + "[" * 50_000, "64 levels"),
    ("pipeline: " + "[" * 4_000_000, "64 levels"),
    ("pipeline:\n" + "- " * 1_000_000, "64 levels"),
    ("pipeline: " + "any(" * 50_000, "64 levels"),
    ("pipeline: [include: deep0.yaml]", "64 levels"),
    ("pipeline: [" + "cse," * 1_000_000 + "]", "100,000"),
    ("pipeline:\n" + "- cse\n" * 600_000, "100,000"),
    ("pipeline: " + "cse," * 1_000_000, "100,000"),
    ("pipeline:\n" + ("- " + "cse," * 50_000 + "\n") * 20, "100,000"),
    ("pipeline: [include: wide8.yaml]", "100,000"),
    ("pipeline: [include: lower8.yaml]", "100,000"),
    (chain(30, "&a0 x", "&a# [*a@, *a@, *a@]"), "100,000"),
    (chain(30, "x", "[$p@, $p@, $p@]"), "100,000"),
    (chain(30, "x", "$p@$p@$p@"), "limit of"),
    (chain(200, "[" + "x," * 40_000 + "]", "$p@"), "100,000"),
    (chain(2000, "x", "[$p@]"), "limit of"),
]:
    refused(recipe, limit)
    megabytes = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10
    same(megabytes < 400, True, f"{megabytes} MiB by {recipe[:80]}")

finish()
