# REQUIRES: chromium
# RUN: rm -rf %t && mkdir %t && cd %t && %python %s
"""The page of a tuning, as a browser sees it."""

from pathlib import Path

from browser import probe
from tuning import HERE, run

run("--vary=way=[square, slow, hungry, aborts]", "--vary=note=['<img src=x>']",
    "--max-peak-bytes=1 KiB", "--report=tuning.html")
page = probe(HERE / "probe.html", Path("tuning.html").resolve().as_uri())
assert not page["overflows"] and page["shownAtFirst"] == 0
assert not {"script", "img", "b"} & set(page["tags"]), page["tags"]

dots = {dot["title"].split()[1]: dot for dot in page["dots"]}
assert dots.keys() == {"way=square", "way=slow", "way=hungry"}
square, slow, hungry = (dots[f"way={way}"] for way in ("square", "slow", "hungry"))
assert all(0 < dot[axis] < 1 for dot in dots.values() for axis in "xy"), dots
assert square["x"] <= slow["x"] < page["limit"][0] < hungry["x"] and slow["y"] < square["y"]
assert square["classes"] == ["ok", "trade-off", "best"] and hungry["classes"] == ["over-limit"]

[diff] = slow["opens"]
assert "way=slow" in diff["title"] and any("sqrt" in line for line in diff["added"])
assert not any("sqrt" in line for line in diff["removed"])
assert [row["cells"][0] for row in page["rows"]] == ["square", "slow", "hungry", "aborts"]
assert page["rows"][1]["opens"] == [diff]
assert "<b>gives up</b>" in page["rows"][3]["opens"][0]["text"]
