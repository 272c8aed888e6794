#ifndef PIPELINE_RUN_CORE_INTERPRET_EVALUATION_H
#define PIPELINE_RUN_CORE_INTERPRET_EVALUATION_H

#include "core/interpret/Machine.h"
#include "core/values/Layout.h"

namespace pipeline_run::interpret {

/// One execution of one op: all that a rule has to work with. Whatever finds
/// undefined behaviour reports it at this op and does not return.
class Evaluation {
public:
  Evaluation(Machine &machine, Frame &frame, const Instruction &instruction)
      : machine(machine), frame(frame), instruction(instruction) {}

  mlir::Operation *getOp() const { return instruction.op; }
  [[noreturn]] void undefined(const Twine &what) const;
  /// For what the interpreter lacks. `why` continues "the interpreter".
  [[noreturn]] void giveUp(const Twine &why) const;
  Scalar poison() const {
    return {0, 0, machine.taint(getOp(), Machine::Undefined::Poison)};
  }
  /// Returns `scalar`, which must not be tainted as it reaches `what`.
  Scalar defined(Scalar scalar, const char *what) const {
    if (scalar.taint)
      machine.stopOnTaint(scalar.taint, getOp(), what);
    return scalar;
  }

  // Operands, by position or as the op's accessors give them.

  const Datum &operand(unsigned position) const {
    return frame.slots[instruction.operands[position].slot];
  }
  const Datum &operator[](mlir::Value value) const {
    return operand(find(value));
  }
  /// Like `operand`, but gives up the slot's reference at a last use.
  Datum take(unsigned position) const {
    const Instruction::Operand &use = instruction.operands[position];
    Datum &datum = frame.slots[use.slot];
    return use.isLastUse ? std::move(datum) : datum;
  }
  Data take(mlir::OperandRange operands) const;
  const View &view(mlir::Value value) const { return view((*this)[value]); }
  const View &view(const Datum &datum) const;
  /// A tensor or vector with the operand's elements that may be written.
  View takeWritable(mlir::Value value) const;

  /// Integers that must be defined, since they reach `what`.
  APInt integer(mlir::Value value, const char *what) const;
  int64_t index(mlir::Value value, const char *what = "an address") const {
    return integer(value, what).getSExtValue();
  }
  Indices indices(mlir::OperandRange operands) const;
  /// `fixed`, with each dynamic entry taken from `operands`.
  Indices indices(ArrayRef<int64_t> fixed, mlir::OperandRange operands) const;

  // Results.

  const Element &getResultElement(unsigned position = 0) const {
    return instruction.elements[instruction.operands.size() + position];
  }
  ArrayRef<int64_t> getResultShape() const;
  /// A view must have the shape that the result's type promises.
  void set(Datum datum, unsigned position = 0) const {
    if (datum.view)
      checkShape(*datum.view, getOp()->getResult(position).getType());
    frame.slots[instruction.firstResult + position] = std::move(datum);
  }
  void setAll(llvm::MutableArrayRef<Datum> data) const;
  /// Sets the result to a new tensor or vector, element by element.
  void generate(ArrayRef<int64_t> shape,
                function_ref<Datum(ArrayRef<int64_t>)> element) const;

  // Control flow.

  /// Runs one of the op's regions on `data`, which become the operands of the
  /// terminator that it returns.
  Evaluation run(unsigned region, Data &data) const {
    return {machine, frame,
            machine.run(instruction.regions[region], frame, data)};
  }
  /// The same for a region that takes `indices` and yields one value.
  Datum runAt(ArrayRef<int64_t> indices) const;
  /// Runs a region that takes nothing, and makes the results of what it yields.
  void forward(unsigned region) const;

  // Memory, in Memory.cpp.

  /// An uninitialized, row-major tensor or vector.
  View create(const Element &element, ArrayRef<int64_t> shape) const;
  /// A tensor or vector that has `element` everywhere.
  View splat(const Datum &datum, const Element &element,
             ArrayRef<int64_t> shape) const;
  /// A row-major copy.
  View clone(const View &view) const;
  View toRowMajor(const View &view) const;
  /// An uninitialized memref. Its layout's dynamic parts are those that
  /// `layout` gives, or else any that keep the elements apart.
  View allocate(Buffer::Kind kind, mlir::Type type, ArrayRef<int64_t> shape,
                uint64_t alignment = 0, const Layout *layout = nullptr) const;

  /// By position, which is checked only against the buffer.
  Datum loadAt(const View &view, int64_t position) const;
  void storeAt(const View &view, int64_t position, const Datum &datum) const;
  /// By indices, which are checked against the view's sizes too.
  Datum load(const View &view, ArrayRef<int64_t> indices) const {
    checkBounds(view, indices);
    return loadAt(view, view.getPosition(indices));
  }
  void store(const View &view, ArrayRef<int64_t> indices,
             const Datum &datum) const {
    checkBounds(view, indices);
    storeAt(view, view.getPosition(indices), datum);
  }
  /// `indices` may be fewer than the rank.
  void checkBounds(const View &view, ArrayRef<int64_t> indices) const;
  void copy(const View &from, const View &to) const;

  /// The part of `view` that starts at `offsets`, and must lie inside it.
  View slice(const View &view, ArrayRef<int64_t> offsets,
             ArrayRef<int64_t> sizes, ArrayRef<int64_t> steps = {}) const;
  void checkShape(const View &view, mlir::Type type) const;

  Machine &machine;
  Frame &frame;
  const Instruction &instruction;

private:
  unsigned find(mlir::Value value) const {
    unsigned position = 0;
    while (instruction.operands[position].value != value)
      ++position;
    return position;
  }
  /// The first byte of the element at `position`.
  size_t locate(const View &view, int64_t position) const;
  View viewVector(const View &view, size_t byte) const;
};

} // namespace pipeline_run::interpret

#endif // PIPELINE_RUN_CORE_INTERPRET_EVALUATION_H
