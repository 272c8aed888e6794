#ifndef PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ALIASES_H
#define PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ALIASES_H

#include "passes/deallocate/analysis/Roots.h"

#include <memory>

namespace pipeline_run::deallocate {

/// The pairs of live roots that may be the same buffer, at one point.
///
/// An adjoint keeps many buffers alive across code that touches few of them. So
/// the pairs are kept in pages, which copies share until one of them writes.
class Aliases {
public:
  /// In the order of their indices.
  llvm::ArrayRef<Root *> of(const Root *root) const;
  bool mayAlias(Root *a, Root *b) const {
    return a == b || llvm::is_contained(of(a), b);
  }

  void link(Root *a, Root *b);
  /// Adds `root`, a result that may be any of its sources.
  void define(Root *root);
  void remove(const Root *root);
  /// Adds the pairs of `other`, and returns whether any is new.
  bool join(const Aliases &other);

private:
  /// The partners of roots with neighbouring indices.
  using Page = llvm::DenseMap<const Root *, llvm::SmallVector<Root *, 2>>;

  Page &editPageOf(const Root *root);
  bool addPartner(const Root *root, Root *partner);

  llvm::DenseMap<unsigned, std::shared_ptr<Page>> pages;
};

} // namespace pipeline_run::deallocate

#endif // PIPELINE_RUN_PASSES_DEALLOCATE_ANALYSIS_ALIASES_H
