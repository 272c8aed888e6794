#include "passes/differentiate/tape/Stack.h"

#include "passes/differentiate/Junction.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/Dialect/MemRef/IR/MemRef.h"

using namespace mlir;

namespace pipeline_run::differentiate {

constexpr StringLiteral pendingStackMark = "differentiate.stack";
constexpr int64_t initialCapacity = 64;

namespace {
struct Stack {
  /// A cell that holds the buffer of elements.
  Value storage;
  /// A cell that holds their number.
  Value height;
};
} // namespace

/// Stands in for the stack of `element`s until `provideStacks` replaces it.
static Stack pendingStack(Emitter &b, Type element) {
  Type storage =
      MemRefType::get({}, MemRefType::get({ShapedType::kDynamic}, element));
  Type height = MemRefType::get({}, b.getIndexType());
  auto cast = UnrealizedConversionCastOp::create(b, TypeRange{storage, height},
                                                 ValueRange());
  cast->setAttr(pendingStackMark, TypeAttr::get(element));
  return {cast.getResult(0), cast.getResult(1)};
}

static void doubleCapacity(Emitter &b, Stack stack, Value elements,
                           Value capacity) {
  Value doubled = arith::AddIOp::create(b, capacity, capacity);
  Value larger =
      newArray(b, Storage::Buffer, {doubled}, getElementTypeOrSelf(elements));
  auto copy =
      scf::ForOp::create(b, indexConstant(b, 0), capacity, indexConstant(b, 1));
  auto body = Emitter::atBlockBegin(b.getLoc(), copy.getBody());
  Value at = copy.getInductionVar();
  memref::StoreOp::create(body, readElement(body, elements, at), larger, at);
  memref::StoreOp::create(b, larger, stack.storage, ValueRange());
  release(b, elements);
}

void push(Emitter &b, Value value) {
  Stack stack = pendingStack(b, value.getType());
  Value height = readElement(b, stack.height, {});
  Value elements = readElement(b, stack.storage, {});
  Value capacity = memref::DimOp::create(b, elements, 0);
  Value isFull =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, height, capacity);
  auto grow = scf::IfOp::create(b, isFull, /*withElseRegion=*/false);
  auto whenFull = Emitter::atBlockBegin(b.getLoc(), grow.thenBlock());
  doubleCapacity(whenFull, stack, elements, capacity);

  record(b, value, readElement(b, stack.storage, {}), height);
  Value higher = arith::AddIOp::create(b, height, indexConstant(b, 1));
  memref::StoreOp::create(b, higher, stack.height, ValueRange());
}

Value pop(Emitter &b, Type type) {
  Stack stack = pendingStack(b, type);
  Value height = readElement(b, stack.height, {});
  Value top = arith::SubIOp::create(b, height, indexConstant(b, 1));
  memref::StoreOp::create(b, top, stack.height, ValueRange());
  return readElement(b, readElement(b, stack.storage, {}), top);
}

static Stack allocateStack(func::FuncOp owner, Type element) {
  auto b = Emitter::atBlockBegin(owner.getLoc(), &owner.front());
  Value capacity = indexConstant(b, initialCapacity);
  Value elements = newArray(b, Storage::Buffer, {capacity}, element);
  Stack stack{newArray(b, Storage::Buffer, {}, elements.getType()),
              newArray(b, Storage::Buffer, {}, b.getIndexType())};
  memref::StoreOp::create(b, elements, stack.storage, ValueRange());
  clear(b, stack.height);

  b.setInsertionPoint(owner.front().getTerminator());
  release(b, readElement(b, stack.storage, {}));
  release(b, stack.storage);
  release(b, stack.height);
  return stack;
}

void provideStacks(func::FuncOp owner, ArrayRef<func::FuncOp> callees) {
  SmallVector<func::FuncOp> functions{owner};
  llvm::append_range(functions, callees);
  DenseSet<StringRef> names;
  for (func::FuncOp callee : callees)
    names.insert(callee.getName());

  llvm::MapVector<Type, SmallVector<Operation *>> pending;
  SmallVector<func::CallOp> calls;
  for (func::FuncOp function : functions)
    function.walk([&](Operation *op) {
      if (auto element = op->getAttrOfType<TypeAttr>(pendingStackMark))
        pending[element.getValue()].push_back(op);
      auto call = dyn_cast<func::CallOp>(op);
      if (call && names.contains(call.getCallee()))
        calls.push_back(call);
    });

  for (auto &[element, casts] : pending) {
    Stack stack = allocateStack(owner, element);
    DenseMap<Operation *, SmallVector<Value, 2>> cells;
    cells[owner] = {stack.storage, stack.height};
    for (func::FuncOp callee : callees)
      for (Value cell : {stack.storage, stack.height}) {
        (void)callee.insertArgument(callee.getNumArguments(), cell.getType(),
                                    {}, callee.getLoc());
        cells[callee].push_back(callee.getArguments().back());
      }
    for (func::CallOp call : calls)
      appendOperands(call, cells[call->getParentOfType<func::FuncOp>()]);
    for (Operation *cast : casts) {
      cast->replaceAllUsesWith(cells[cast->getParentOfType<func::FuncOp>()]);
      cast->erase();
    }
  }
}

} // namespace pipeline_run::differentiate
