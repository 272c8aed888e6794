#include "core/codegen/CompilerRuntime.h"

#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

#include <mutex>

using namespace llvm;

namespace pipeline_run {
namespace {

/// Adding just under half of the last place, and the last bit, rounds to even.
constexpr StringLiteral floatToBFloat = R"(
define internal bfloat @__truncsfbf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %high = lshr i32 %bits, 16
  %odd = and i32 %high, 1
  %bias = add i32 %odd, u0x7FFF
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %quiet = or i32 %high, u0x40
  %isNaN = fcmp uno float %x, %x
  %chosen = select i1 %isNaN, i32 %quiet, i32 %rounded
  %narrow = trunc i32 %chosen to i16
  %result = bitcast i16 %narrow to bfloat
  ret bfloat %result
})";

/// The last place of 0.5 is that of a subnormal half, so adding it rounds one.
constexpr StringLiteral floatToHalf = R"(
define internal half @__truncsfhf2(float %x) nounwind {
  %bits = bitcast float %x to i32
  %size = and i32 %bits, u0x7FFFFFFF
  %high = lshr i32 %size, 13
  %odd = and i32 %high, 1
  %rebiased = sub i32 %size, u0x37FFF001
  %sum = add i32 %rebiased, %odd
  %normal = lshr i32 %sum, 13
  %magnitude = bitcast i32 %size to float
  %shifted = fadd float %magnitude, 0.5
  %subnormal = bitcast float %shifted to i32
  %isTiny = icmp ult i32 %size, u0x38800000
  %finite = select i1 %isTiny, i32 %subnormal, i32 %normal
  %isHuge = icmp uge i32 %size, u0x477FF000
  %number = select i1 %isHuge, i32 u0x7C00, i32 %finite
  %quiet = or i32 %high, u0x7E00
  %isNaN = fcmp uno float %x, %x
  %chosen = select i1 %isNaN, i32 %quiet, i32 %number
  %unsigned = and i32 %chosen, u0x7FFF
  %top = lshr i32 %bits, 16
  %sign = and i32 %top, u0x8000
  %signed = or i32 %unsigned, %sign
  %narrow = trunc i32 %signed to i16
  %result = bitcast i16 %narrow to half
  ret half %result
})";

constexpr StringLiteral halfToFloat = R"(
define internal float @__extendhfsf2(half %x) nounwind {
  %narrow = bitcast half %x to i16
  %bits = sext i16 %narrow to i32
  %size = and i32 %bits, u0x7FFF
  %shifted = shl i32 %size, 13
  %normal = add i32 %shifted, u0x38000000
  %special = or i32 %shifted, u0x7F800000
  %units = sitofp i32 %size to float
  %tiny = fmul float %units, 0x3E70000000000000
  %subnormal = bitcast float %tiny to i32
  %isTiny = icmp ult i32 %size, u0x400
  %finite = select i1 %isTiny, i32 %subnormal, i32 %normal
  %isSpecial = icmp uge i32 %size, u0x7C00
  %unsigned = select i1 %isSpecial, i32 %special, i32 %finite
  %sign = and i32 %bits, u0x80000000
  %signed = or i32 %unsigned, %sign
  %result = bitcast i32 %signed to float
  ret float %result
})";

/// To type {0}, whose short name is {1}. Rounding twice is exact if the first
/// rounding is to odd: toward zero, and setting the last bit if inexact.
constexpr const char *doubleToNarrow = R"(
define internal {0} @__truncdf{1}2(double %x) nounwind {{
  %near = fptrunc double %x to float
  %back = fpext float %near to double
  %bits = bitcast float %near to i32
  %wanted = bitcast double %x to i64
  %got = bitcast double %back to i64
  %isBeyond = icmp ugt i64 %got, %wanted
  %step = zext i1 %isBeyond to i32
  %truncated = sub i32 %bits, %step
  %odd = or i32 %truncated, 1
  %isInexact = fcmp one double %back, %x
  %chosen = select i1 %isInexact, i32 %odd, i32 %bits
  %single = bitcast i32 %chosen to float
  %result = fptrunc float %single to {0}
  ret {0} %result
})";

/// By squaring, in type {0}, whose short name is {1}.
constexpr const char *integerPower = R"(
define internal {0} @__powi{1}2({0} %x, i32 %n) nounwind {{
entry:
  %isNegative = icmp slt i32 %n, 0
  %negated = sub i32 0, %n
  %count = select i1 %isNegative, i32 %negated, i32 %n
  br label %loop
loop:
  %bits = phi i32 [%count, %entry], [%rest, %loop]
  %base = phi {0} [%x, %entry], [%square, %loop]
  %before = phi {0} [1.0, %entry], [%power, %loop]
  %isOdd = trunc i32 %bits to i1
  %product = fmul {0} %before, %base
  %power = select i1 %isOdd, {0} %product, {0} %before
  %square = fmul {0} %base, %base
  %rest = lshr i32 %bits, 1
  %isDone = icmp eq i32 %rest, 0
  br i1 %isDone, label %done, label %loop
done:
  %inverse = fdiv {0} 1.0, %power
  %result = select i1 %isNegative, {0} %inverse, {0} %power
  ret {0} %result
})";

