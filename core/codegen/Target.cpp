#include "core/codegen/Target.h"

#include "core/support/Text.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/Targets.h"
#include "llvm/MC/MCSubtargetInfo.h"
#include "llvm/MC/TargetRegistry.h"
#include "llvm/Support/TargetSelect.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/TargetParser/Host.h"

#include <mutex>

using namespace llvm;

namespace pipeline_run {
namespace {

/// Each back end named here is linked in, which costs start-up time.
void initializeBackEnds() {
#define INITIALIZE(NAME)                                                       \
  LLVMInitialize##NAME##TargetInfo();                                          \
  LLVMInitialize##NAME##Target();                                              \
  LLVMInitialize##NAME##TargetMC();                                            \
  LLVMInitialize##NAME##AsmPrinter();                                          \
  LLVMInitialize##NAME##AsmParser()
  static std::once_flag once;
  std::call_once(once, [] {
    InitializeNativeTarget();
    InitializeNativeTargetAsmPrinter();
    InitializeNativeTargetAsmParser();
#if LLVM_HAS_X86_TARGET
    INITIALIZE(X86);
#endif
#if LLVM_HAS_AARCH64_TARGET
    INITIALIZE(AArch64);
#endif
#if LLVM_HAS_RISCV_TARGET
    INITIALIZE(RISCV);
#endif
#if LLVM_HAS_WEBASSEMBLY_TARGET
    INITIALIZE(WebAssembly);
#endif
  });
#undef INITIALIZE
}

std::string suggest(StringRef typo, ArrayRef<std::string> known) {
  std::string question = didYouMean(typo, known);
  return question.empty() ? question : "; " + question;
}

Expected<const llvm::Target *> findBackEnd(const Triple &triple) {
  initializeBackEnds();
  std::string ignored;
  if (const llvm::Target *found = TargetRegistry::lookupTarget(triple, ignored))
    return found;

  SmallVector<std::string> known;
  for (const llvm::Target &backEnd : TargetRegistry::targets()) {
    StringRef name = backEnd.getName();
    known.push_back(name == "x86-64" ? "x86_64"
                    : name == "x86"  ? "i686"
                                     : name.str());
  }
  llvm::sort(known);
  return createStringError("no back end for the triple '" + triple.str() +
                           "' (the architectures are " +
                           listInWords(known, "and") + ")" +
                           suggest(triple.getArchName(), known));
}

std::string joinSorted(SmallVector<std::string> features) {
  llvm::sort(features);
  return join(features, ",");
}

std::string getHostFeatures() {
  SmallVector<std::string> features;
  for (const auto &feature : sys::getHostCPUFeatures())
    features.push_back((feature.second ? "+" : "-") + feature.first().str());
  return joinSorted(std::move(features));
}

StringRef getBaselineCPU(const Triple &triple) {
  if (triple.isRISCV())
    return triple.isArch64Bit() ? "generic-rv64" : "generic-rv32";
  return triple.getArch() == Triple::x86_64 ? "x86-64" : "generic";
}

/// The features of `cpu`, or an error if the back end does not know it.
Expected<std::string> getFeatures(const Triple &triple, StringRef cpu) {
  Expected<const llvm::Target *> backEnd = findBackEnd(triple);
  if (!backEnd)
    return backEnd.takeError();

  // Asking about an unknown CPU would print LLVM's own warning.
  StringRef baseline = getBaselineCPU(triple);
  std::unique_ptr<MCSubtargetInfo> info(
      (*backEnd)->createMCSubtargetInfo(triple, baseline, ""));
  if (!info->isCPUStringValid(cpu)) {
    SmallVector<std::string> known;
    for (const SubtargetSubTypeKV &entry : info->getAllProcessorDescriptions())
      known.emplace_back(entry.Key);
    return createStringError("unknown CPU '" + cpu + "' for " +
                             triple.getArchName() + suggest(cpu, known));
  }

  // Some RISC-V CPUs are only models for scheduling, and lack even
  // multiplication; operating systems ask for the "GC" extensions.
  info.reset((*backEnd)->createMCSubtargetInfo(triple, cpu, ""));
  bool needsGC =
      triple.isRISCV() && !triple.isOSUnknown() && !info->checkFeatures("+m");
  info.reset((*backEnd)->createMCSubtargetInfo(
      triple, cpu, needsGC ? "+m,+a,+f,+d,+c" : ""));
  if (triple.getArch() == Triple::x86_64 && !info->checkFeatures("+64bit"))
    return createStringError("the CPU '" + cpu + "' cannot run 64-bit code");
  if (triple.isRISCV() && info->checkFeatures("+64bit") != triple.isArch64Bit())
    return createStringError("the CPU '" + cpu + "' cannot run " +
                             triple.getArchName() + " code");

  SmallVector<std::string> features;
  for (const SubtargetFeatureKV &feature : info->getEnabledProcessorFeatures())
    features.push_back(std::string("+") + feature.Key);
  return joinSorted(std::move(features));
}

} // namespace

Expected<Target> resolveTarget(StringRef tripleName, StringRef cpu,
                               unsigned optLevel) {
  if (optLevel > 3)
    return createStringError("the optimization level is 0, 1, 2 or 3, not " +
                             Twine(optLevel));

  Triple host(sys::getProcessTriple());
  bool isNative = tripleName.empty() || tripleName == "native";
  Triple triple = isNative ? host : Triple(Triple::normalize(tripleName));
  Target target{triple.str(), cpu.str(), "", optLevel};

  if (cpu == "native" || (cpu.empty() && triple == host)) {
    if (triple.getArch() != host.getArch())
      return createStringError("the CPU 'native' is " + host.getArchName() +
                               ", which does not fit the triple '" +
                               tripleName + "'; name a CPU or leave it out");
    target.cpu = sys::getHostCPUName().str();
    target.features = getHostFeatures();
    return target;
  }

  if (cpu.empty() || (cpu == "generic" && triple.isRISCV()))
    target.cpu = getBaselineCPU(triple).str();
  if (Error error = getFeatures(triple, target.cpu).moveInto(target.features))
    return error;
  return target;
}

bool isHostCompatible(const Target &target) {
  Triple host(sys::getProcessTriple());
  Triple triple(target.triple);
  return triple.getArch() == host.getArch() && triple.getOS() == host.getOS();
}

Expected<std::unique_ptr<TargetMachine>>
createTargetMachine(const Target &target, CodeUse use) {
  Triple triple(target.triple);
  Expected<const llvm::Target *> backEnd = findBackEnd(triple);
  if (!backEnd)
    return backEnd.takeError();
  TargetOptions options;
  options.UseInitArray = true;
  // WebAssembly's position-independent code is for its dynamic linking only.
  std::optional<Reloc::Model> relocation;
  if (use == CodeUse::File && !triple.isWasm())
    relocation = Reloc::PIC_;
  return std::unique_ptr<TargetMachine>((*backEnd)->createTargetMachine(
      triple, target.cpu, target.features, options, relocation, std::nullopt,
      CodeGenOpt::getLevel(target.optLevel).value(), use == CodeUse::Jit));
}

} // namespace pipeline_run
