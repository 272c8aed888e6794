#include "core/testing/Bound.h"

#include "tests/support/Catch.h"

using namespace pipeline_run;

namespace {

/// One letter for each count: whether the bound holds.
std::string verdicts(llvm::StringRef text, uint64_t around) {
  Bound bound = Bound::parse(text).value();
  std::string letters;
  for (uint64_t count : {around - 1, around, around + 1})
    letters += bound.holds(count) ? 'y' : 'n';
  return letters;
}

} // namespace

TEST_CASE("a bound is a relation, a number and a unit") {
  CHECK(verdicts("3", 3) == "nyn");
  CHECK(verdicts("== 3", 3) == "nyn");
  CHECK(verdicts("!=3", 3) == "yny");
  CHECK(verdicts("< 3", 3) == "ynn");
  CHECK(verdicts("> 3 kB", 3000) == "nny");
  CHECK(verdicts(">= 1.5KiB", 1536) == "nyy");
  CHECK(verdicts(" <= 2 MiB ", 2 << 20) == "yyn");
}

TEST_CASE("anything else is no bound") {
  for (const char *text : {"", "<=", "-1", "=> 1", "1 mib", "1.2.3", "few"})
    CHECK_FALSE(Bound::parse(text));
}
