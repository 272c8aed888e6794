params:
  way: {default: square, choices: [wrong, slow, square, hungry, aborts, hangs, absent]}
  lanes: 4
  crash: false
  idle: false
  note: ""

target: llvm

pipeline:
  - {pass: optimize-allocation-liveness, when: $crash}
  - batch: {function: $way, name: main, sizes: [$lanes]}
  - symbol-dce
  - {pass: symbol-dce, when: $idle}
  - lower-to: llvm
