// MLIR writes and reads bytecode on one thread. So a large module is cut into
// parts, each of which becomes a piece of the image. The first piece is the
// module's own op, and holds the children too if there are no parts.

#include "core/ir/Image.h"

#include "core/ir/Parts.h"

#include "mlir/AsmParser/AsmParser.h"
#include "mlir/Bytecode/BytecodeImplementation.h"
#include "mlir/Bytecode/BytecodeReader.h"
#include "mlir/Bytecode/BytecodeWriter.h"
#include "mlir/IR/BuiltinDialect.h"
#include "mlir/IR/DialectResourceBlobManager.h"
#include "mlir/IR/Threading.h"
#include "llvm/Support/MemoryBufferRef.h"

using namespace pipeline_run;
using mlir::ModuleOp;

/// Opens a resource that is written by name. No builtin attribute has the code.
static constexpr uint64_t namedResourceCode = 1000;

static mlir::DialectResourceBlobManager &blobsOf(mlir::MLIRContext &context) {
  return mlir::DenseResourceElementsHandle::getManagerInterface(&context)
      .getBlobManager();
}

std::map<std::string, const void *>
pipeline_run::listResources(mlir::MLIRContext &context) {
  std::map<std::string, const void *> resources;
  blobsOf(context).getBlobMap([&](const auto &entries) {
    for (const auto &entry : entries) {
      const mlir::AsmResourceBlob *blob = entry.second.getBlob();
      resources[entry.first().str()] = blob ? blob->getData().data() : nullptr;
    }
  });
  return resources;
}

/// Bytecode holds affine maps as text, which the parser simplifies.
static bool isReadBackAsItIs(mlir::Attribute attribute) {
  if (!llvm::isa<mlir::AffineMapAttr, mlir::IntegerSetAttr>(attribute))
    return true;
  std::string text;
  llvm::raw_string_ostream(text) << attribute;
  return mlir::parseAttribute(text, attribute.getContext()) == attribute;
}

namespace {
struct PieceWriter {
  std::string write(ModuleOp module) {
    mlir::BytecodeWriterConfig config;
    config.attachAttributeCallback(
        [this](mlir::Attribute attribute, std::optional<StringRef> &,
               mlir::DialectBytecodeWriter &writer) -> LogicalResult {
          if (llvm::isa<mlir::DistinctAttr>(attribute))
            hasDistinct = true;
          if (!isReadBackAsItIs(attribute))
            isFaithful = false;
          auto resource =
              llvm::dyn_cast<mlir::DenseResourceElementsAttr>(attribute);
          if (!resource)
            return failure();
          writer.writeVarInt(namedResourceCode);
          writer.writeType(resource.getType());
          writer.writeOwnedString(resource.getRawHandle().getKey());
          return success();
        });
    std::string bytes;
    llvm::raw_string_ostream os(bytes);
    if (failed(mlir::writeBytecodeToFile(module, os, config)))
      isFaithful = false;
    return bytes;
  }

  std::atomic<bool> isFaithful = true;
  /// The identity of a distinct attribute does not reach across pieces.
  std::atomic<bool> hasDistinct = false;
};
} // namespace

std::vector<std::string> pipeline_run::saveImage(ModuleOp module) {
  PieceWriter writer;
  std::vector<std::string> pieces;
  if (SmallVector<size_t> sizes = Parts::divide(module); !sizes.empty()) {
    Parts lent(module, sizes);
    pieces.resize(1 + sizes.size());
    pieces.front() = writer.write(module);
    mlir::parallelFor(module.getContext(), 0, sizes.size(), [&](size_t i) {
      pieces[1 + i] = writer.write(lent.all()[i]);
    });
  }
  if (pieces.empty() || writer.hasDistinct)
    pieces = {writer.write(module)};
  if (!writer.isFaithful)
    pieces.clear();
  return pieces;
}

static LogicalResult readNamedResource(mlir::DialectBytecodeReader &reader,
                                       StringRef dialect,
                                       mlir::Attribute &attribute) {
  uint64_t code = 0;
  if (dialect != "builtin" || failed(reader.readVarInt(code)) ||
      code != namedResourceCode)
    return success();
  mlir::ShapedType type;
  StringRef name;
  if (failed(reader.readType(type)) || failed(reader.readString(name)))
    return failure();
  mlir::MLIRContext &context = *type.getContext();
  auto *blob = blobsOf(context).lookup(name);
  if (blob)
    attribute = mlir::DenseResourceElementsAttr::get(
        type, {blob, context.getLoadedDialect<mlir::BuiltinDialect>()});
  return success(blob);
}

mlir::OwningOpRef<ModuleOp>
pipeline_run::loadImage(ArrayRef<StringRef> pieces,
                        mlir::MLIRContext &context) {
  mlir::ScopedDiagnosticHandler silence(
      &context, [](mlir::Diagnostic &) { return success(); });
  std::vector<mlir::Block> blocks(pieces.size());
  auto read = [&](size_t i) {
    mlir::ParserConfig config(&context, /*verifyAfterParse=*/false);
    config.getBytecodeReaderConfig().attachAttributeCallback(
        &readNamedResource);
    return mlir::readBytecodeFile(llvm::MemoryBufferRef(pieces[i], "<cache>"),
                                  &blocks[i], config);
  };
  if (failed(mlir::failableParallelForEachN(&context, 0, pieces.size(), read)))
    return nullptr;

  auto module = llvm::cast<ModuleOp>(blocks.front().front());
  module->remove();
  for (mlir::Block &block : llvm::drop_begin(blocks))
    module.getBody()->getOperations().splice(
        module.end(),
        llvm::cast<ModuleOp>(block.front()).getBody()->getOperations());
  return module;
}
