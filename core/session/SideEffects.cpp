#include "core/session/SideEffects.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace pipeline_run;
namespace json = llvm::json;

SideEffects::SideEffects(ArrayRef<Step> steps, Diagnostics &diagnostics)
    : diagnostics(diagnostics), outerListener(std::move(diagnostics.listener)),
      errorsBefore(diagnostics.errorCount()), printedBefore(countPrinted()) {
  for (const Step &step : steps) {
    places.push_back(step.place);
    for (const auto &scope : step.scopes)
      places.push_back(scope->place);
  }
  diagnostics.listener = [this](const Diagnostic &diagnostic) {
    heard.push_back(diagnostic);
    if (outerListener)
      outerListener(diagnostic);
  };
}

/// Counting bytes catches a plugin's pass too, which has no contract to tell.
uint64_t SideEffects::countPrinted() const {
  uint64_t bytes = 0;
  for (raw_ostream *stream : {&llvm::outs(), &llvm::errs()})
    bytes += stream->tell() - diagnostics.bytesPrintedTo(*stream);
  return bytes;
}

bool SideEffects::canBeReplayed() const {
  return diagnostics.errorCount() == errorsBefore &&
         countPrinted() == printedBefore;
}

// A diagnostic is [severity, message, notes, place]. The place is an index into
// `places`, or else file, line, column and source. Text is in hexadecimal,
// since it need not be UTF-8.

static json::Array encodeDiagnostics(ArrayRef<Diagnostic> diagnostics,
                                     ArrayRef<Place> places) {
  json::Array all;
  for (const Diagnostic &diagnostic : diagnostics) {
    json::Array fields{llvm::to_underlying(diagnostic.severity),
                       llvm::toHex(diagnostic.message)};
    fields.push_back(encodeDiagnostics(diagnostic.notes, places));
    const Place *place = llvm::find_if(places, [&](const Place &place) {
      return place && place.source->name() == diagnostic.file &&
             place.line() == diagnostic.line &&
             place.column() == diagnostic.column;
    });
    if (place != places.end())
      fields.push_back(place - places.begin());
    else
      fields.insert(fields.end(), json::Value(json::Array{
                                      llvm::toHex(diagnostic.file),
                                      diagnostic.line, diagnostic.column,
                                      llvm::toHex(diagnostic.sourceLine)}));
    all.push_back(std::move(fields));
  }
  return all;
}

static std::vector<Diagnostic> decodeDiagnostics(const json::Value &all,
                                                 ArrayRef<Place> places) {
  auto textOf = [](const json::Value &hex) {
    return llvm::fromHex(*hex.getAsString());
  };
  std::vector<Diagnostic> diagnostics;
  for (const json::Value &item : *all.getAsArray()) {
    const json::Array &fields = *item.getAsArray();
    std::optional<uint64_t> index = fields[3].getAsUINT64();
    Diagnostic &diagnostic = diagnostics.emplace_back(Diagnostic::at(
        index < places.size() && index ? places[*index] : Place(),
        Severity(*fields[0].getAsInteger()), textOf(fields[1])));
    diagnostic.notes = decodeDiagnostics(fields[2], places);
    if (const json::Array *place = fields[3].getAsArray()) {
      diagnostic.file = textOf((*place)[0]);
      diagnostic.line = *(*place)[1].getAsInteger();
      diagnostic.column = *(*place)[2].getAsInteger();
      diagnostic.sourceLine = textOf((*place)[3]);
    }
  }
  return diagnostics;
}

std::string SideEffects::save(ArrayRef<CachedStep> done) const {
  json::Array steps;
  for (const CachedStep &step : done)
    steps.push_back(json::Array{step.runs, unsigned(step.changed),
                                step.opsBefore, step.opsAfter});
  std::string text;
  llvm::raw_string_ostream(text) << json::Value(
      json::Object{{"diagnostics", encodeDiagnostics(heard, places)},
                   {"steps", std::move(steps)}});
  return text;
}

std::vector<CachedStep> SideEffects::replay(StringRef saved) {
  // The cache has checked that this very build wrote it.
  json::Value record = llvm::cantFail(json::parse(saved));
  const json::Object &fields = *record.getAsObject();
  for (Diagnostic &diagnostic :
       decodeDiagnostics(*fields.get("diagnostics"), places))
    diagnostics.report(std::move(diagnostic));
  std::vector<CachedStep> steps;
  for (const json::Value &item : *fields.getArray("steps")) {
    auto at = [&](size_t i) { return *(*item.getAsArray())[i].getAsUINT64(); };
    steps.push_back({unsigned(at(0)), at(1) != 0, at(2), at(3)});
  }
  return steps;
}

size_t pipeline_run::countStepsWithoutHostAccess(const Plan &plan,
                                                 ArrayRef<Step> steps) {
  // Without the permission, the planner and the guard have refused them all.
  if (!plan.allowsHostAccess)
    return steps.size();
  return steps
      .take_until([](const Step &step) {
        return step.kind == Step::Kind::Transform ||
               (step.pass &&
                (step.pass->isPipeline() || !step.contract ||
                 step.contract->source.place || step.contract->hostAccess ||
                 step.contract->runsPasses));
      })
      .size();
}
