#include "core/support/Text.h"
#include "core/support/Files.h"
#include "tests/support/Catch.h"

using namespace pipeline_run;
using namespace std::string_literals;

TEST_CASE("the nearest name is near, or there is none") {
  std::vector<std::string> names{"canonicalize", "convert-scf-to-cf", "cse"};
  CHECK(nearestName("canonicalise", names) == "canonicalize");
  CHECK(nearestName("CSE", names) == "cse");
  CHECK(nearestName("scf-to-cf", names) == "convert-scf-to-cf");
  CHECK(nearestName("vectorize", names).empty());
}

TEST_CASE("shell words survive quoting") {
  CHECK(shellQuote("a/b.mlir") == "a/b.mlir");
  CHECK(shellQuote("it's here") == "'it'\\''s here'");
  CHECK(shellQuote("") == "''");
}

static std::string decode(const std::string &bytes) {
  Diagnostics diagnostics(llvm::nulls());
  return decodeText({bytes, "file"}, diagnostics).value_or("refused");
}

TEST_CASE("text is decoded by its byte-order mark, with no guessing") {
  CHECK(decode("a\r\nb\rc") == "a\nb\nc");
  CHECK(decode("\xEF\xBB\xBFxy") == "xy");
  CHECK(decode("\xFF\xFEx\0\xE9\0"s) == "xé");
  CHECK(decode("\xFE\xFF\0x\0\xE9"s) == "xé");
  CHECK(decode("x\0y\0"s) == "refused");
  CHECK(decode("\xFF\xFEx\0y"s) == "refused");
}
