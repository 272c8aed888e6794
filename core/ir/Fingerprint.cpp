#include "core/ir/Fingerprint.h"

#include "core/ir/Walk.h"

#include <bit>

using namespace pipeline_run;
using mlir::Operation;

namespace {
class Hasher {
public:
  Fingerprint take(Operation *root) {
    constexpr size_t typicalEntities = 300;
    numbers.reserve(typicalEntities);
    walkOps(root, [this](Operation *op) { mixIn(op); });
    return {hash, opCount};
  }

private:
  void mix(size_t word) {
    hash = std::rotl((hash ^ word) * 0x9E3779B97F4A7C15U, 29);
  }
  void mix(const void *uniqued) { mix(reinterpret_cast<size_t>(uniqued)); }
  /// Values and blocks are known by the order in which they first appear.
  void mixIdentity(const void *entity) {
    mix(numbers.try_emplace(entity, numbers.size()).first->second);
  }
  void mixDefinition(mlir::Value value) {
    mixIdentity(value.getAsOpaquePointer());
    mix(value.getType().getAsOpaquePointer());
  }

  void mixIn(Operation *op) {
    ++opCount;
    mix(op->getName().getAsOpaquePointer());
    mix(op->getLoc().getAsOpaquePointer());
    mix(op->getRawDictionaryAttrs().getAsOpaquePointer());
    if (op->getPropertiesStorageSize())
      mix(op->hashProperties());
    if (op->getBlock() != lastBlock)
      mixIdentity(lastBlock = op->getBlock());
    for (mlir::OpOperand &operand : op->getOpOperands())
      mixIdentity(operand.get().getAsOpaquePointer());
    for (unsigned result : llvm::seq(op->getNumResults()))
      mixDefinition(op->getResult(result));
    for (mlir::BlockOperand &successor : op->getBlockOperands())
      mixIdentity(successor.get());
    for (mlir::Region &region : op->getRegions()) {
      mix(region.getRegionNumber());
      for (mlir::Block &block : region) {
        mixIdentity(&block);
        for (mlir::Value argument : block.getArguments())
          mixDefinition(argument);
      }
    }
  }

  size_t hash = 0, opCount = 0;
  llvm::DenseMap<const void *, size_t> numbers;
  mlir::Block *lastBlock = nullptr;
};
} // namespace

Fingerprint Fingerprint::of(Operation *op) { return Hasher().take(op); }

Fingerprint Fingerprint::join(mlir::ModuleOp module,
                              llvm::ArrayRef<Piece> pieces) {
  Fingerprint whole{llvm::hash_combine(module->getAttrDictionary(),
                                       module.getLoc().getAsOpaquePointer()),
                    /*opCount=*/1};
  for (const Piece &piece : pieces) {
    whole.hash = llvm::hash_combine(whole.hash, piece.hash);
    whole.opCount += piece.opCount;
  }
  return whole;
}
