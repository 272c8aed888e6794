module {
  func.func @run(%arg0: i1, %arg1: index) -> f32 {
    %alloca = memref.alloca() : memref<8xf32>
    cf.cond_br %arg0, ^bb1, ^bb2(%alloca : memref<8xf32>)
  ^bb1:  // pred: ^bb0
    %alloc = memref.alloc() : memref<8xf32>
    memref.dealloc %alloc : memref<8xf32>
    cf.br ^bb2(%alloc : memref<8xf32>)
  ^bb2(%0: memref<8xf32>):  // 2 preds: ^bb0, ^bb1
    %1 = memref.load %0[%arg1] : memref<8xf32>
    return %1 : f32
  }
}
