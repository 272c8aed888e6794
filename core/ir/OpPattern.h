#ifndef PIPELINE_RUN_CORE_REGISTRY_OPPATTERN_H
#define PIPELINE_RUN_CORE_REGISTRY_OPPATTERN_H

#include "core/support/Source.h"

#include <optional>

namespace pipeline_run {

/// What an op works on. One that has both tensors and memrefs counts as Tensor.
enum class Form : uint8_t { Plain, Tensor, Buffer };

/// A kind of op that the IR holds or may hold.
struct OpKind {
  /// An op's name; a dialect's, for ordinary ops of that dialect; or a feature
  /// of the IR that decides what passes do, such as `cf.<loop>`.
  std::string name;
  Form form = Form::Plain;

  StringRef dialect() const { return StringRef(name).split('.').first; }
  bool isDialect() const { return !StringRef(name).contains('.'); }
  bool isFeature() const { return StringRef(name).contains('<'); }
  std::string str() const;
  auto operator<=>(const OpKind &) const = default;
};

/// The names of all features, as in `cf.<loop>`.
std::vector<std::string> featureNames();

/// Selects ops: `linalg`, `scf.for`, `linalg on tensors`, or just `tensors` or
/// `buffers`.
struct OpPattern {
  /// Empty for every op of the form.
  std::string name;
  std::optional<Form> form;
  Place place;

  static OpPattern parse(StringRef text, const Place &place = {});

  /// Whether it selects every op of that kind.
  bool covers(const OpKind &kind) const;
  /// Whether it may select some op of that kind.
  bool overlaps(const OpKind &kind) const;
  std::string str() const;
};

using OpPatterns = std::vector<OpPattern>;

bool covers(ArrayRef<OpPattern> patterns, const OpKind &kind);
bool overlaps(ArrayRef<OpPattern> patterns, const OpKind &kind);
std::vector<std::string> toStrings(ArrayRef<OpPattern> patterns);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_REGISTRY_OPPATTERN_H
