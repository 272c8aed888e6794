#ifndef PIPELINE_RUN_CORE_SUPPORT_DIAGNOSTICS_H
#define PIPELINE_RUN_CORE_SUPPORT_DIAGNOSTICS_H

#include "core/support/Source.h"

#include "llvm/ADT/StringSet.h"

namespace pipeline_run {

enum class Severity { Note, Remark, Warning, Error };

StringRef toString(Severity severity);

struct Diagnostic {
  Severity severity;
  std::string message;
  /// Empty if the diagnostic has no place.
  std::string file;
  unsigned line = 0, column = 0;
  std::string sourceLine;
  std::vector<Diagnostic> notes;

  static Diagnostic at(const Place &place, Severity severity,
                       const Twine &message);

  /// Prints it with its source line, caret and notes.
  void print(raw_ostream &os) const;
};

/// Prints diagnostics as they come, and keeps them for reports and tests.
class Diagnostics {
public:
  /// Gathers notes, and reports the diagnostic at the end of its lifetime.
  class Builder {
  public:
    Builder(Diagnostics &owner, Diagnostic diagnostic)
        : owner(&owner), diagnostic(std::move(diagnostic)) {}
    Builder(Builder &&other) noexcept
        : owner(std::exchange(other.owner, nullptr)),
          diagnostic(std::move(other.diagnostic)) {}
    ~Builder();

    /// Adds a note, unless `text` is empty.
    Builder &note(const Twine &text, const Place &place = {});
    operator LogicalResult() const { return failure(); }

  private:
    Diagnostics *owner;
    Diagnostic diagnostic;
  };

  /// While it lives, a note is added to every diagnostic: where an include
  /// stands, for example.
  class Context {
  public:
    Context(Diagnostics &owner, const Twine &text, const Place &place);
    Context(const Context &) = delete;
    ~Context() { owner.context.pop_back(); }

  private:
    Diagnostics &owner;
  };

  explicit Diagnostics(raw_ostream &os) : os(os) {}

  Builder emit(Severity severity, const Place &place, const Twine &message) {
    return {*this, Diagnostic::at(place, severity, message)};
  }
  Builder error(const Place &place, const Twine &message) {
    return emit(Severity::Error, place, message);
  }
  Builder error(const Twine &message) { return error({}, message); }
  Builder warning(const Place &place, const Twine &message) {
    return emit(Severity::Warning, place, message);
  }

  /// Prints and keeps `diagnostic`, unless the same one came before.
  void report(Diagnostic diagnostic);

  ArrayRef<Diagnostic> all() const { return reported; }
  /// Counts repeated errors too, so a rise shows that something went wrong.
  unsigned errorCount() const { return errors; }

  /// Warnings become errors.
  bool strict = false;
  /// Only errors are printed.
  bool quiet = false;
  /// Called before anything is printed, to clear a progress line.
  std::function<void()> beforePrinting;
  /// Hears of each diagnostic, even one that came before.
  std::function<void(const Diagnostic &)> listener;

  /// How many bytes it has printed to `stream`.
  uint64_t bytesPrintedTo(const raw_ostream &stream) const {
    return &stream == &os ? printedBytes : 0;
  }

private:
  raw_ostream &os;
  std::vector<Diagnostic> reported;
  std::vector<Diagnostic> context;
  llvm::StringSet<> seen;
  unsigned errors = 0;
  uint64_t printedBytes = 0;
};

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_SUPPORT_DIAGNOSTICS_H
