#ifndef PIPELINE_RUN_CORE_INTERPRET_MACHINE_H
#define PIPELINE_RUN_CORE_INTERPRET_MACHINE_H

#include "core/interpret/Code.h"
#include "core/values/CallResult.h"

#include "mlir/IR/SymbolTable.h"

namespace pipeline_run::interpret {

/// One call of a function.
struct Frame {
  std::vector<Datum> slots;
  /// The buffers on the stack, in the order of their allocation.
  std::vector<std::shared_ptr<Buffer>> stack;
  /// What a branch has chosen: its successor, and that block's arguments.
  unsigned successor = 0;
  Data forwarded;
};

/// The state of one interpreted program. It lives in a process of its own,
/// which ends when the program must stop, so no rule has to unwind.
class Machine {
public:
  /// Past `maxWork` ops and elements, the machine gives up.
  Machine(const Rules &rules, const Channel &channel, uint64_t maxWork)
      : rules(rules), channel(channel), workLeft(maxWork) {}

  /// Ends the program with `problem` at `op`, followed by `notes` and the calls
  /// that led there.
  [[noreturn]] void stop(CallResult::Status status, mlir::Operation *op,
                         const Twine &problem,
                         std::vector<CallResult::Note> notes = {});

  /// Marks the data that `op` leaves undefined.
  enum class Undefined : uint8_t { Poison, Uninitialized };
  Taint taint(mlir::Operation *op, Undefined kind);
  /// Stops because tainted data has reached `what`, such as "a branch".
  [[noreturn]] void stopOnTaint(Taint taint, mlir::Operation *op,
                                const Twine &what);

  /// Gives up at once if `work` is more than is left.
  void foresee(uint64_t work, mlir::Operation *op) {
    if (work > workLeft)
      stop(CallResult::Status::TooLong, op, "would take too long");
  }
  void charge(uint64_t work, mlir::Operation *op) {
    foresee(work, op);
    workLeft -= work;
  }
  uint64_t getWorkLeft() const { return workLeft; }

  /// Runs the body of `function` on `data`, which become its results. Returns
  /// the op that returned them. `caller` is null for the entry.
  mlir::Operation *call(mlir::Operation *function, mlir::Operation *caller,
                        Data &data);
  /// Runs a region from its first block, on `data`, which become the operands
  /// of the terminator that leaves the region. Returns that terminator.
  const Instruction &run(const CodeRegion &region, Frame &frame, Data &data);

  /// An uninitialized buffer. One on the heap adds `countedBytes` to its use.
  std::shared_ptr<Buffer> allocate(Buffer::Kind kind, uint64_t bytes,
                                   mlir::Operation *op,
                                   uint64_t countedBytes = 0);
  /// Frees a buffer on the heap.
  void free(Buffer &buffer, mlir::Operation *op);
  /// Ends the buffers on the frame's stack but for the first `kept`.
  static void popStack(Frame &frame, size_t kept, mlir::Operation *scope);
  /// Stops unless the buffer is alive.
  void checkAlive(const Buffer &buffer, mlir::Operation *op, StringRef access);
  /// Until the results are taken off, `leakedBytes` is all that is live.
  HeapUse heap;

  mlir::SymbolTableCollection symbols;
  /// The values of globals and of constant ops, made on first use.
  llvm::DenseMap<mlir::Operation *, Datum> constants;
  /// A memref in a buffer is an index into this.
  std::vector<Datum> storedMemRefs;
  /// The point that the innermost structured op is at.
  ArrayRef<int64_t> iteration;
  /// The mask of the enclosing `vector.mask`, if any.
  const View *mask = nullptr;

private:
  const Rules &rules;
  const Channel &channel;
  uint64_t workLeft;
  uint64_t nextAddress = 0x10000;
  unsigned depth = 0;
  llvm::DenseMap<mlir::Operation *, std::unique_ptr<Code>> functions;
  std::vector<mlir::Operation *> callers;
  /// Taint `t` stands for origin `t - 1`.
  std::vector<std::pair<mlir::Operation *, Undefined>> origins;
  llvm::DenseMap<mlir::Operation *, Taint> taints;
};

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_MACHINE_H
