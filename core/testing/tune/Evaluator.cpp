#include "core/testing/tune/Evaluator.h"

#include "core/jit/Timing.h"
#include "core/testing/Reference.h"

#include "mlir/AsmParser/AsmParser.h"
#include "llvm/Support/xxhash.h"

namespace pipeline_run::tune {
namespace {

// What takes this many times as long as its like, and that much more, can't win
// and is taken to hang.
constexpr double patience = 20, compileGraceSeconds = 10, callGraceSeconds = 3;
/// While there is nothing to go by.
constexpr double firstLimitSeconds = 60;

/// An invocation like `model` whose diagnostics are kept, and not printed.
struct SilentInvocation : Invocation {
  explicit SilentInvocation(Invocation &model)
      : Invocation(model.session, llvm::nulls(), model.options) {
    loader.includeFolders = model.loader.includeFolders;
    diagnostics.strict = model.diagnostics.strict;
  }

  Problem explain(ExitStatus status) const {
    Problem problem = Problem::fromErrors(diagnostics.all());
    problem.isMisuse = status == ExitStatus::Misuse;
    return problem;
  }
};

Problem blameCall(const CallResult &call, StringRef entry) {
  if (call.status == CallResult::Status::Crashed)
    return Problem::fromAccident("the call", call.problem, call.output);
  return {Status::Wrong, call.describeProblem(entry), call.output};
}

} // namespace

/// What every configuration with one signature has to compute.
struct Evaluator::Expectation {
  Expectation(Invocation &model, StringRef entry)
      : invocation(model), reference(entry) {}

