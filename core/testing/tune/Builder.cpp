// The plans that are expected form a tree of their steps:
//
//   differentiate ── batch{8} ─┬─ deallocate{arena} ── ...
//                │             └─ deallocate{liveness} ── ...
//                └── batch{32} ── ...
//
// A child that passes a fork of the tree sends the IR to the parent. Later
// children start from the deepest such snapshot on their path.

#include "core/testing/tune/Builder.h"

#include "core/support/Text.h"
#include "core/testing/Entry.h"

#include "llvm/Support/JSON.h"
#include "llvm/Support/xxhash.h"

namespace json = llvm::json;

namespace pipeline_run::tune {
namespace {

/// A scope that acts on its steps as a whole, as a fixpoint does.
bool bindsSteps(const Scope &scope) {
  return !llvm::is_contained(
      {Scope::Kind::Include, Scope::Kind::Stage, Scope::Kind::Anchor},
      scope.kind);
}

/// Whether a run can stop after `count` steps, and another go on from there.
bool canResumeAt(ArrayRef<Step> steps, size_t count) {
  return count == 0 || count == steps.size() ||
         llvm::none_of(steps[count].scopes, [&](const auto &scope) {
           return bindsSteps(*scope) &&
                  llvm::is_contained(steps[count - 1].scopes, scope);
         });
}

/// Element N stands for the first N steps.
std::vector<uint64_t> hashPrefixes(ArrayRef<Step> steps) {
  std::vector<uint64_t> hashes{0};
  for (auto [position, step] : llvm::enumerate(steps)) {
    std::string text;
    llvm::raw_string_ostream os(text);
    os << hashes.back() << '\0' << step.summary() << '\0'
       << (step.schedule ? step.schedule->text() : "");
    for (const std::shared_ptr<const Scope> &scope : step.scopes) {
      if (!bindsSteps(*scope) && scope->kind != Scope::Kind::Anchor)
        continue;
      bool goesOn = bindsSteps(*scope) && position > 0 &&
                    llvm::is_contained(steps[position - 1].scopes, scope);
      os << '\0' << static_cast<int>(scope->kind) << goesOn << scope->maxRounds
         << scope->name << llvm::join(toStrings(scope->has), ",");
    }
    hashes.push_back(llvm::xxh3_64bits(text));
  }
  return hashes;
}

std::string printToText(Program &program, bool withLocations) {
  std::string text;
  llvm::raw_string_ostream os(text);
  program.printWhole(os, withLocations);
  return text;
}

/// Fills in what a snapshot knows of the entry. It also keeps the clock, which
/// stands still while it prints.
class SnapshotTaker : public Entry {
public:
  SnapshotTaker(StringRef name, Snapshot start)
      : Entry(name), current(std::move(start)) {}

  void beforeStep(const Step &, Program &program) override {
    double start = nowMs();
    note(program);
    current.ms -= nowMs() - start;
  }

  ExitStatus timed(function_ref<ExitStatus()> work) {
    double start = nowMs();
    ExitStatus status = work();
    current.ms += nowMs() - start;
    return status;
  }

  /// `role` is a number of steps, or a word for a result. Results are compared,
  /// so they have no locations.
  void send(json::Value role, Program &program, const Channel &channel) {
    note(program);
    std::string ir =
        printToText(program, /*withLocations=*/!role.getAsString());
    json::Value message =
        json::Object{{"role", std::move(role)},
                     {"ir", validUTF8(ir)},
                     {"ms", current.ms},
                     {"definition", validUTF8(current.definition)},
                     {"first signature", current.firstSignature},
                     {"signature", current.signature}};
    channel.send(llvm::formatv("{0}", message).str());
  }

  bool hasSeenEntry() const { return !current.signature.empty(); }

private:
  void note(Program &program) {
    if (!getName().empty())
      track(program);
    if (!getSignature())
      return;
    current.signature = spell(getSignature());
    if (!current.definition.empty())
      return;
    current.definition = printToText(program, /*withLocations=*/true);
    current.firstSignature = current.signature;
  }

