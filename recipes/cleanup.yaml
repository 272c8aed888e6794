name: cleanup
description: Canonicalize and CSE until the IR stops changing.

pipeline:
  # Upstream's two passes, without the rewrites that miscompile.
  - fixpoint:
      - safe-canonicalize
      - safe-cse
