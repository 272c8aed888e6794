#include "core/codegen/PackedCall.h"

#include "llvm/ADT/Sequence.h"
#include "llvm/IR/IRBuilder.h"

namespace pipeline_run {

void forEachLeaf(llvm::Type *type,
                 function_ref<void(llvm::Type *, ArrayRef<unsigned>)> visit,
                 SmallVector<unsigned> position) {
  if (type->isVoidTy())
    return;
  if (!type->isAggregateType())
    return visit(type, position);
  bool isArray = type->isArrayTy();
  unsigned count =
      isArray ? type->getArrayNumElements() : type->getStructNumElements();
  position.push_back(0);
  for (unsigned i : llvm::seq(count)) {
    position.back() = i;
    forEachLeaf(type->getContainedType(isArray ? 0 : i), visit, position);
  }
}

void addPackedCall(llvm::Function &callee, const Twine &name) {
  llvm::IRBuilder<> builder(callee.getContext());
  llvm::Type *word = builder.getInt64Ty(), *pointer = builder.getPtrTy();
  auto *packed = llvm::Function::Create(
      llvm::FunctionType::get(builder.getVoidTy(), {pointer, pointer}, false),
      llvm::Function::ExternalLinkage, name, callee.getParent());
  builder.SetInsertPoint(
      llvm::BasicBlock::Create(callee.getContext(), "", packed));

  unsigned next = 0;
  SmallVector<llvm::Value *> arguments;
  for (llvm::Type *type : callee.getFunctionType()->params()) {
    llvm::Value *argument = llvm::PoisonValue::get(type);
    forEachLeaf(type, [&](llvm::Type *leaf, ArrayRef<unsigned> position) {
      llvm::Value *value = builder.CreateLoad(
          leaf, builder.CreateConstGEP1_32(word, packed->getArg(0), next++));
      argument = position.empty()
                     ? value
                     : builder.CreateInsertValue(argument, value, position);
    });
    arguments.push_back(argument);
  }

  llvm::CallInst *call = builder.CreateCall(&callee, arguments);
  call->setCallingConv(callee.getCallingConv());
  // The callee is optimized as it would be for any other caller.
  call->setIsNoInline();

  next = 0;
  forEachLeaf(call->getType(), [&](llvm::Type *leaf,
                                   ArrayRef<unsigned> position) {
    llvm::Value *value =
        position.empty() ? call : builder.CreateExtractValue(call, position);
    if (leaf->isIntegerTy())
      value = builder.CreateSExt(value, word);
    builder.CreateStore(
        value, builder.CreateConstGEP1_32(word, packed->getArg(1), next++));
  });
  builder.CreateRetVoid();
}

} // namespace pipeline_run