  Snapshot current;
};

Snapshot readSnapshot(const json::Object &message) {
  auto text = [&](StringRef key) { return message.getString(key)->str(); };
  return {text("ir"), *message.getNumber("ms"), text("definition"),
          text("first signature"), text("signature")};
}

json::Object readMessage(StringRef text) {
  return std::move(*cantFail(json::parse(text)).getAsObject());
}

} // namespace

ChildOptions silently(double timeoutSeconds) {
  return {ChildOptions::Output::Capture, timeoutSeconds};
}

void sendProblem(const Problem &problem, const Channel &channel) {
  json::Value message =
      json::Object{{"status", static_cast<int>(problem.status)},
                   {"summary", validUTF8(problem.summary)},
                   {"log", validUTF8(problem.log)},
                   {"misuse", problem.isMisuse}};
  channel.send(llvm::formatv("problem{0}", message).str());
}

std::optional<Problem> receiveProblem(const ChildResult &child,
                                      StringRef what) {
  for (StringRef text : child.messages) {
    if (!text.consume_front("problem"))
      continue;
    json::Object message = readMessage(text);
    return Problem{static_cast<Status>(*message.getInteger("status")),
                   message.getString("summary")->str(),
                   message.getString("log")->str(),
                   *message.getBoolean("misuse")};
  }
  if (child.accident.empty())
    return std::nullopt;
  return Problem::fromAccident(what, child.accident, child.output);
}

uint64_t Builder::identify(const Plan &plan) {
  return hashPrefixes(plan.steps).back();
}

void Builder::expect(const Plan &plan) {
  std::vector<uint64_t> prefixes = hashPrefixes(plan.steps);
  size_t last = 0;
  for (size_t count : llvm::seq<size_t>(1, prefixes.size()))
    if (canResumeAt(plan.steps, count))
      continuations[prefixes[std::exchange(last, count)]].insert(
          prefixes[count]);
  // To end is a way to go on, too.
  continuations[prefixes.back()].insert(0);
}

void Builder::buildInChild(const Plan &plan, ArrayRef<uint64_t> prefixes,
                           const Channel &channel) {
  Invocation &invocation = environment.invocation;
  size_t reportedBefore = invocation.diagnostics.all().size();
  auto require = [&](ExitStatus status) {
    if (status == ExitStatus::Done)
      return;
    Problem problem = Problem::fromErrors(
        invocation.diagnostics.all().drop_front(reportedBefore));
    problem.isMisuse = status == ExitStatus::Misuse;
    if (status == ExitStatus::Crashed)
      problem.status = Status::Crashed;
    sendProblem(problem, channel);
    channel.finish();
  };
  if (failed(invocation.check(plan, &input)))
    require(ExitStatus::Misuse);

  ArrayRef<Step> steps = plan.steps;
  size_t done = steps.size();
  while (done > 0 &&
         !(canResumeAt(steps, done) && snapshots.contains(prefixes[done])))
    --done;
  Snapshot start = done ? snapshots[prefixes[done]] : Snapshot();
  Program *program =
      done ? invocation.parse(start.ir, "<shared steps>") : &input;
  require(program ? ExitStatus::Done : ExitStatus::Failed);

  SnapshotTaker taker(entry, std::move(start));
  // The last run checks the target, even if it has no steps left.
  for (size_t end = std::min(done + 1, steps.size()); end <= steps.size();
       ++end) {
    bool isFork =
        canResumeAt(steps, end) && continuations[prefixes[end]].size() > 1;
    if (!isFork && end < steps.size())
      continue;
    require(taker.timed([&] {
      RunOptions run{steps.slice(done, end - done)};
      if (!entry.empty())
        run.observers.push_back(&taker);
      return invocation.run(plan, *program, run);
    }));
    if (isFork)
      taker.send(static_cast<int64_t>(end), *program, channel);
    done = end;
  }
  taker.send("output", *program, channel);
  if (entry.empty())
    return;
  if (!taker.hasSeenEntry())
    require(taker.reportAbsence(*program, invocation.diagnostics));
  require(taker.timed([&] {
    return environment.finishLowering(*program, Environment::Frees::Add,
                                      &taker);
  }));
  taker.send("lowered", *program, channel);
}

Build Builder::build(const Plan &plan, double timeoutSeconds) {
  expect(plan);
  std::vector<uint64_t> prefixes = hashPrefixes(plan.steps);
  ChildResult child =
      runInChild(silently(timeoutSeconds), [&](const Channel &channel) {
        buildInChild(plan, prefixes, channel);
      });

  Build build{.problem = receiveProblem(child, "the recipe")};
  for (StringRef text : child.messages) {
    if (text.starts_with("problem"))
      continue;
    json::Object message = readMessage(text);
    if (std::optional<int64_t> count = message.getInteger("role"))
      snapshots[prefixes[*count]] = readSnapshot(message);
    else
      (message.getString("role") == "output" ? build.output : build.lowered) =
          readSnapshot(message);
  }
  return build;
}

llvm::Expected<double> Builder::time(const Plan &plan, double timeoutSeconds) {
  ChildResult child =
      runInChild(silently(timeoutSeconds), [&](const Channel &channel) {
        double start = nowMs();
        Entry followed(entry);
        RunOptions run;
        if (!entry.empty())
          run.observers.push_back(&followed);
        if (environment.invocation.run(plan, input, run) != ExitStatus::Done)
          return;
        if (!entry.empty() &&
            (environment.finishLowering(input, Environment::Frees::Add,
                                        &followed) != ExitStatus::Done ||
             failed(JitFunction::compile(
                 {input.module(), followed.getName(), followed.getSignature()},
                 environment.callOptions.jit, JitFunction::Heap::Plain))))
          return;
        channel.send(std::to_string(nowMs() - start));
      });
  if (child.messages.empty())
    return llvm::createStringError(child.accident.empty() ? "failed"
                                                          : child.accident);
  return std::strtod(child.messages.front().c_str(), nullptr);
}

} // namespace pipeline_run::tune
