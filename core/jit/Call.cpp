#include "core/jit/Call.h"

#include "core/jit/Runtime.h"
#include "core/support/Clock.h"

#include "mlir/IR/TypeUtilities.h"
#include "llvm/ADT/SmallPtrSet.h"

using namespace mlir;

namespace pipeline_run {
namespace {

double measureMs(function_ref<void()> work) {
  double start = nowMs();
  work();
  return nowMs() - start;
}

template <typename T>
void sendAll(const Channel &channel, ArrayRef<T> items) {
  channel.send(
      {reinterpret_cast<const char *>(items.data()), items.size() * sizeof(T)});
}

/// Reads back, in order, what `sendAll` sent.
class Inbox {
public:
  explicit Inbox(ArrayRef<std::string> messages) : messages(messages) {}

  template <typename T>
  std::vector<T> take() {
    const std::string &message = messages.consume_front();
    std::vector<T> items(message.size() / sizeof(T));
    llvm::copy(message, reinterpret_cast<char *>(items.data()));
    return items;
  }

private:
  ArrayRef<std::string> messages;
};

/// The child's side. It sends either one message that describes a misuse, or
/// all that `receive` reads.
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

  /// Returns the time that the call took.
  double callChecked(const JitFunction &code) {
    useCheckedHeap(&heap);
    for (unsigned i : llvm::seq(signature.getNumInputs()))
      if (void *buffer = frame.getArgumentBuffer(i))
        heap.addArgument(buffer, i);
    Frame::Function function = code.start();
    double time = measureMs([&] { frame.call(function); });

    std::vector<Array> results;
    for (unsigned i : llvm::seq(signature.getNumResults())) {
      for (auto [part, buffer] : llvm::enumerate(frame.getResultBuffers(i)))
        if (heap.addResult(buffer, i))
          ownedResults.emplace_back(i, part);
      llvm::Expected<Array> result = frame.readResult(i);
      if (!result)
        fail(toString(result.takeError()));
      results.push_back(std::move(*result));
    }

    sendAll<HeapUse>(channel, heap.finish());
    for (const Array &result : results) {
      sendAll<int64_t>(channel, result.shape);
      sendAll<char>(channel, result.bytes);
    }
    for (auto [i, given] : llvm::enumerate(arguments)) {
      Array now = frame.readArgument(i);
      bool wasWritten = now.bytes != given.bytes;
      if (wasWritten)
        writtenPositions.push_back(i);
      sendAll<char>(channel,
                    wasWritten ? ArrayRef(now.bytes) : ArrayRef<char>());
    }
    return time;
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
    return times;
  }

private:
  [[noreturn]] void fail(const Twine &misuse) {
    // Threads may fail together; the first one speaks.
    std::scoped_lock lock(failing);
    channel.send(misuse.str());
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

CallResult receive(const ChildResult &child, FunctionType signature,
                   ArrayRef<Array> arguments) {
  if (!child.accident.empty())
    return {CallResult::Status::Crashed, child.accident};
  if (child.messages.size() == 1)
    return {CallResult::Status::MisusedHeap,
            "misused the heap: " + child.messages.front()};

  Inbox inbox(child.messages);
  CallResult call;
  call.heap = inbox.take<HeapUse>().front();
  for (Type type : signature.getResults()) {
    Array result(getElementTypeOrSelf(type), inbox.take<int64_t>());
    result.bytes = inbox.take<char>();
    call.results.push_back(std::move(result));
  }
  call.arguments = arguments;
  for (auto [position, argument] : llvm::enumerate(call.arguments)) {
    if (std::vector<char> bytes = inbox.take<char>(); !bytes.empty()) {
      argument.bytes = std::move(bytes);
      call.writtenPositions.push_back(position);
    }
  }
  call.timesMs = inbox.take<double>();
  llvm::sort(call.timesMs);
  return call;
}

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
    std::vector<double> times{caller.callChecked(builds.front())};
    if (options.repeat)
      times = caller.callPlain(builds.back(), options.repeat);
    sendAll<double>(channel, times);
    // Threads of the program may still hold blocks of the caller's heap.
    channel.finish();
  });
  CallResult call = receive(child, function.signature, arguments);
  call.compileMs = compileMs;
  return call;
}

} // namespace pipeline_run
