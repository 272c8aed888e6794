#include "core/interpret/Machine.h"

#include "core/interpret/Evaluation.h"

#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace pipeline_run::interpret {

using Status = CallResult::Status;

/// Regions that may be open at once. Interpreter.cpp gives the stack for them.
static constexpr unsigned maxDepth = 250'000;
/// A buffer takes three times its size here, with its taints.
static constexpr uint64_t maxBufferBytes = uint64_t{1} << 30;

void Machine::stop(Status status, Operation *op, const Twine &problem,
                   std::vector<CallResult::Note> notes) {
  constexpr size_t maxCallsShown = 16;
  for (Operation *caller : llvm::reverse(ArrayRef(callers).take_back(
           std::min(callers.size(), maxCallsShown))))
    if (caller)
      notes.push_back({caller->getLoc(), "called from here"});
  CallResult result{status, problem.str(), op->getLoc(), std::move(notes)};
  sendCall(result, channel);
  channel.finish();
}

Taint Machine::taint(Operation *op, Undefined kind) {
  Taint &taint = taints[op];
  if (taint)
    return taint;
  // When the numbers run out, the last one stands for any op.
  if (origins.size() < std::numeric_limits<Taint>::max())
    origins.emplace_back(op, kind);
  else
    origins.back().first = nullptr;
  return taint = origins.size();
}

void Machine::stopOnTaint(Taint taint, Operation *op, const Twine &what) {
  auto [origin, kind] = origins[taint - 1];
  std::vector<CallResult::Note> notes;
  if (origin)
    notes.push_back({origin->getLoc(), llvm::formatv("it comes from this '{0}'",
                                                     origin->getName())});
  stop(Status::Undefined, op,
       (kind == Undefined::Poison ? "poison" : "uninitialized data") +
           (" reaches " + what),
       std::move(notes));
}

Operation *Machine::call(Operation *function, Operation *caller, Data &data) {
  std::unique_ptr<Code> &known = functions[function];
  if (!known)
    known = std::make_unique<Code>(function->getRegion(0), rules);
  const Code &code = *known;
  Frame frame{std::vector<Datum>(code.numSlots)};
  callers.push_back(caller);
  Operation *exit = run(code.body, frame, data).op;
  callers.pop_back();
  popStack(frame, 0, exit);
  return exit;
}

const Instruction &Machine::run(const CodeRegion &region, Frame &frame,
                                Data &data) {
  const CodeBlock *block = &region.front();
  if (++depth > maxDepth)
    stop(Status::TooLong, block->instructions.front().op,
         "cannot nest calls this deep");
  for (Data *arguments = &data;; arguments = &frame.forwarded) {
    for (size_t i = 0; i < block->arguments.size(); ++i)
      frame.slots[block->arguments[i]] = std::move((*arguments)[i]);
    const Instruction &terminator = block->instructions.back();
    charge(block->instructions.size(), terminator.op);
    for (const Instruction *next = block->instructions.data();; ++next) {
      next->rule({*this, frame, *next});
      if (next == &terminator)
        break;
      for (Slot dead : next->releases)
        frame.slots[dead].view.reset();
    }

    if (terminator.successors.empty()) {
      Evaluation exit(*this, frame, terminator);
      data.clear();
      for (unsigned i = 0; i < terminator.operands.size(); ++i)
        data.push_back(exit.take(i));
      --depth;
      return terminator;
    }
    block = &region[terminator.successors[frame.successor]];
  }
}

std::shared_ptr<Buffer> Machine::allocate(Buffer::Kind kind, uint64_t bytes,
                                          Operation *op,
                                          uint64_t countedBytes) {
  if (bytes > maxBufferBytes)
    stop(Status::TooLong, op,
         "cannot hold a buffer of " + Twine(bytes) + " bytes");
  charge(bytes / 64, op);
  auto buffer = std::make_shared<Buffer>(
      Buffer{kind, std::vector<char>(bytes),
             std::vector<Taint>(bytes, taint(op, Undefined::Uninitialized)),
             nextAddress, countedBytes, op});
  nextAddress += llvm::alignTo(bytes + 1, 4096);
  if (kind == Buffer::Kind::Heap) {
    ++heap.allocations;
    heap.leakedBytes += countedBytes;
    heap.peakBytes = std::max(heap.peakBytes, heap.leakedBytes);
  }
  return buffer;
}

static void end(Buffer &buffer, Operation *op) {
  buffer.endedBy = op;
  buffer.bytes = std::vector<char>();
  buffer.taints = std::vector<Taint>();
}

void Machine::free(Buffer &buffer, Operation *op) {
  using enum Buffer::Kind;
  // A buffer of kind Value has come from `bufferization.to_buffer`.
  if (buffer.kind != Heap && buffer.kind != Value)
    stop(Status::Undefined, op,
         Twine("free of ") + (buffer.kind == Stack ? "stack memory"
                              : buffer.kind == Argument
                                  ? "an argument, which is the caller's"
                                  : "a global"),
         {{buffer.allocatedBy->getLoc(), "the buffer comes from here"}});
  checkAlive(buffer, op, "double free");
  heap.leakedBytes -= buffer.countedBytes;
  end(buffer, op);
}

void Machine::popStack(Frame &frame, size_t kept, Operation *scope) {
  for (; frame.stack.size() > kept; frame.stack.pop_back())
    end(*frame.stack.back(), scope);
}

void Machine::checkAlive(const Buffer &buffer, Operation *op,
                         StringRef access) {
  if (!buffer.endedBy)
    return;
  bool isStack = buffer.kind == Buffer::Kind::Stack;
  stop(Status::Undefined, op,
       isStack ? "use of stack memory after its scope" : access,
       {{buffer.allocatedBy->getLoc(), "the buffer was allocated here"},
        {buffer.endedBy->getLoc(),
         isStack ? "its scope ended here" : "it was freed here"}});
}

} // namespace pipeline_run::interpret
