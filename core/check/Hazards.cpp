#include "core/check/Findings.h"
#include "core/check/Triggers.h"
#include "core/support/Text.h"

using namespace pipeline_run;

static void checkAcknowledged(ArrayRef<Node> acknowledged,
                              const Findings &findings) {
  if (acknowledged.empty())
    return;
  std::vector<std::string> known;
  auto collect = [&](const ContractPtr &contract) {
    for (const Hazard &hazard :
         contract ? ArrayRef(contract->hazards) : ArrayRef<Hazard>())
      known.push_back(hazard.name);
  };
  for (const Step *step : findings.forecast.passes)
    collect(step->contract);
  for (const std::string &pass : findings.registry.contractNames())
    collect(findings.registry.findContract(pass));
  for (const Node &name : acknowledged)
    if (!llvm::is_contained(known, name.text))
      findings.diagnostics
          .warning(name.place, "there is no hazard '" + name.text + "'")
          .note(didYouMean(name.text, known));
}

static std::string describePlace(mlir::Operation *op) {
  std::string text = "the " + op->getName().getStringRef().str();
  if (auto place = op->getLoc()->findInstanceOf<mlir::FileLineColLoc>())
    text += (" at " + place.getFilename().strref() + ":" +
             Twine(place.getLine()) + ":" + Twine(place.getColumn()))
                .str();
  return text;
}

static void checkHazard(const Hazard &hazard, const Step &step, Program *input,
                        const Findings &findings) {
  mlir::Operation *shown = nullptr;
  if (!hazard.trigger.empty()) {
    if (std::vector<std::string> names = triggerNames();
        !llvm::is_contained(names, hazard.trigger)) {
      findings
          .report(Presence::Possible, step,
                  "the hazard '" + hazard.name + "' names a trigger '" +
                      hazard.trigger + "', which does not exist")
          .note("the triggers are " + listInWords(names, "and"));
      return;
    }
    shown = input ? findTrigger(hazard.trigger, input->module()) : nullptr;
    if (!shown)
      return;
  }
  findings
      .report(Presence::Possible, step,
              step.label() + " may miscompile this input: it " + hazard.effect)
      .note(shown ? describePlace(shown) + " is such a case" : "")
      .note(hazard.report.empty() ? "" : "reported at " + hazard.report)
      .note("remove the step, or test its result and write 'acknowledge: [" +
            hazard.name + "]' in the recipe");
}

void pipeline_run::checkHazards(const Findings &findings,
                                ArrayRef<Node> acknowledged, Program *input) {
  checkAcknowledged(acknowledged, findings);
  for (const Step *step : findings.forecast.passes) {
    if (step->isPicked || step->place.isBuiltIn())
      continue;
    for (const Hazard *hazard : findings.forecast.of(*step).hazards)
      if (llvm::none_of(acknowledged, [&](const Node &name) {
            return name.text == hazard->name;
          }))
        checkHazard(*hazard, *step, input, findings);
  }
}
