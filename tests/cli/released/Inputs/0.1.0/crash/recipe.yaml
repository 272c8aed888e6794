description: "Reproduces a crash of step 2 (optimize-allocation-liveness) at recipe.yaml:3"
pipeline:
  - optimize-allocation-liveness
