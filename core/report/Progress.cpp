#include "core/report/Progress.h"

#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Process.h"

using namespace pipeline_run;
using namespace std::chrono_literals;

bool Progress::isPossible() {
  const char *terminal = std::getenv("TERM");
  return llvm::sys::Process::StandardErrIsDisplayed() &&
         (!terminal || StringRef(terminal) != "dumb");
}

Progress::Progress(size_t stepCount, Diagnostics &diagnostics)
    : stepCount(stepCount), diagnostics(diagnostics),
      ticker([this] { tick(); }) {
  diagnostics.beforePrinting = [this] {
    std::scoped_lock lock(mutex);
    clear();
  };
}

Progress::~Progress() {
  diagnostics.beforePrinting = nullptr;
  {
    std::scoped_lock lock(mutex);
    stopping = true;
    clear();
  }
  wake.notify_one();
  ticker.join();
  terminal.clear_error();
}

void Progress::show(std::string activity) {
  std::scoped_lock lock(mutex);
  current = std::move(activity);
}

void Progress::beforeStep(const Step &step, Program &) {
  show(llvm::formatv("[{0}/{1}] {2}", step.number, stepCount, step.name));
}

void Progress::clear() {
  if (std::exchange(visible, false))
    terminal << "\r\033[K";
}

void Progress::tick() {
  std::unique_lock lock(mutex);
  for (auto pause = 1000ms;
       !wake.wait_for(lock, pause, [&] { return stopping; }); pause = 100ms) {
    terminal << llvm::formatv("\r{0,5:F1} s  {1}\033[K", nowMs() / 1e3,
                              StringRef(current).take_front(64))
                    .str();
    visible = true;
  }
}
