#include "core/jit/Call.h"

#include "core/jit/Heap.h"
#include "core/jit/Runtime.h"
#include "core/support/Clock.h"

#include "llvm/ADT/SmallPtrSet.h"

using namespace mlir;

namespace pipeline_run {
namespace {

double measureMs(function_ref<void()> work) {
  double start = nowMs();
  work();
  return nowMs() - start;
}

/// The child's side of a call.
class Caller {
public:
  Caller(FunctionType signature, ArrayRef<Array> arguments,
         const CallOptions &options, const Channel &channel)
      : signature(signature), arguments(arguments), channel(channel),
        frame(signature, arguments),
        heap([this](const Twine &misuse) { fail(misuse); },
             options.jit.sharesBlocks()),
        plainFree(reinterpret_cast<void (*)(void *)>(
            findPlainAllocator("free", options.jit.sharesBlocks()))) {}

  CallResult callChecked(const JitFunction &code) {
    useCheckedHeap(&heap);
    for (unsigned i : llvm::seq(signature.getNumInputs()))
      if (void *buffer = frame.getArgumentBuffer(i))
        heap.addArgument(buffer, i);
    Frame::Function function = code.start();
    CallResult call;
    call.timesMs = {measureMs([&] { frame.call(function); })};

    for (unsigned i : llvm::seq(signature.getNumResults())) {
      for (auto [part, buffer] : llvm::enumerate(frame.getResultBuffers(i)))
        if (heap.addResult(buffer, i))
          ownedResults.emplace_back(i, part);
      llvm::Expected<Array> result = frame.readResult(i);
      if (!result)
        fail(toString(result.takeError()));
      call.results.push_back(std::move(*result));
    }

    call.heap = heap.finish();
    for (unsigned i : llvm::seq(signature.getNumInputs()))
      call.arguments.push_back(frame.readArgument(i));
    call.findWrittenArguments(arguments);
    writtenPositions = call.writtenPositions;
    return call;
  }

  /// Each call starts from the given arguments, and only the call is timed.
  std::vector<double> callPlain(const JitFunction &code, unsigned count) {
    Frame::Function function = code.start();
    std::vector<double> times;
    while (times.size() < count) {
      for (unsigned position : writtenPositions)
        frame.restoreArgument(position);
      times.push_back(measureMs([&] { frame.call(function); }));
      freeResults();
    }
    llvm::sort(times);
    return times;
  }

private:
  [[noreturn]] void fail(const Twine &misuse) {
    // Threads may fail together; the first one speaks.
    std::scoped_lock lock(failing);
    sendCall(
        {CallResult::Status::MisusedHeap, "misused the heap: " + misuse.str()},
        channel);
    channel.finish();
  }

  void freeResults() {
    llvm::SmallPtrSet<void *, 8> buffers;
    for (auto [position, part] : ownedResults)
      buffers.insert(frame.getResultBuffers(position)[part]);
    // A function with state may return its own buffer once and these later.
    for (unsigned i : llvm::seq(signature.getNumInputs()))
      buffers.erase(frame.getArgumentBuffer(i));
    for (void *buffer : buffers)
      plainFree(buffer);
  }

  FunctionType signature;
  ArrayRef<Array> arguments;
  const Channel &channel;
  Frame frame;
  CheckedHeap heap;
  void (*plainFree)(void *);
  std::mutex failing;
  SmallVector<unsigned> writtenPositions;
  /// Each a result, and an index into its buffers.
  SmallVector<std::pair<unsigned, unsigned>> ownedResults;
};

} // namespace

FailureOr<CallResult> callFunction(const LoweredFunction &function,
                                   ArrayRef<Array> arguments,
                                   const CallOptions &options) {
  SmallVector<JitFunction, 2> builds;
  double compileMs = 0;
  auto build = [&](JitFunction::Heap heap) {
    size_t before = builds.size();
    compileMs = measureMs([&] {
      if (auto code = JitFunction::compile(function, options.jit, heap);
          succeeded(code))
        builds.push_back(std::move(*code));
    });
    return success(builds.size() > before);
  };
  if (failed(build(JitFunction::Heap::Checked)) ||
      (options.repeat && failed(build(JitFunction::Heap::Plain))))
    return failure();

  ChildResult child = runInChild(options.child, [&](const Channel &channel) {
    Caller caller(function.signature, arguments, options, channel);
    CallResult call = caller.callChecked(builds.front());
    if (options.repeat)
      call.timesMs = caller.callPlain(builds.back(), options.repeat);
    sendCall(call, channel);
    // Threads of the program may still hold blocks of the caller's heap.
    channel.finish();
  });
  CallResult call = receiveCall(std::move(child), arguments);
  call.compileMs = compileMs;
  return call;
}

} // namespace pipeline_run
