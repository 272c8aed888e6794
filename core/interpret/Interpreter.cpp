#include "core/interpret/Interpreter.h"

#include "core/interpret/Rules.h"
#include "core/support/Clock.h"

#include "mlir/Dialect/Utils/IndexingUtils.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Support/thread.h"

using namespace mlir;

namespace pipeline_run {
namespace interpret {
namespace {

/// Enough for the deepest nest of regions that the machine allows.
constexpr unsigned stackBytes = 1U << 30;

/// An array's bytes are laid out as a row-major buffer's are.
Datum passArgument(const Evaluation &e, Type type, const Array &array) {
  View value =
      e.create(Element::of(array.elementType).value_or(Element()), array.shape);
  value.buffer->bytes = array.bytes;
  llvm::fill(value.buffer->taints, 0);
  if (isa<TensorType>(type))
    return value;
  if (!isa<BaseMemRefType>(type))
    return e.loadAt(value, 0);
  View memref = e.allocate(Buffer::Kind::Argument, type, array.shape);
  e.copy(value, memref);
  return memref;
}

/// `role` says what the datum is to the caller, such as "result 0".
Array readBack(const Evaluation &e, const Datum &datum, Type type,
               const std::string &role) {
  Type elementType = getElementTypeOrSelf(type);
  Element element = Element::of(elementType).value_or(Element());
  View value =
      isa<ShapedType>(type) ? e.view(datum) : e.splat(datum, element, {});
  e.machine.checkAlive(*value.buffer, e.getOp(), role + " was freed");
  value = e.clone(value);

  const std::vector<Taint> &taints = value.buffer->taints;
  auto tainted = llvm::find_if(taints, std::identity());
  if (tainted != taints.end()) {
    auto indices =
        delinearize((tainted - taints.begin()) / element.size, value.strides);
    e.machine.stopOnTaint(
        *tainted, e.getOp(),
        indices.empty() ? role : role + " at " + formatIndices(indices));
  }
  Array array(elementType, value.sizes);
  array.bytes = std::move(value.buffer->bytes);
  return array;
}

CallResult call(FunctionOpInterface function, ArrayRef<Array> arguments,
                Machine &machine) {
  Frame frame;
  Instruction caller{function};
  Evaluation e(machine, frame, caller);
  Data given;
  for (auto [type, array] : llvm::zip(function.getArgumentTypes(), arguments))
    given.push_back(passArgument(e, type, array));

  Data data = given;
  double start = nowMs();
  caller.op = machine.call(function, nullptr, data);
  CallResult result;
  result.timesMs = {nowMs() - start};

  result.heap = machine.heap;
  llvm::SmallPtrSet<Buffer *, 4> returned;
  for (auto [i, type, datum] :
       llvm::enumerate(function.getResultTypes(), data)) {
    result.results.push_back(
        readBack(e, datum, type, "result " + std::to_string(i)));
    if (datum.view && returned.insert(datum.view->buffer.get()).second)
      result.heap.leakedBytes -= datum.view->buffer->countedBytes;
  }
  for (auto [i, type, datum] :
       llvm::enumerate(function.getArgumentTypes(), given))
    result.arguments.push_back(
        isa<BaseMemRefType>(type)
            ? readBack(e, datum, type, "argument " + std::to_string(i))
            : arguments[i]);
  result.findWrittenArguments(arguments);
  return result;
}

} // namespace
} // namespace interpret

CallResult interpretFunction(FunctionOpInterface function,
                             ArrayRef<Array> arguments,
                             const InterpreterOptions &options) {
  ChildResult child = runInChild(options.child, [&](const Channel &channel) {
    llvm::thread(std::optional(interpret::stackBytes), [&] {
      interpret::Rules rules;
      interpret::Machine machine(rules, channel, options.maxWork);
      CallResult result = interpret::call(function, arguments, machine);
      result.work = options.maxWork - machine.getWorkLeft();
      sendCall(result, channel);
      channel.finish();
    }).join();
  });
  return receiveCall(std::move(child), arguments);
}

} // namespace pipeline_run
