#include "core/run/RequirementChecker.h"

#include "core/check/Postmortem.h"
#include "core/support/Text.h"

using namespace pipeline_run;

void RequirementChecker::trackOrigins(const Step *step) {
  llvm::StringMap<const Step *> previous = std::exchange(origins, {});
  llvm::StringSet<> unknown = std::exchange(ofUnknownOrigin, {});
  bool wasLost = std::exchange(isLost, false);
  for (const OpKind &kind :
       llvm::make_first_range(program.inventory().counts)) {
    auto known = previous.find(kind.name);
    if (wasLost || unknown.contains(kind.name))
      ofUnknownOrigin.insert(kind.name);
    else
      origins[kind.name] = known == previous.end() ? step : known->second;
  }
}

std::map<OpKind, size_t>
RequirementChecker::countForbidden(const Requirement &requirement) {
  std::map<OpKind, size_t> forbidden;
  for (const auto &[kind, count] : program.inventory().counts) {
    if (kind.isFeature() || !requirement.forbids(kind))
      continue;
    // Scalar and buffer ops of one name are lowered alike.
    OpKind plain{kind.name, Form::Plain};
    forbidden[kind.form == Form::Buffer && forbidden.contains(plain) ? plain
                                                                     : kind] +=
        count;
  }
  return forbidden;
}

mlir::Operation *RequirementChecker::findFirst(const OpKind &kind) {
  mlir::Operation *first = nullptr;
  program.module().walk<mlir::WalkOrder::PreOrder>([&](mlir::Operation *op) {
    first = op;
    return op->getName().getStringRef() == kind.name
               ? mlir::WalkResult::interrupt()
               : mlir::WalkResult::advance();
  });
  return first;
}

LogicalResult RequirementChecker::check(const Requirement &requirement,
                                        ArrayRef<Step> steps,
                                        const Twine &headline) {
  std::map<OpKind, size_t> forbidden = countForbidden(requirement);
  SmallVector<OpPattern> missing(
      llvm::make_filter_range(requirement.some, [&](const OpPattern &pattern) {
        return !program.inventory().has(pattern);
      }));
  if (forbidden.empty() && missing.empty())
    return success();

  size_t total = llvm::sum_of(llvm::make_second_range(forbidden));
  auto error = diagnostics.error(
      requirement.place,
      headline + ": " +
          (total ? "the IR holds " + countOf(total, "op") + " that it may not"
                 : "the IR holds no " +
                       listInWords(toStrings(missing), "and no")));
  Postmortem postmortem(program.inventory(), requirement, registry);
  for (const auto &[kind, count] : forbidden) {
    std::string note = std::to_string(count) + " " + kind.str();
    auto origin = origins.find(kind.name);
    const Step *creator = origin == origins.end() ? nullptr : origin->second;
    if (origin != origins.end())
      note += creator ? ", created by " + creator->label() : ", from the input";
    if (kind.name == mlir::UnrealizedConversionCastOp::getOperationName() &&
        count < total)
      note += "; such casts stay while other ops do";
    else
      note += postmortem.explain(
          kind, origin == origins.end() ? ArrayRef<Step>() : steps, creator);
    error.note(note, creator ? creator->place : Place());
  }
  for (const std::string &remedy : postmortem.remedies())
    error.note(remedy);
  if (total && !missing.empty())
    error.note("it also holds no " + listInWords(toStrings(missing), "and no"));
  return error;
}

LogicalResult RequirementChecker::reportUnlowerable(const Step &step) {
  std::map<OpKind, size_t> forbidden = countForbidden(*step.lowering->target);
  // Casts and terminators are left only because other ops are.
  auto isCause = [&](const OpKind &kind) {
    mlir::Operation *op = findFirst(kind);
    return !llvm::isa<mlir::UnrealizedConversionCastOp>(op) &&
           !op->hasTrait<mlir::OpTrait::IsTerminator>();
  };
  auto causes = llvm::to_vector(
      llvm::make_filter_range(llvm::make_first_range(forbidden), isCause));
  if (causes.empty())
    llvm::append_range(causes, llvm::make_first_range(forbidden));

  for (const OpKind &kind : causes)
    findFirst(kind)->emitError()
        << "cannot lower '" << kind.name << "' to " << step.argument << " ("
        << countOf(forbidden[kind], "op") << ")";
  auto error = diagnostics.error(step.place, step.label() + " failed");
  error.note("lower these ops with a step of your own before this one");
  step.noteIncludes(error);
  return error;
}