/// Adds the function `text`, unless the module has its own. The back end's
/// calls find it by name, so it is kept though nothing refers to it yet.
void define(StringRef text, const Function &sibling, Module &module) {
  StringRef name = text.split('@').second.split('(').first;
  if (module.getNamedValue(name))
    return;
  SMDiagnostic error;
  if (parseAssemblyInto({text, name}, &module, nullptr, error))
    reportFatalInternalError(error.getMessage());
  Function *function = module.getFunction(name);
  // The features decide in which registers floats are passed.
  for (StringRef key : {"target-cpu", "target-features"})
    if (sibling.hasFnAttribute(key))
      function->addFnAttr(sibling.getFnAttribute(key));
  appendToCompilerUsed(module, function);
}

/// Only x86's back end expands conversions between floats and integers of over
/// 128 bits unasked. The others abort, for want of a function to call.
void expandWideConversions() {
  static std::once_flag once;
  std::call_once(once, [] {
    StringRef name = "expand-fp-convert-bits";
    cl::getRegisteredOptions().lookup(name)->addOccurrence(0, name, "128");
  });
}

/// The back end calls the run time for integers of 65 to 128 bits, but expands
/// wider ones in place. So `instruction` is done on 129 bits.
void widen(Instruction &instruction) {
  unsigned opcode = instruction.getOpcode();
  bool isFromFloat = isa<FPToSIInst, FPToUIInst>(instruction);
  if (!isFromFloat && !instruction.isIntDivRem() &&
      !isa<SIToFPInst, UIToFPInst>(instruction))
    return;
  Value *operand = instruction.getOperand(0);
  Type *type = isFromFloat ? instruction.getType() : operand->getType();
  if (type->getScalarSizeInBits() <= 64 || type->getScalarSizeInBits() > 128 ||
      type->isScalableTy())
    return;

  IRBuilder<> builder(&instruction);
  Type *wide = type->getWithNewBitWidth(129);
  bool isSigned = opcode == Instruction::SDiv || opcode == Instruction::SRem ||
                  opcode == Instruction::SIToFP;
  auto extend = [&](Value *value) {
    return builder.CreateIntCast(value, wide, isSigned);
  };
  // The expansion knows no 16-bit floats.
  auto atLeastSingle = [&](Type *floats) {
    return floats->getScalarSizeInBits() < 32
               ? floats->getWithNewType(builder.getDoubleTy())
               : floats;
  };
  auto cast = static_cast<Instruction::CastOps>(opcode);
  Value *result = nullptr;
  if (instruction.isIntDivRem()) {
    result = builder.CreateTrunc(
        builder.CreateBinOp(static_cast<Instruction::BinaryOps>(opcode),
                            extend(operand), extend(instruction.getOperand(1))),
        type);
  } else if (isFromFloat) {
    operand = builder.CreateFPExt(operand, atLeastSingle(operand->getType()));
    result = builder.CreateTrunc(builder.CreateCast(cast, operand, wide), type);
  } else {
    result = builder.CreateFPTrunc(
        builder.CreateCast(cast, extend(operand),
                           atLeastSingle(instruction.getType())),
        instruction.getType());
  }
  instruction.replaceAllUsesWith(result);
  instruction.eraseFromParent();
}

} // namespace

void avoidCompilerRuntime(Module &module) {
  expandWideConversions();
  const Function *halfUser = nullptr, *bfloatUser = nullptr,
                 *powerUser = nullptr;
  for (Function &function : module) {
    auto note = [&](const Value *value) {
      Type *type = value->getType()->getScalarType();
      if (type->isHalfTy())
        halfUser = &function;
      if (type->isBFloatTy())
        bfloatUser = &function;
    };
    for (Instruction &instruction :
         make_early_inc_range(instructions(function))) {
      note(&instruction);
      for_each(instruction.operand_values(), note);
      if (auto *call = dyn_cast<CallInst>(&instruction);
          call && call->getIntrinsicID() == Intrinsic::powi)
        powerUser = &function;
      widen(instruction);
    }
  }

  if (bfloatUser) {
    define(floatToBFloat, *bfloatUser, module);
    define(formatv(doubleToNarrow, "bfloat", "bf").str(), *bfloatUser, module);
  }
  if (halfUser) {
    define(floatToHalf, *halfUser, module);
    define(halfToFloat, *halfUser, module);
    define(formatv(doubleToNarrow, "half", "hf").str(), *halfUser, module);
  }
  if (powerUser) {
    define(formatv(integerPower, "float", "sf").str(), *powerUser, module);
    define(formatv(integerPower, "double", "df").str(), *powerUser, module);
  }
}

} // namespace pipeline_run
