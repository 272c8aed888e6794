#include "core/testing/Bound.h"

#include "passes/support/ByteSize.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace pipeline_run {

std::optional<Bound> Bound::parse(StringRef text) {
  text = text.trim();
  StringRef relation = text.substr(0, text.find_first_not_of("<>=!"));
  std::optional<double> limit = parseSize(text.drop_front(relation.size()));
  Bound bound;
  if (!is_contained<StringRef>({"", "=", "==", "!=", "<", "<=", ">", ">="},
                               relation) ||
      !limit)
    return std::nullopt;
  bound.text = text.str();
  bound.limit = *limit;
  bound.allowsLess = relation.contains('<') || relation == "!=";
  bound.allowsMore = relation.contains('>') || relation == "!=";
  bound.allowsEqual = !is_contained<StringRef>({"<", ">", "!="}, relation);
  return bound;
}

bool Bound::holds(uint64_t count) const {
  auto value = static_cast<double>(count);
  return value < limit ? allowsLess : value > limit ? allowsMore : allowsEqual;
}

} // namespace pipeline_run
