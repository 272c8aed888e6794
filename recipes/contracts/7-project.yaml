# The project's own passes. `deallocate` and the helpers of `lower-to` stand with
# upstream's passes of their kind.

prepare-exports: {kind: cleanup, needs: [func.func]}
inline-flow-dispatches:
  removes: [flow.dispatch.region, flow.return]
  needs: [flow.dispatch.region]
