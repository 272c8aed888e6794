# RUN: %python %s
"""Every relative link in the manual leads to a file, and to a heading if it names one."""

import re
import sys

import manual


def anchors(page):
    headings = re.findall(r"(?m)^#+ (.*)", manual.prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


failures, linked = [], set()
for page in manual.PAGES:
    for link in re.findall(r"\]\((?!\w+:)([^)\s]+)\)", manual.prose(page)):
        path, _, anchor = link.partition("#")
        target = (page.parent / path).resolve() if path else page
        linked.add(target)
        if not target.exists() or (anchor and anchor not in anchors(target)):
            failures.append(f"{page}: the link to {link} leads nowhere")
failures += [f"{page}: no page links here" for page in manual.PAGES[1:] if page not in linked]
sys.exit("\n".join(failures) or None)
