#include "core/check/Inventory.h"

#include "mlir/IR/RegionGraphTraits.h"
#include "mlir/IR/Threading.h"
#include "mlir/Interfaces/FunctionInterfaces.h"
#include "mlir/Interfaces/IndexingMapOpInterface.h"
#include "mlir/Interfaces/VectorInterfaces.h"
#include "llvm/ADT/SCCIterator.h"

using namespace pipeline_run;
using mlir::Operation;

/// Calls `visit` on the types that `op` takes and gives, or a function's.
template <typename Visit>
static void forEachType(Operation *op, Visit visit) {
  for (mlir::Value operand : op->getOperands())
    visit(operand.getType());
  for (mlir::Value result : op->getResults())
    visit(result.getType());
  if (op->getNumRegions() != 1)
    return;
  if (auto function = llvm::dyn_cast<mlir::FunctionOpInterface>(op)) {
    llvm::for_each(function.getArgumentTypes(), visit);
    llvm::for_each(function.getResultTypes(), visit);
  }
}

Form pipeline_run::formOf(Operation *op) {
  Form form = Form::Plain;
  forEachType(op, [&](mlir::Type type) {
    if (llvm::isa<mlir::TensorType>(type))
      form = Form::Tensor;
    else if (form == Form::Plain && llvm::isa<mlir::BaseMemRefType>(type))
      form = Form::Buffer;
  });
  Operation *parent = op->getParentOp();
  if (form == Form::Plain && parent &&
      parent->getDialect() == op->getDialect() &&
      llvm::isa<mlir::IndexingMapOpInterface>(parent))
    return formOf(parent);
  return form;
}

static bool hasLoop(mlir::Region &region) {
  if (region.empty() || region.hasOneBlock())
    return false;
  for (auto component = llvm::scc_begin(&region); !component.isAtEnd();
       ++component)
    if (component.hasCycle())
      return llvm::any_of(*component, [](mlir::Block *block) {
        return block->back().getName().getDialectNamespace() == "cf";
      });
  return false;
}

static void forEachTypeFeature(Operation *op,
                               function_ref<void(StringRef)> found) {
  bool convertible = false, nonStrided = false;
  forEachType(op, [&](mlir::Type type) {
    auto vector = llvm::dyn_cast<mlir::VectorType>(type);
    convertible |=
        vector
            ? vector.getRank() != 1 || vector.getElementType().isIndex()
            : llvm::isa<mlir::IndexType, mlir::ShapedType, mlir::ComplexType>(
                  type);
    if (auto memref = llvm::dyn_cast<mlir::MemRefType>(type))
      nonStrided |= llvm::isa<mlir::AffineMapAttr>(memref.getLayout()) &&
                    !memref.getLayout().isIdentity() && !memref.isStrided();
  });
  if (convertible)
    found("builtin.<convertible-type>");
  if (nonStrided)
    found("memref.<non-strided-layout>");
}

void pipeline_run::forEachFeature(Operation *op,
                                  function_ref<void(StringRef)> found) {
  forEachTypeFeature(op, found);
  if (llvm::any_of(op->getRegions(), hasLoop))
    found("cf.<loop>");

  StringRef name = op->getName().getStringRef();
  if (name.starts_with("linalg.")) {
    auto structured = llvm::dyn_cast<mlir::IndexingMapOpInterface>(op);
    if (structured && llvm::any_of(structured.getIndexingMapsArray(),
                                   [](mlir::AffineMap map) {
                                     return !map.isProjectedPermutation(
                                         /*allowZeroInResults=*/true);
                                   }))
      found("linalg.<computed-index>");
  } else if (name.starts_with("vector.")) {
    auto transfer = llvm::dyn_cast<mlir::VectorTransferOpInterface>(op);
    if (transfer && (transfer.getVectorType().getRank() > 1 ||
                     !transfer.getPermutationMap().isMinorIdentity()))
      found("vector.<general-transfer>");
  } else if (name == "scf.parallel" && op->hasAttr("mapping")) {
    found("scf.<mapped-loop>");
  } else if (name == "gpu.module" && op->hasAttr("targets")) {
    found("gpu.<target>");
  }
}

