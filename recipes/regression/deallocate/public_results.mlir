// Public functions return an argument, a global, one buffer twice, a strided view and an unranked
// buffer. The caller overwrites each result, which must change nothing else.
!buf = memref<4xf32>
!odd = memref<2xf32, strided<[2], offset: 1>>

memref.global "private" @table : !buf = dense<[1.0, 2.0, 3.0, 4.0]>

func.func @several(%given: !buf) -> (!buf, !buf, !buf, !buf) {
  %table = memref.get_global @table : !buf
  %mine = bufferization.clone %given : !buf to !buf
  return %given, %table, %mine, %mine : !buf, !buf, !buf, !buf
}

func.func @odd(%given: !buf) -> !odd {
  %odd = memref.subview %given[1] [2] [2] : !buf to !odd
  return %odd : !odd
}

func.func @unranked(%given: memref<*xf32>) -> memref<*xf32> {
  return %given : memref<*xf32>
}

func.func @main() -> (f32, f32, f32, f32) {
  %f0 = arith.constant 0.0 : f32
  %table = memref.get_global @table : !buf
  %r:4 = call @several(%table) : (!buf) -> (!buf, !buf, !buf, !buf)
  %odd = call @odd(%table) : (!buf) -> !odd
  %any = memref.cast %table : !buf to memref<*xf32>
  %same = call @unranked(%any) : (memref<*xf32>) -> memref<*xf32>
  %ranked = memref.cast %same : memref<*xf32> to !buf
  %fourth = affine.load %odd[1] : !odd
  %third = affine.load %ranked[2] : !buf
  linalg.fill ins(%f0 : f32) outs(%r#0 : !buf)
  linalg.fill ins(%f0 : f32) outs(%r#1 : !buf)
  linalg.fill ins(%f0 : f32) outs(%r#2 : !buf)
  linalg.fill ins(%f0 : f32) outs(%odd : !odd)
  linalg.fill ins(%f0 : f32) outs(%ranked : !buf)
  %first = affine.load %r#3[0] : !buf
  %second = affine.load %table[1] : !buf
  return %first, %second, %third, %fourth : f32, f32, f32, f32
}
