name: cleanup
description: Canonicalize and CSE until the IR stops changing.

pipeline:
  - fixpoint:
      - canonicalize
      - cse