namespace {
/// The inventory of some of a module's children.
struct Tally {
  llvm::DenseMap<mlir::OperationName, std::array<size_t, 3>> ops;
  std::map<std::pair<StringRef, Form>, size_t> features;
  size_t hash = 0;

  void add(Operation *root, bool withFingerprint) {
    numbers.clear();
    root->walk<mlir::WalkOrder::PreOrder>([&](Operation *op) {
      count(op);
      if (withFingerprint)
        mixIn(op);
    });
  }

private:
  void count(Operation *op) {
    // Most of a lowered module is in this dialect, which has no forms or
    // features.
    if (op->getDialect() != llvmDialect &&
        op->getName().getDialectNamespace() == "llvm")
      llvmDialect = op->getDialect();
    bool isLowered = llvmDialect && op->getDialect() == llvmDialect &&
                     op->getNumRegions() == 0;
    Form form = isLowered ? Form::Plain : formOf(op);
    ++ops[op->getName()][llvm::to_underlying(form)];
    if (!isLowered)
      forEachFeature(op, [&](StringRef feature) {
        ++features[{feature,
                    feature.starts_with("builtin") ? Form::Plain : form}];
      });
  }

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
    mix(op->getName().getAsOpaquePointer());
    mix(op->getLoc().getAsOpaquePointer());
    mix(op->getRawDictionaryAttrs().getAsOpaquePointer());
    if (op->getPropertiesStorageSize())
      mix(op->hashProperties());
    mixIdentity(op->getBlock());
    for (mlir::Value operand : op->getOperands())
      mixIdentity(operand.getAsOpaquePointer());
    for (mlir::Value result : op->getResults())
      mixDefinition(result);
    for (mlir::Block *successor : op->getSuccessors())
      mixIdentity(successor);
    for (mlir::Region &region : op->getRegions()) {
      mix(region.getRegionNumber());
      for (mlir::Block &block : region)
        for (mlir::Value argument : block.getArguments())
          mixDefinition(argument);
    }
  }

  llvm::DenseMap<const void *, size_t> numbers;
  mlir::Dialect *llvmDialect = nullptr;
};
} // namespace

Inventory Inventory::take(mlir::ModuleOp module, bool withFingerprint) {
  constexpr size_t childrenPerTask = 32;
  SmallVector<Operation *> children(llvm::make_pointer_range(module.getOps()));
  std::vector<Tally> tallies(
      llvm::divideCeil(children.size(), childrenPerTask));
  mlir::parallelFor(module.getContext(), 0, tallies.size(), [&](size_t task) {
    for (Operation *child : ArrayRef(children)
                                .drop_front(task * childrenPerTask)
                                .take_front(childrenPerTask))
      tallies[task].add(child, withFingerprint);
  });

  Inventory inventory;
  llvm::hash_code hash = llvm::hash_combine(
      module->getAttrDictionary(), module.getLoc().getAsOpaquePointer());
  for (const Tally &tally : tallies) {
    for (const auto &[name, byForm] : tally.ops) {
      for (auto [form, count] : llvm::enumerate(byForm)) {
        if (count)
          inventory.counts[{name.getStringRef().str(), Form(form)}] += count;
        inventory.opCount += count;
      }
    }
    for (const auto &[feature, count] : tally.features)
      inventory.counts[{feature.first.str(), feature.second}] += count;
    hash = llvm::hash_combine(hash, tally.hash);
  }
  if (withFingerprint)
    inventory.fingerprint = hash;
  return inventory;
}

bool Inventory::has(ArrayRef<OpPattern> patterns) const {
  return llvm::any_of(
      counts, [&](const auto &entry) { return covers(patterns, entry.first); });
}
