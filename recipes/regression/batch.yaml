name: batch
description: Batched functions return each lane's own result, and free all that they allocate.

params:
  function: f
  sizes: [3]
  shared: {default: null}

pipeline:
  - include: batched
    with: {function: $function, sizes: $sizes, shared: $shared}

tests:
  - name: shared weights
    with: {shared: [1]}
    ir: |
      func.func @f(%x: tensor<2xf64>, %w: tensor<2x2xf64>) -> tensor<2xf64> {
        %zero = arith.constant dense<0.0> : tensor<2xf64>
        %y = linalg.matvec ins(%w, %x : tensor<2x2xf64>, tensor<2xf64>)
                           outs(%zero : tensor<2xf64>) -> tensor<2xf64>
        return %y : tensor<2xf64>
      }
    expect:
      run:
        entry: batched_f
        args: [[[1, 0], [0, 1], [1, 1]], [[1, 2], [3, 4]]]
        results: [[[1, 3], [2, 4], [3, 7]]]
        leaked-bytes: 0

  - name: recursion to a depth that differs by lane
    with: {function: gcd, sizes: [2, dynamic]}
    ir: |
      func.func @gcd(%a: i64, %b: i64) -> i64 {
        %zero = arith.constant 0 : i64
        %done = arith.cmpi eq, %b, %zero : i64
        %result = scf.if %done -> i64 {
          scf.yield %a : i64
        } else {
          %rest = arith.remsi %a, %b : i64
          %inner = func.call @gcd(%b, %rest) : (i64, i64) -> i64
          scf.yield %inner : i64
        }
        return %result : i64
      }
    expect:
      run:
        entry: batched_gcd
        args: [[[12, 7], [89, 100]], [[18, 0], [55, 75]]]
        results: [[[6, 7], [1, 25]]]
        leaked-bytes: 0

  - name: a shape that differs by lane is refused
    ir: |
      func.func @f(%n: index) -> tensor<?xindex> {
        %t = tensor.splat %n[%n] : tensor<?xindex>
        return %t : tensor<?xindex>
      }
    expect:
      error: the shape of result 0 would differ by lane
