#include "passes/analysis/Calls.h"
#include "passes/analysis/ControlFlow.h"
#include "passes/analysis/Effects.h"
#include "passes/analysis/Views.h"

#include "tests/support/Catch.h"

#include "mlir/IR/BuiltinOps.h"
#include "mlir/InitAllDialects.h"
#include "mlir/Parser/Parser.h"

using namespace mlir;
using namespace pipeline_run;

namespace {

/// A parsed module, in which a unit attribute gives an op a name.
struct Parsed {
  explicit Parsed(StringRef text) {
    registerAllDialects(context);
    context.allowUnregisteredDialects();
    module = parseSourceString<ModuleOp>(text, &context);
    REQUIRE(module);
  }

  Operation *op(StringRef name) {
    Operation *found = nullptr;
    module->walk([&](Operation *op) {
      if (op->hasAttr(name))
        found = op;
    });
    REQUIRE(found);
    return found;
  }
  Value result(StringRef name) { return op(name)->getResult(0); }
  FunctionOpInterface function(StringRef name) {
    return module->lookupSymbol<FunctionOpInterface>(name);
  }

  MLIRContext context{MLIRContext::Threading::DISABLED};
  OwningOpRef<ModuleOp> module;
  SymbolTableCollection symbols;
};

/// Compares without Catch printing the values.
bool areSame(ValueRange actual, ValueRange expected) {
  return llvm::equal(actual, expected);
}

constexpr StringLiteral calls = R"(
  memref.global @counter : memref<f32>
  memref.global constant @one : memref<f32> = dense<1.0>
  func.func @main(%a: memref<f32>) {
    func.call @ping() {ping} : () -> ()
    func.call @scratch() {scratch} : () -> ()
    func.call @count() {count} : () -> ()
    func.call @declared() {declared} : () -> ()
    "other.region"() ({
      "other.launch"() {function = @scratch} : () -> ()
    }) : () -> ()
    return
  }
  func.func @ping() {
    func.call @pong() : () -> ()
    return
  }
  func.func @pong() {
    func.call @ping() : () -> ()
    func.call @count() : () -> ()
    return
  }
  func.func @count() {
    %g = memref.get_global @counter : memref<f32>
    %x = memref.load %g[] : memref<f32>
    return
  }
  func.func @scratch() {
    %s = memref.alloc() : memref<f32>
    memref.dealloc %s : memref<f32>
    return
  }
  func.func @constant() {
    %g = memref.get_global @one : memref<f32>
    return
  }
  func.func private @declared()
)";

} // namespace

TEST_CASE("A view leads back to its buffer") {
  Parsed ir(R"(
    func.func @f(%a: memref<4x4xf32>, %b: memref<4x4xf32>, %c: i1) {
      %x, %y = memref.distinct_objects %a, %b
        : memref<4x4xf32>, memref<4x4xf32>
      %cast = memref.cast %y {cast} : memref<4x4xf32> to memref<?x4xf32>
      %t = memref.transpose %cast (i, j) -> (j, i) {transposed}
        : memref<?x4xf32> to memref<4x?xf32, strided<[1, 4]>>
      %s = arith.select %c, %a, %b {select} : memref<4x4xf32>
      return
    })");
  Value view = ir.result("transposed"), cast = ir.result("cast");
  CHECK(areSame(getUnderlyingBuffer(view), ir.function("f").getArgument(1)));
  CHECK(areSame(getUnderlyingBuffer(view, [&](Value v) { return v == cast; }),
                cast));
  CHECK_FALSE(getViewedOperand(ir.result("select")));
}

TEST_CASE("A loop keeps all its edges, whatever its bounds") {
  Parsed ir(R"(
    func.func @f(%init: f32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %r = scf.for %i = %c0 to %c1 step %c1 iter_args(%x = %init) -> f32 {
        scf.yield %x : f32
      } {once}
      %s = affine.for %i = 0 to 0 iter_args(%x = %init) -> f32 {
        affine.yield %x : f32
      } {never}
      return
    })");
  for (Operation *loop : {ir.op("once"), ir.op("never")}) {
    Block &body = loop->getRegion(0).front();
    OpOperand &init = loop->getOpOperands().back();
    OpOperand &next = body.back().getOpOperand(0);
    SmallVector<Value> inputs = {body.getArgument(1), loop->getResult(0)};
    CHECK(areSame(getForwardedInputs(init), inputs));
    CHECK(areSame(getForwardedInputs(next), inputs));
    for (Value input : inputs)
      CHECK(llvm::equal(getIncomingOperands(input), std::array{&init, &next}));
    CHECK(getIncomingOperands(body.getArgument(0)).empty());
  }
  CHECK(getForwardedInputs(ir.op("once")->getOpOperand(0)).empty());
}

