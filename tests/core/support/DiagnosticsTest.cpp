#include "core/support/Diagnostics.h"
#include "tests/support/Catch.h"

using namespace pipeline_run;

static std::string printAt(const std::string &text, size_t offset) {
  std::string printed;
  llvm::raw_string_ostream os(printed);
  Diagnostics(os).error(
      {std::make_shared<Source>("f", text, Source::Origin::File), offset},
      "wrong");
  return printed;
}

TEST_CASE("the caret counts characters, and the column bytes") {
  CHECK(printAt("a\né: x", 6) == "f:2:5: error: wrong\né: x\n   ^\n");
}

TEST_CASE("a long run of stray continuation bytes has a caret too") {
  CHECK(printAt("ab" + std::string(300, '\x80'), 2) ==
        "f:1:3: error: wrong\nab...\n  ^\n");
}
