// Sizes as users write them. A limit in a pass's option must mean what it means
// in a flag or a test, so `core/` includes this one header of `passes/`.

#ifndef PIPELINE_RUN_PASSES_SUPPORT_BYTESIZE_H
#define PIPELINE_RUN_PASSES_SUPPORT_BYTESIZE_H

#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"

#include <optional>

namespace pipeline_run {

/// A count with an optional unit: "3", "2 MiB". Units are B, kB, MB and GB, in
/// powers of 1000, and KiB, MiB and GiB.
inline std::optional<double> parseSize(llvm::StringRef text) {
  llvm::StringRef number = text.trim().take_until(
      [](char c) { return c == ' ' || llvm::StringRef("bBkKMG").contains(c); });
  llvm::StringRef suffix = text.trim().drop_front(number.size()).ltrim();
  double unit = llvm::StringSwitch<double>(suffix)
                    .Cases({"", "B", "bytes"}, 1)
                    .Cases({"kB", "KB"}, 1e3)
                    .Case("MB", 1e6)
                    .Case("GB", 1e9)
                    .Case("KiB", 0x1p10)
                    .Case("MiB", 0x1p20)
                    .Case("GiB", 0x1p30)
                    .Default(0);
  double count = 0;
  if (unit == 0 || number.find_first_of("0123456789.") != 0 ||
      !llvm::to_float(number, count))
    return std::nullopt;
  return count * unit;
}

} // namespace pipeline_run

#endif // PIPELINE_RUN_PASSES_SUPPORT_BYTESIZE_H
