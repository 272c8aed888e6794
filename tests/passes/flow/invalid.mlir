// RUN: %opt %s --split-input-file --verify-diagnostics

func.func @missing_size(%t: tensor<?xf32>) {
  // expected-error @below {{must be followed by its 1 dynamic size(s) in braces, but has 0}}
  %r = flow.dispatch.region -> (tensor<?xf32>) {
    flow.return %t : tensor<?xf32>
  }
  return
}

// -----

func.func @missing_size_operand(%t: tensor<?xf32>) {
  // expected-error @below {{has 0 size operand(s) for 1 dynamic size(s) in its results}}
  %r = "flow.dispatch.region"() <{operandSegmentSizes = array<i32: 0, 0>}> ({
    flow.return %t : tensor<?xf32>
  }, {}) : () -> tensor<?xf32>
  return
}

// -----

func.func @wrong_type(%x: f32) {
  %r = flow.dispatch.region -> (f64) {
    // expected-error @below {{returns ('f32'), but the dispatch declares ('f64')}}
    flow.return %x : f32
  }
  return
}

// -----

func.func @body_argument() {
  // expected-error @below {{body takes no arguments}}
  flow.dispatch.region {
  ^bb0(%x: f32):
    flow.return
  }
  return
}

// -----

func.func @wrong_terminator() {
  // expected-error @below {{body must end with 'flow.return'}}
  flow.dispatch.region {
    "flow.other"() : () -> ()
  }
  return
}
