#include "passes/differentiate/tape/Stack.h"

#include "passes/support/Ops.h"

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
static Stack pendingStack(ImplicitLocOpBuilder &b, Type element) {
  Type storage =
      MemRefType::get({}, MemRefType::get({ShapedType::kDynamic}, element));
  Type height = MemRefType::get({}, b.getIndexType());
  auto cast = UnrealizedConversionCastOp::create(b, TypeRange{storage, height},
                                                 ValueRange());
  cast->setAttr(pendingStackMark, TypeAttr::get(element));
  return {cast.getResult(0), cast.getResult(1)};
}

static void doubleCapacity(ImplicitLocOpBuilder &b, Stack stack, Value elements,
                           Value capacity) {
  Value doubled = arith::AddIOp::create(b, capacity, capacity);
  Value larger = createScratch(b, Storage::Buffer, {doubled},
                               getElementTypeOrSelf(elements));
  createFor(b, capacity, {}, [&](Value at, ValueRange) {
    writeElement(b, readElement(b, elements, at), larger, at);
    return Values();
  });
  writeElement(b, larger, stack.storage, {});
  release(b, elements);
}

void push(ImplicitLocOpBuilder &b, Value value) {
  Stack stack = pendingStack(b, value.getType());
  Value height = readElement(b, stack.height, {});
  Value elements = readElement(b, stack.storage, {});
  Value capacity = memref::DimOp::create(b, elements, 0);
  Value isFull =
      arith::CmpIOp::create(b, arith::CmpIPredicate::eq, height, capacity);
  createIf(b, isFull, [&] { doubleCapacity(b, stack, elements, capacity); });

  record(b, value, readElement(b, stack.storage, {}), height);
  Value higher = arith::AddIOp::create(b, height, createIndex(b, 1));
  writeElement(b, higher, stack.height, {});
}

Value pop(ImplicitLocOpBuilder &b, Type type) {
  Stack stack = pendingStack(b, type);
  Value height = readElement(b, stack.height, {});
  Value top = arith::SubIOp::create(b, height, createIndex(b, 1));
  writeElement(b, top, stack.height, {});
  return readElement(b, readElement(b, stack.storage, {}), top);
}

static Stack allocateStack(func::FuncOp owner, Type element) {
  auto b = ImplicitLocOpBuilder::atBlockBegin(owner.getLoc(), &owner.front());
  Value capacity = createIndex(b, initialCapacity);
  Value elements = createScratch(b, Storage::Buffer, {capacity}, element);
  Stack stack{createScratch(b, Storage::Buffer, {}, elements.getType()),
              createScratch(b, Storage::Buffer, {}, b.getIndexType())};
  writeElement(b, elements, stack.storage, {});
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
