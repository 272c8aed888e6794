#include "core/jit/Timing.h"

#include "core/jit/Runtime.h"
#include "core/support/Clock.h"

#include "llvm/ADT/SmallPtrSet.h"

namespace pipeline_run {
namespace {

/// Calls go on for this long, within the bounds on their number.
constexpr double briefMs = 5;
constexpr size_t fewestCalls = 3, mostCalls = 2000;
/// Beside a first call this long, a cold start costs nothing.
constexpr double warmEnoughMs = 200;

/// Frees each buffer among the results that is no argument and no global.
void freeOwnedResults(const Frame &frame, mlir::FunctionType signature,
                      void (*release)(void *)) {
  constexpr uintptr_t allocationOfGlobal = 0xdeadbeef;
  llvm::SmallPtrSet<void *, 8> buffers;
  for (unsigned i : llvm::seq(signature.getNumResults()))
    buffers.insert_range(frame.getResultBuffers(i));
  for (unsigned i : llvm::seq(signature.getNumInputs()))
    buffers.erase(frame.getArgumentBuffer(i));
  buffers.erase(reinterpret_cast<void *>(allocationOfGlobal));
  for (void *buffer : buffers)
    release(buffer);
}

double findMedianTime(const TimedCall &call, const JitOptions &options) {
  auto *release = reinterpret_cast<void (*)(void *)>(
      findPlainAllocator("free", options.sharesBlocks()));
  Frame frame(call.signature, call.arguments);
  Frame::Function function = call.code.start();
  auto timeOnce = [&] {
    for (unsigned position : call.writtenPositions)
      frame.restoreArgument(position);
    double start = nowMs();
    frame.call(function);
    double ms = nowMs() - start;
    freeOwnedResults(frame, call.signature, release);
    return ms;
  };

  if (double first = timeOnce(); first > warmEnoughMs)
    return first;
  std::vector<double> times;
  double end = nowMs() + briefMs;
  while (times.size() < fewestCalls ||
         (times.size() < mostCalls && nowMs() < end))
    times.push_back(timeOnce());
  llvm::sort(times);
  return times[times.size() / 2];
}

} // namespace

llvm::Expected<double> timeBriefly(const TimedCall &call,
                                   const CallOptions &options) {
  ChildResult child = runInChild(options.child, [&](const Channel &channel) {
    channel.send(std::to_string(findMedianTime(call, options.jit)));
    // Threads of the program may still be running.
    channel.finish();
  });
  if (!child.accident.empty())
    return llvm::createStringError(child.accident);
  return std::strtod(child.messages.front().c_str(), nullptr);
}

} // namespace pipeline_run
