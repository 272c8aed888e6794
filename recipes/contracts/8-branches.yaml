# The project's counterpart of convert-scf-to-cf.
lower-scf:
  function-local: true
  removes: [scf]
  keeps: [scf.forall on tensors]
  may-create: [cf.br, cf.cond_br]
  cases:
    - {has: [scf.for, scf.while, scf.parallel, scf.forall], creates: [cf.br], may-create: [cf.<loop>, arith]}
    - {has: [scf.index_switch], may-create: [cf.switch, arith]}
    - {has: [scf on tensors], may-create: [cf on tensors]}
