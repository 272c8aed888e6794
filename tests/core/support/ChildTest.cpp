#include "core/support/Child.h"

#include "tests/support/Catch.h"

#include <csignal>
#include <unistd.h>

using namespace pipeline_run;

TEST_CASE("an accident stays in its child, and results come in order") {
  std::string large(1 << 20, 'x');
  std::vector<ChildResult> results;
  runInChildren(
      4, 4, {ChildOptions::Output::Capture, 1.0},
      [&](size_t index, const Channel &channel) {
        channel.send(std::to_string(index));
        std::puts("printed");
        if (index == 0)
          pause();
        if (index == 1)
          std::raise(SIGSEGV);
        if (index == 2)
          _exit(0);
        channel.send(large);
      },
      [&](size_t, ChildResult result) {
        results.push_back(std::move(result));
      });

  REQUIRE(results.size() == 4);
  CHECK(results[0].accident == "timed out after 1 s");
  CHECK(results[1].accident == "crashed (Segmentation fault)");
  CHECK(results[2].accident == "exited with status 0");
  CHECK(results[3].accident.empty());
  CHECK(results[3].messages.back() == large);
  for (size_t index = 0; index < results.size(); ++index) {
    CHECK(results[index].messages.at(0) == std::to_string(index));
    CHECK(results[index].output == "printed\n");
  }
}
