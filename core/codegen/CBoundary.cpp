#include "core/codegen/CBoundary.h"

#include "mlir/Conversion/LLVMCommon/TypeConverter.h"
#include "mlir/Dialect/LLVMIR/LLVMDialect.h"
#include "mlir/Target/LLVMIR/TypeToLLVM.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace mlir;

namespace pipeline_run {
namespace {

constexpr StringLiteral wrapperPrefix = "_mlir_ciface_";

/// The fields of a ranked memref descriptor.
enum Field : unsigned { Allocated, Aligned, Offset, Sizes, Strides };

/// How C extends a value of `type`, which was `original` before lowering.
llvm::Attribute::AttrKind chooseExtension(llvm::Type *type, Type original,
                                          const llvm::Triple &triple) {
  unsigned width = type->isIntegerTy() ? type->getIntegerBitWidth() : 64;
  // RISC-V keeps even unsigned 32-bit integers sign-extended.
  if (width == 32 && triple.isRISCV64())
    return llvm::Attribute::SExt;
  if (width >= 32)
    return llvm::Attribute::None;
  return width == 1 || (original && original.isUnsignedInteger())
             ? llvm::Attribute::ZExt
             : llvm::Attribute::SExt;
}

bool statesExtension(llvm::AttributeSet attributes) {
  return attributes.hasAttribute(llvm::Attribute::SExt) ||
         attributes.hasAttribute(llvm::Attribute::ZExt);
}

/// For each parameter of `function`, the type in `signature` that it stands
/// for, if that is an integer narrower than 32 bits. Lowering expands buffers
/// into several parameters but keeps the order of such integers.
SmallVector<Type> matchNarrowInputs(llvm::Function &function,
                                    FunctionType signature) {
  SmallVector<Type> originals(function.arg_size());
  if (!signature)
    return originals;
  auto narrow = llvm::filter_to_vector(signature.getInputs(), [](Type type) {
    return type.isInteger() && type.getIntOrFloatBitWidth() < 32;
  });
  ArrayRef<Type> rest = narrow;
  for (llvm::Argument &argument : function.args())
    if (!rest.empty() &&
        argument.getType()->isIntegerTy(rest.front().getIntOrFloatBitWidth()))
      originals[argument.getArgNo()] = rest.consume_front();
  return originals;
}

void extendResult(llvm::Function &function, FunctionType signature) {
  Type original = signature && signature.getNumResults() == 1
                      ? signature.getResult(0)
                      : Type();
  auto extension = chooseExtension(function.getReturnType(), original,
                                   function.getParent()->getTargetTriple());
  if (extension != llvm::Attribute::None &&
      !statesExtension(function.getAttributes().getRetAttrs()))
    function.addRetAttr(extension);
}

void extendArguments(llvm::Function &function, FunctionType signature) {
  for (auto [argument, original] :
       llvm::zip(function.args(), matchNarrowInputs(function, signature))) {
    auto extension = chooseExtension(argument.getType(), original,
                                     function.getParent()->getTargetTriple());
    if (extension != llvm::Attribute::None &&
        !statesExtension(argument.getAttributes()))
      argument.addAttr(extension);
  }
}

/// Ends the program if `condition` holds, with `message` where there is a
/// standard error to write it to.
void stopIf(llvm::Value *condition, const Twine &message,
            llvm::IRBuilder<> &builder) {
  llvm::Module &module = *builder.GetInsertBlock()->getModule();
  llvm::IRBuilder<> stop(llvm::SplitBlockAndInsertIfThen(
      condition, builder.GetInsertPoint(), /*Unreachable=*/true));
  const llvm::Triple &triple = module.getTargetTriple();
  if (triple.isOSLinux() || triple.isOSDarwin())
    stop.CreateCall(
        module.getOrInsertFunction(
            "dprintf",
            llvm::FunctionType::get(
                stop.getInt32Ty(), {stop.getInt32Ty(), stop.getPtrTy()}, true)),
        {stop.getInt32(2), stop.CreateGlobalString("%s\n"),
         stop.CreateGlobalString(message.str())});
  stop.CreateIntrinsic(llvm::Intrinsic::trap, {});
}

/// Whether `descriptor` has a stride that `type` rules out. A stride matters
/// only if it leads to a second element.
llvm::Value *hasWrongStrides(llvm::Value *descriptor, MemRefType type,
                             llvm::IRBuilder<> &builder) {
  llvm::Type *index = descriptor->getType()->getStructElementType(Offset);
  auto constant = [&](int64_t value) {
    return llvm::ConstantInt::getSigned(index, value);
  };
  SmallVector<int64_t> strides = type.getStridesAndOffset().first;
  llvm::Value *isWrong = builder.getFalse(), *hasElements = builder.getTrue();
  llvm::Value *rowMajor = constant(1);
  for (unsigned i : llvm::reverse(llvm::seq<unsigned>(type.getRank()))) {
    llvm::Value *size = builder.CreateExtractValue(descriptor, {Sizes, i});
    llvm::Value *stride = builder.CreateExtractValue(descriptor, {Strides, i});
    llvm::Value *expected = ShapedType::isStatic(strides[i])
                                ? constant(strides[i])
                            : type.getLayout().isIdentity() ? rowMajor
                                                            : stride;
    llvm::Value *matters = builder.CreateICmpSGT(size, constant(1));
    isWrong = builder.CreateOr(
        isWrong,
        builder.CreateAnd(matters, builder.CreateICmpNE(stride, expected)));
    hasElements = builder.CreateAnd(hasElements, builder.CreateIsNotNull(size));
    rowMajor = builder.CreateMul(
        expected, type.isDynamicDim(i) ? size : constant(type.getDimSize(i)));
  }
  return builder.CreateAnd(isWrong, hasElements);
}

/// The code takes an offset that `type` fixes from the type, so the pointer
/// has to make up the difference.
llvm::Value *moveOffsetIntoPointer(llvm::Value *descriptor, MemRefType type,
                                   llvm::IRBuilder<> &builder) {
  int64_t fixed = type.getStridesAndOffset().second;
  if (ShapedType::isDynamic(fixed))
    return descriptor;
  llvm::Value *given = builder.CreateExtractValue(descriptor, Offset);
  LowerToLLVMOptions options(type.getContext());
  options.overrideIndexBitwidth(given->getType()->getIntegerBitWidth());
  llvm::Type *element =
      LLVM::TypeToLLVMIRTranslator(builder.getContext())
          .translateType(LLVMTypeConverter(type.getContext(), options)
                             .convertType(type.getElementType()));
  llvm::Value *offset = llvm::ConstantInt::getSigned(given->getType(), fixed);
  llvm::Value *aligned = builder.CreateGEP(
      element, builder.CreateExtractValue(descriptor, Aligned),
      builder.CreateSub(given, offset));
  return builder.CreateInsertValue(
      builder.CreateInsertValue(descriptor, aligned, Aligned), offset, Offset);
}

/// `pointer` is a wrapper's parameter, from which it loads a descriptor.
void guardDescriptor(llvm::Argument &pointer, MemRefType type,
                     unsigned position) {
  auto *load = pointer.hasOneUse()
                   ? dyn_cast<llvm::LoadInst>(pointer.user_back())
                   : nullptr;
  if (!load || !load->getType()->isStructTy() || !type.isStrided())
    return;
  auto uses = llvm::to_vector(llvm::make_pointer_range(load->uses()));
  llvm::IRBuilder<> builder(load->getNextNode());
  llvm::Value *moved = moveOffsetIntoPointer(load, type, builder);
  for (llvm::Use *use : uses)
    use->set(moved);
  if (type.getRank() > 0)
    stopIf(hasWrongStrides(load, type, builder),
           llvm::formatv("{0}: the strides of argument {1} do not fit {2}{3}",
                         pointer.getParent()->getName(), position, type,
                         type.getLayout().isIdentity() ? ", which is row-major"
                                                       : ""),
           builder);
}

/// Whether C passes a complex number of `part`s as it does two `part`s, when
/// floats before it have taken `used` registers.
bool isPassedInParts(llvm::Type *part, unsigned used,
                     const llvm::Triple &triple) {
  constexpr unsigned floatRegisters = 8;
  if (used + 2 > floatRegisters || triple.isOSWindows())
    return false;
  if (triple.getArch() == llvm::Triple::x86_64)
    return part->isDoubleTy();
  return (part->isFloatTy() || part->isDoubleTy()) &&
         (triple.isAArch64() || (triple.isRISCV() && triple.isOSLinux()));
}

void warnOfComplexNumbers(llvm::Function &wrapper, FunctionType signature,
                          Location location) {
  StringRef name = wrapper.getName();
  if (signature.getNumResults() == 1 &&
      isa<ComplexType>(signature.getResult(0)))
    emitWarning(location)
            .append(name, " cannot return ", signature.getResult(0),
                    " by value")
            .attachNote()
        << "declare it in C as void, with a pointer to the result as its "
           "first parameter";

  unsigned used = 0;
  for (auto [type, lowered] : llvm::zip(
           signature.getInputs(), wrapper.getFunctionType()->params().take_back(
                                      signature.getNumInputs()))) {
    if (isa<ComplexType>(type) && lowered->isStructTy() &&
        !isPassedInParts(lowered->getStructElementType(0), used,
                         wrapper.getParent()->getTargetTriple()))
      emitWarning(location)
              .append(name, " cannot take ", type, " as C passes a _Complex")
              .attachNote()
          << "declare it in C with two parameters in its place: the real "
             "part, then the imaginary part";
    used += isa<ComplexType>(type) ? 2 : isa<FloatType, VectorType>(type);
  }
}

} // namespace

FunctionType getRecordedSignature(Operation *function) {
  auto recorded = function->getAttrOfType<TypeAttr>("pipeline_run.signature");
  return recorded ? dyn_cast<FunctionType>(recorded.getValue()) : nullptr;
}

void extendNarrowIntegers(ModuleOp module, llvm::Module &translated) {
  for (auto op : module.getOps<LLVM::LLVMFuncOp>()) {
    llvm::Function *function = translated.getFunction(op.getName());
    if (!function || function->isIntrinsic())
      continue;
    if (function->isDeclaration())
      extendArguments(*function, getRecordedSignature(op));
    else
      extendResult(*function, getRecordedSignature(op));
  }
}

void guardWrappers(ModuleOp module, llvm::Module &translated) {
  for (auto op : module.getOps<LLVM::LLVMFuncOp>()) {
    FunctionType signature = getRecordedSignature(op);
    llvm::Function *wrapper = translated.getFunction(op.getName());
    if (!signature || !op.getName().starts_with(wrapperPrefix) || !wrapper ||
        wrapper->isDeclaration() ||
        wrapper->arg_size() < signature.getNumInputs())
      continue;
    warnOfComplexNumbers(*wrapper, signature, op.getLoc());
    // A pointer to the results may come first.
    unsigned first = wrapper->arg_size() - signature.getNumInputs();
    for (auto [position, type] : llvm::enumerate(signature.getInputs()))
      if (auto memref = dyn_cast<MemRefType>(type))
        guardDescriptor(*wrapper->getArg(first + position), memref, position);
  }
}

} // namespace pipeline_run
