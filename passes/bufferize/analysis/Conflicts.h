#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_CONFLICTS_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_CONFLICTS_H

#include "passes/bufferize/analysis/Copies.h"
#include "passes/bufferize/analysis/Liveness.h"
#include "passes/bufferize/analysis/Places.h"

namespace pipeline_run::bufferize {

/// Decides whether an op may overwrite the buffer of an operand.
///
/// It may unless another tensor in that buffer is still to be read. The tensor
/// around a slice doesn't count if all that happens to it is that this slice is
/// replaced, which is how tiles are updated in place:
///
///   %tile = tensor.extract_slice %whole[%i] [8] [1]
///   %new = linalg.fill outs(%tile)
///   %next = tensor.insert_slice %new into %whole[%i] [8] [1]
class Conflicts {
public:
  Conflicts(const Accesses &accesses, TensorLiveness &liveness, Places &places,
            Copies &copies)
      : accesses(accesses), liveness(liveness), places(places), copies(copies) {
  }

  /// The places of `operand`, or of its copy if it gets one.
  PlaceSet getPlaces(mlir::OpOperand &operand);

  /// Lets the owner of `operand` overwrite it, if that is safe or becomes so by
  /// copying some small slices. `rivals` are other operands of the same op that
  /// must stay intact. Only buffers that were made in `scope` qualify, as a
  /// loop would find any other changed on its next trip.
  bool tryToClaim(mlir::OpOperand &operand,
                  llvm::ArrayRef<mlir::OpOperand *> rivals,
                  mlir::Operation *scope);

  /// Gives `operand` a new buffer in `scope`.
  void copy(mlir::OpOperand &operand, mlir::Operation *scope);

private:
  void findOverlaps(mlir::OpOperand &operand, Place &target,
                    llvm::ArrayRef<mlir::OpOperand *> rivals,
                    PlaceSet &overlaps);
  bool isCheaperToCopy(llvm::ArrayRef<Place *> slices,
                       mlir::OpOperand &operand);

  const Accesses &accesses;
  TensorLiveness &liveness;
  Places &places;
  Copies &copies;
  llvm::DenseMap<mlir::OpOperand *, Place *> copied;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_CONFLICTS_H
