// Where in memory each tensor may be.
//
// A place is a whole buffer, or a view of another place. A tensor has several
// if control flow picks among them. So all that is ever known of two tensors is
// a bound on their overlap, such as "the same elements, or none in common".
// Giving a tensor a copy of its own breaks no such bound, and may thus be
// decided late.

#ifndef PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_PLACES_H
#define PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_PLACES_H

#include "mlir/IR/Operation.h"

#include <deque>

namespace pipeline_run::bufferize {

struct Place {
  /// The whole buffer that this is in.
  Place &getBuffer() { return parent ? parent->getBuffer() : *this; }

  /// Whether both are the same elements, in the same row-major order.
  bool isSameAs(const Place &other) const;
  /// Whether this is exactly the part of `whole` that `slice` takes or
  /// replaces.
  bool isSliceOf(const Place &whole, mlir::Operation *slice) const;
  /// Whether this lies inside that part.
  bool isInSliceOf(const Place &whole, mlir::Operation *slice) const;
  /// The smallest slice that holds this and lies inside `whole`, or null.
  Place *findSliceInside(const Place &whole);

  /// The place that this is a view of. Null for a whole buffer.
  Place *parent = nullptr;
  /// The slice or reshape that makes the view. Null if it may be any part.
  mlir::Operation *view = nullptr;

  // The rest describes a whole buffer.

  enum class Origin : uint8_t {
    /// An op in the function allocates it.
    Local,
    /// It stands for whichever buffer a function or loop gets as `argument`.
    Argument,
    /// It is a memref of the user's.
    MemRef,
  };
  Origin origin = Origin::Local;
  mlir::BlockArgument argument;
  /// The innermost loop in which it is made, or else the function.
  mlir::Operation *scope = nullptr;
  bool isWritable = true;
  /// Whether an op overwrites it, or takes it over.
  bool isWritten = false;
  /// The values that may be in it. Some may have no uses left.
  llvm::SmallVector<mlir::Value, 2> holders;
};

using PlaceSet = llvm::SmallVector<Place *, 2>;

/// Owns the places of one function, and knows those of each tensor.
class Places {
public:
  Place *createBuffer(mlir::Operation *scope) {
    return &all.emplace_back(Place{.scope = scope});
  }
  Place *createView(Place *parent, mlir::Operation *view) {
    return &all.emplace_back(Place{parent, view});
  }
  /// Stands for all memory that is never written, whose overlaps don't matter.
  Place *getReadOnly() { return &readOnly; }

  void assign(mlir::Value tensor, const PlaceSet &places);
  PlaceSet of(mlir::Value tensor) {
    return byTensor.lookup_or(tensor, PlaceSet{&readOnly});
  }
  bool mayBeIn(mlir::Value tensor, Place &buffer);

  /// Makes `slice` a buffer of its own, which all views of it follow.
  void detach(Place &slice);

private:
  std::deque<Place> all;
  Place readOnly{.isWritable = false};
  llvm::DenseMap<mlir::Value, PlaceSet> byTensor;
};

} // namespace pipeline_run::bufferize

#endif // PIPELINE_RUN_PASSES_BUFFERIZE_ANALYSIS_PLACES_H