  SilentInvocation invocation;
  Reference reference;
  std::optional<Problem> problem;
};

Evaluator::Evaluator(const Recipe &recipe, const Space &space, Program &input,
                     const Environment &environment, Options options)
    : recipe(recipe), space(space), input(input), environment(environment),
      options(std::move(options)),
      builder(input, this->options.call.entry, environment) {}

Evaluator::~Evaluator() = default;

double Evaluator::limitCompilation() const {
  double usual = slowestBuildMs > 0
                     ? compileGraceSeconds + patience * slowestBuildMs / 1000
                     : firstLimitSeconds;
  return std::min(options.timeoutSeconds.value_or(usual),
                  options.secondsAvailable());
}

double Evaluator::limitCall(const Expectation &expectation) const {
  double usual =
      callGraceSeconds +
      patience * expectation.reference.getCall().timesMs.front() / 1000;
  return std::min(options.timeoutSeconds.value_or(usual),
                  options.secondsAvailable());
}

Evaluator::Planned Evaluator::plan(const Point &point) {
  SilentInvocation planner(environment.invocation);
  PlanOptions planOptions = environment.planOptions;
  planOptions.settings = space.apply(point, planOptions.settings);
  std::optional<Plan> plan = planner.plan(recipe, planOptions);
  return {std::move(plan), planner.explain(ExitStatus::Misuse)};
}

void Evaluator::evaluate(Candidate &candidate) {
  candidate.measurement = std::make_shared<Measurement>();
  candidate.measurement->origin = candidate.number;
  candidate.compileTimes = std::make_shared<Series>();
  Planned planned = plan(candidate.point);
  if (!planned.plan) {
    candidate.measurement->problem = planned.problem;
    return;
  }
  auto [first, isNewPlan] =
      byPlan.try_emplace(Builder::identify(*planned.plan), candidate);
  if (!isNewPlan) {
    candidate.measurement = first->second.measurement;
    candidate.compileTimes = first->second.compileTimes;
    return;
  }

  announced.insert(candidate.point);
  for (const Point &near : space.turnEachKnob(candidate.point))
    if (announced.insert(near).second)
      if (std::optional<Plan> other = plan(near).plan)
        builder.expect(*other);
  Build build = builder.build(*planned.plan, limitCompilation());
  candidate.measurement->ir = build.output.ir;
  candidate.measurement->problem = build.problem;
  if (build.problem)
    return;

  bool calls = !options.call.entry.empty();
  double buildMs = calls ? build.lowered.ms : build.output.ms;
  slowestBuildMs = std::max(slowestBuildMs, buildMs);
  if (calls) {
    auto [known, isNewIR] = byIR.try_emplace(
        llvm::xxh3_64bits(build.lowered.firstSignature + build.lowered.ir),
        candidate.measurement);
    if (isNewIR)
      known->second->problem = measure(build.lowered, known->second);
    // A repeated compilation that fails is a problem of its own steps only.
    candidate.measurement = first->second.measurement =
        options.timesCompilation && !isNewIR
            ? std::make_shared<Measurement>(*known->second)
            : known->second;
  }

  Measurement &measurement = *candidate.measurement;
  if (!options.timesCompilation || measurement.problem) {
    candidate.compileTimes->add(buildMs + measurement.codegenMs);
    return;
  }
  timers[candidate.compileTimes.get()] = {
      candidate.measurement, "the recipe",
      [this, whole = std::move(*planned.plan)] {
        return builder.time(whole, limitCompilation());
      }};
  measurement.problem = takeTime(*candidate.compileTimes, std::nullopt);
}

const Evaluator::Expectation &
Evaluator::findExpectation(const Snapshot &snapshot) {
  std::unique_ptr<Expectation> &known = expectations[snapshot.firstSignature];
  if (known)
    return *known;
  known =
      std::make_unique<Expectation>(environment.invocation, options.call.entry);
  Environment own{known->invocation, environment.planOptions,
                  environment.callOptions};
  own.reference = environment.reference;
  own.callOptions.child.timeoutSeconds =
      std::min(options.timeoutSeconds.value_or(firstLimitSeconds),
               options.secondsAvailable());

  ExitStatus status = ExitStatus::Failed;
  if (Program *program =
          own.invocation.parse(snapshot.definition, "<reference>")) {
    known->reference.offer(*program);
    own.invocation.release(*program);
    status = known->reference.evaluate(options.call.arguments, own);
  }
  if (status != ExitStatus::Done) {
    known->problem = known->invocation.explain(status);
    if (status != ExitStatus::Misuse)
      known->problem->summary.insert(0, "there is no reference: ");
  }
  return *known;
}

std::optional<Problem>
Evaluator::measure(const Snapshot &lowered,
                   const std::shared_ptr<Measurement> &measurement) {
  const Expectation &expectation = findExpectation(lowered);
  if (expectation.problem)
    return expectation.problem;

  // These types have to outlive the candidate's own context.
  auto signature = llvm::dyn_cast_if_present<mlir::FunctionType>(
      mlir::parseType(lowered.signature, &input.context()));
  if (!signature)
    return Problem{Status::Failed, "cannot call " + lowered.signature};
  StringRef entry = StringRef(options.call.entry).ltrim('@');
  if (!arguments.contains(lowered.signature)) {
    std::vector<Array> arrays;
    llvm::Error error = checkCallable(signature);
    if (!error)
      error = readArguments(options.call.arguments, entry, signature)
                  .moveInto(arrays);
    if (error)
      return Problem{Status::Failed, llvm::toString(std::move(error))};
    arguments[lowered.signature] = std::move(arrays);
  }
  ArrayRef<Array> given = arguments[lowered.signature];

  SilentInvocation invocation(environment.invocation);
  Program *program = invocation.parse(lowered.ir, "<lowered>");
  if (!program)
    return invocation.explain(ExitStatus::Failed);
  LoweredFunction function{program->module(), entry.str(), signature};

  // LLVM may crash or hang as well, so it has its first go in a child.
  CallOptions callOptions = environment.capturing().callOptions;
  callOptions.child.timeoutSeconds = limitCall(expectation);
  double limit = std::min(limitCompilation() + limitCall(expectation),
                          options.secondsAvailable());
  ChildResult child = runInChild(silently(limit), [&](const Channel &channel) {
    FailureOr<CallResult> call = callFunction(function, given, callOptions);
    if (failed(call)) {
      // An error without a place goes to the context of the signature.
      std::vector<Diagnostic> errors = invocation.diagnostics.all();
      llvm::append_range(errors, environment.diagnostics.all());
      return sendProblem(Problem::fromErrors(errors), channel);
    }
    if (!call->hasReturned())
      return sendProblem(blameCall(*call, entry), channel);
    channel.send(std::to_string(call->heap.peakBytes));
    channel.send(std::to_string(call->compileMs));
    if (std::optional<std::string> difference =
            expectation.reference.compare(*call, options.tolerance))
      return sendProblem({Status::Wrong, *difference}, channel);
    for (unsigned position : call->writtenPositions)
      channel.send(std::to_string(position));
  });
  if (child.messages.size() >= 2) {
    measurement->peakBytes = std::stoull(child.messages[0]);
    measurement->codegenMs = std::stod(child.messages[1]);
  }
  if (std::optional<Problem> problem =
          receiveProblem(child, "the compiled code"))
    return problem;
  std::vector<unsigned> written;
  for (const std::string &position : llvm::drop_begin(child.messages, 2))
    written.push_back(std::stoul(position));

  // The code stays in this process, so that each turn is a fork of it.
  FailureOr<JitFunction> code = JitFunction::compile(
      function, environment.callOptions.jit, JitFunction::Heap::Plain);
  if (failed(code))
    return invocation.explain(ExitStatus::Failed);
  timers[&measurement->callTimes] = {
      measurement, "a timed call",
      [this, &expectation, signature, given, written,
       kept = std::make_shared<JitFunction>(std::move(*code))] {
        // A turn is a few calls.
        double limit =
            std::min(4 * limitCall(expectation), options.secondsAvailable());
        return timeBriefly({*kept, signature, given, written},
                           {environment.callOptions.jit, silently(limit)});
      }};
  return takeTime(measurement->callTimes, std::nullopt);
}

std::optional<Problem> Evaluator::takeTime(Series &series,
                                           std::optional<unsigned> round) {
  const Timer &timer = timers.at(&series);
  llvm::Expected<double> ms = timer.run();
  if (!ms)
    return Problem::fromAccident(timer.subject, llvm::toString(ms.takeError()));
  series.add(*ms, round);
  return std::nullopt;
}

void Evaluator::repeat(Series &series, unsigned round,
                       function_ref<bool()> isCancelled) {
  if (std::optional<Problem> problem = takeTime(series, round);
      problem && !isCancelled())
    timers.at(&series).measurement->problem = problem;
}

} // namespace pipeline_run::tune
