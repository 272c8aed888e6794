// DEFINE: %{effects} =
// DEFINE: %{check} = not %opt %s --allow-unregistered-dialect \
// DEFINE:   --pass-pipeline='builtin.module(deallocate{effects=%{effects}})' 2>&1 | FileCheck %s

// REDEFINE: %{effects} = dev.op=aloc
// RUN: %{check} --check-prefix=WORD
// WORD: in the effects of 'dev.op': unknown effect 'aloc'; the effects are read, write, alloc,

// REDEFINE: %{effects} = op=read
// RUN: %{check} --check-prefix=NAME
// NAME: expected an op's full name

// REDEFINE: %{effects} = dev.op=
// RUN: %{check} --check-prefix=EMPTY
// EMPTY: no effect is given; write 'none'

// REDEFINE: %{effects} = dev.op=read,dev.op=write
// RUN: %{check} --check-prefix=TWICE
// TWICE: the op is declared twice

// REDEFINE: %{effects} = dev.op=none+read
// RUN: %{check} --check-prefix=NONE
// NONE: 'none' cannot be combined

// REDEFINE: %{effects} = dev.op=loops+runs-once
// RUN: %{check} --check-prefix=REGIONS
// REGIONS: 'runs-once' and 'loops' exclude each other

// REDEFINE: %{effects} = dev.op=manual:0
// RUN: %{check} --check-prefix=WHOLE
// WHOLE: 'manual' describes the whole op and takes no position

// REDEFINE: %{effects} = dev.op=free:x
// RUN: %{check} --check-prefix=NUMBER
// NUMBER: expected an operand or result number after 'free:'

// REDEFINE: %{effects} = dev.op=free:0+alloc:0
// RUN: %{check} --check-prefix=POSITION
// POSITION: 'dev.op' is declared with 'free:0', but has no buffer as operand 0
// POSITION: 'dev.op' is declared with 'alloc:0', but has no buffer as result 0

func.func @f(%n: index, %buffer: memref<8xf32>) {
  "dev.op"(%n, %buffer) : (index, memref<8xf32>) -> ()
  return
}
