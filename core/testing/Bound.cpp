#include "core/testing/Bound.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

using namespace llvm;

namespace pipeline_run {

std::optional<double> parseSize(StringRef text) {
  StringRef rest = text.trim();
  StringRef number = rest.substr(0, rest.find_first_not_of("0123456789."));
  double unit = StringSwitch<double>(rest.drop_front(number.size()).ltrim())
                    .Cases({"", "B", "bytes"}, 1)
                    .Cases({"kB", "KB"}, 1e3)
                    .Case("MB", 1e6)
                    .Case("GB", 1e9)
                    .Case("KiB", 0x1p10)
                    .Case("MiB", 0x1p20)
                    .Case("GiB", 0x1p30)
                    .Default(0);
  double count = 0;
  if (unit == 0 || number.empty() || !to_float(number, count))
    return std::nullopt;
  return count * unit;
}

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
