#include "core/interpret/Code.h"

#include "core/interpret/Rules.h"

#include "mlir/Dialect/Arith/IR/Arith.h"
#include "mlir/IR/TypeUtilities.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;

namespace pipeline_run::interpret {
namespace {

std::optional<Element> getElement(Type type) {
  // An encoding may give a tensor another meaning, as sparsity does.
  if (auto tensor = dyn_cast<RankedTensorType>(type);
      tensor && tensor.getEncoding())
    return std::nullopt;
  return Element::of(getElementTypeOrSelf(type));
}

SmallVector<Type> getTypes(Operation *op) {
  SmallVector<Type> types(op->getOperandTypes());
  llvm::append_range(types, op->getResultTypes());
  return types;
}

void refuseOp(Evaluation e) {
  e.giveUp("has no rule for '" + e.getOp()->getName().getStringRef() + "'");
}

void refuseType(Evaluation e) {
  for (Type type : getTypes(e.getOp()))
    if (!getElement(type))
      e.giveUp(llvm::formatv("has no rule for '{0}' on the type {1}",
                             e.getOp()->getName(), type));
}

class Translator {
public:
  explicit Translator(const Rules &rules) : rules(rules) {}

  CodeRegion translate(Region &region) {
    // A block may use the values of one that stands after it.
    for (auto [number, block] : llvm::enumerate(region)) {
      blockNumbers[&block] = number;
      for (Value argument : block.getArguments())
        slots[argument] = numSlots++;
      for (Operation &op : block)
        for (Value result : op.getResults())
          slots[result] = numSlots++;
    }
    CodeRegion blocks;
    for (Block &block : region)
      blocks.push_back(translate(block));
    return blocks;
  }

  unsigned numSlots = 0;

private:
  CodeBlock translate(Block &block) {
    CodeBlock code;
    llvm::DenseMap<Operation *, unsigned> positions;
    for (Operation &op : block) {
      positions[&op] = code.instructions.size();
      code.instructions.push_back(translate(op));
    }
    auto noteDeath = [&](Value value) {
      if (Operation *last = findLastUser(value, block))
        release(value, code.instructions[positions[last]]);
    };
    for (Value argument : block.getArguments()) {
      code.arguments.push_back(slots[argument]);
      noteDeath(argument);
    }
    for (Operation &op : block)
      llvm::for_each(op.getResults(), noteDeath);
    return code;
  }

  Instruction translate(Operation &op) {
    Instruction instruction{&op, rules.find(op.getName())};
    for (Value operand : op.getOperands())
      instruction.operands.push_back({operand, slots.lookup(operand)});
    if (op.getNumResults())
      instruction.firstResult = slots[op.getResult(0)];
    if (!instruction.rule) {
      instruction.rule = refuseOp;
      return instruction;
    }

    for (Type type : getTypes(&op)) {
      std::optional<Element> element = getElement(type);
      instruction.elements.push_back(element.value_or(Element()));
      if (!element)
        instruction.rule = refuseType;
    }
    if (auto fast = dyn_cast<arith::ArithFastMathInterface>(op);
        fast && fast.getFastMathFlagsAttr()) {
      arith::FastMathFlags flags = fast.getFastMathFlagsAttr().getValue();
      instruction.assumesNoNaNs =
          bitEnumContainsAny(flags, arith::FastMathFlags::nnan);
      instruction.assumesNoInfinities =
          bitEnumContainsAny(flags, arith::FastMathFlags::ninf);
    }
    for (Region &region : op.getRegions())
      instruction.regions.push_back(translate(region));
    for (Block *successor : op.getSuccessors())
      instruction.successors.push_back(blockNumbers[successor]);
    return instruction;
  }

  /// The op of `block` after which a tensor or vector that it defines is dead.
  /// Null if that is unknown, because another block uses it.
  static Operation *findLastUser(Value value, Block &block) {
    if (!isa<TensorType, VectorType>(value.getType()))
      return nullptr;
    Operation *last = nullptr;
    for (Operation *user : value.getUsers()) {
      Operation *ancestor = block.findAncestorOpInBlock(*user);
      if (!ancestor)
        return nullptr;
      if (!last || last->isBeforeInBlock(ancestor))
        last = ancestor;
    }
    return last;
  }

  void release(Value value, Instruction &last) {
    last.releases.push_back(slots[value]);
    auto usesInside = llvm::count_if(value.getUsers(), [&](Operation *user) {
      return last.op->isAncestor(user);
    });
    for (Instruction::Operand &operand : last.operands)
      operand.isLastUse |= operand.value == value && usesInside == 1;
  }

  const Rules &rules;
  llvm::DenseMap<Value, Slot> slots;
  llvm::DenseMap<Block *, unsigned> blockNumbers;
};

} // namespace

Code::Code(Region &region, const Rules &rules) {
  Translator translator(rules);
  body = translator.translate(region);
  numSlots = translator.numSlots;
}

} // namespace pipeline_run::interpret