TEST_CASE("Edges leave conditions and branches, but not unknown regions") {
  Parsed ir(R"(
    func.func @f(%c: i1, %a: f32, %b: f32) {
      %r = scf.while (%x = %a) : (f32) -> f32 {
        scf.condition(%c) {condition} %x : f32
      } do {
      ^bb0(%y: f32):
        scf.yield %y : f32
      } attributes {loop}
      %u = "other.region"(%a) ({
        "other.yield"(%b) {opaque} : (f32) -> ()
      }) : (f32) -> f32
      cf.cond_br %c, ^end(%a : f32), ^end(%b : f32) {branch}
    ^end(%z: f32):
      return {end}
    })");
  Operation *loop = ir.op("loop"), *branch = ir.op("branch");
  auto inputs = getForwardedInputs(ir.op("condition")->getOpOperand(1));
  CHECK(inputs.size() == 2);
  CHECK(llvm::is_contained(inputs, loop->getResult(0)));
  CHECK(llvm::is_contained(inputs, loop->getRegion(1).getArgument(0)));
  CHECK(getForwardedInputs(ir.op("condition")->getOpOperand(0)).empty());
  CHECK(getEdgesFrom(ir.op("opaque")).empty());
  CHECK(llvm::equal(
      getIncomingOperands(branch->getSuccessor(0)->getArgument(0)),
      std::array{&branch->getOpOperand(1), &branch->getOpOperand(2)}));
  CHECK(isReturn(ir.op("end")));
  CHECK_FALSE(isReturn(branch));
}

TEST_CASE("Callees come first, and any other mention takes an address") {
  Parsed ir(calls);
  CallAnalysis analysis(*ir.module);
  auto position = [&](StringRef name) {
    return llvm::find(analysis.getCalleesFirst(), ir.function(name));
  };
  CHECK(analysis.getCalleesFirst().size() == 6);
  CHECK(position("count") < position("pong"));
  CHECK(position("ping") < position("main"));
  CHECK((analysis.getCallee(ir.op("ping")) == ir.function("ping")));
  CHECK(analysis.getCallSites(ir.function("count")).size() == 2);
  CHECK(analysis.isRecursive(ir.function("ping")));
  CHECK_FALSE(analysis.isRecursive(ir.function("main")));
  CHECK(analysis.isAddressTaken(ir.function("scratch")));
  CHECK_FALSE(analysis.isAddressTaken(ir.function("count")));
}

TEST_CASE("Effects are found through calls and cycles") {
  Parsed ir(calls);
  EffectAnalysis analysis(ir.symbols);
  CHECK(analysis.usesMutableGlobals(ir.function("count")));
  CHECK(analysis.usesMutableGlobals(ir.function("ping")));
  CHECK_FALSE(analysis.usesMutableGlobals(ir.function("constant")));
  CHECK(analysis.isRecursive(ir.function("pong")));
  CHECK_FALSE(analysis.isRecursive(ir.function("main")));

  EffectSet ping = analysis.getEffectsOf(ir.op("ping"));
  CHECK((ping.reads && ping.onlyReads() && ping.isGlobal));
  CHECK(analysis.getEffectsWithin(ir.function("scratch")).frees);
  CHECK(analysis.getEffectsOf(ir.op("scratch")).onlyReads());
  CHECK(getNestedEffects(ir.op("scratch")).clobbers());
  CHECK(analysis.getEffectsOf(ir.op("declared")).clobbers());

  ir.function("count").front().clear();
  analysis.invalidate();
  CHECK_FALSE(analysis.usesMutableGlobals(ir.function("ping")));
}

TEST_CASE("A write is found through views, control flow, calls and memory") {
  Parsed ir(R"(
    !b = memref<f32>
    func.func private @external(!b {bufferization.access = "read"}, !b)
    func.func @same(%a: !b) -> !b {
      return %a : !b
    }
    func.func @f(%read: !b, %passed: !b, %yielded: !b, %returned: !b,
                 %stored: !b, %copied: !b, %box: memref<!b>, %c: i1) {
      %r:2 = scf.if %c -> (!b, !b) {
        scf.yield %read, %yielded : !b, !b
      } else {
        scf.yield %read, %yielded : !b, !b
      }
      func.call @external(%r#0, %passed) : (!b, !b) -> ()
      %view = memref.cast %r#1 : !b to memref<f32, strided<[], offset: ?>>
      memref.copy %copied, %view : !b to memref<f32, strided<[], offset: ?>>
      %again = func.call @same(%returned) {call} : (!b) -> !b
      memref.dealloc %again : !b
      memref.store %stored, %box[] : memref<!b>
      return
    })");
  EffectAnalysis analysis(ir.symbols);
  std::vector<bool> written;
  for (Value argument : ir.function("f").getArguments().drop_back())
    written.push_back(analysis.mayWriteThrough(argument));
  CHECK(written == std::vector{false, true, true, true, true, false, true});
  CHECK_FALSE(analysis.mayWrite(ir.op("call")->getOpOperand(0)));
}
