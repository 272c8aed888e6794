#include "core/check/Remedies.h"

using namespace pipeline_run;

bool pipeline_run::getsRidOf(const ContractCase &effects, const OpKind &kind) {
  if (covers(effects.keeps, kind))
    return false;
  return covers(effects.removes, kind) ||
         (kind.form == Form::Tensor && covers(effects.bufferizes, kind));
}

std::optional<Lowering> pipeline_run::findLowering(const OpKind &kind,
                                                   Registry &registry) {
  for (const std::string &pass : registry.contractNames()) {
    ContractPtr contract = registry.findContract(pass);
    if (contract->kind != Contract::Kind::Lowering)
      continue;
    for (const ContractCase &effects : contract->cases) {
      if (!getsRidOf(effects, kind))
        continue;
      bool needsOption =
          !effects.optionValue.empty() && effects.optionValue != "null";
      return Lowering{
          pass, needsOption ? effects.option + "=" + effects.optionValue : ""};
    }
  }
  return std::nullopt;
}

std::string pipeline_run::unmatchedAnchorMessage(StringRef anchor) {
  return ("the anchor '" + anchor +
          "' matches no op, so the steps under it do nothing")
      .str();
}
