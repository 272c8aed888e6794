#ifndef PIPELINE_RUN_CORE_SUPPORT_CLOCK_H
#define PIPELINE_RUN_CORE_SUPPORT_CLOCK_H

#include <chrono>
#include <ctime>

namespace pipeline_run {

/// A measured span, in milliseconds. CPU time is that of all threads.
struct Interval {
  double startMs = 0, wallMs = 0, cpuMs = 0;

  /// Adds a later span's times; the start stays the first one's.
  Interval &operator+=(const Interval &later) {
    return *this = {wallMs > 0 ? startMs : later.startMs, wallMs + later.wallMs,
                    cpuMs + later.cpuMs};
  }
};

/// Milliseconds since the first call.
inline double nowMs() {
  using Clock = std::chrono::steady_clock;
  static const Clock::time_point origin = Clock::now();
  return std::chrono::duration<double, std::milli>(Clock::now() - origin)
      .count();
}

class Stopwatch {
public:
  Interval elapsed() const {
    return {startMs, nowMs() - startMs, cpuNowMs() - cpuStartMs};
  }

private:
  static double cpuNowMs() {
    return 1e3 * double(std::clock()) / CLOCKS_PER_SEC;
  }

  double startMs = nowMs(), cpuStartMs = cpuNowMs();
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_CLOCK_H
