#include "core/report/Dumper.h"

#include "core/support/Files.h"

using namespace pipeline_run;

LogicalResult Dumper::afterStep(const Execution &execution, Program &program) {
  if (execution.step.isPicked || !execution.succeeded ||
      program.fingerprint() == before)
    return success();
  std::string name = std::to_string(execution.step.number);
  name.insert(0, digits - name.size(), '0');
  name += "-" + execution.step.name;
  if (unsigned count = ++dumps[&execution.step]; count > 1)
    name += "_" + std::to_string(count);
  return printToFile(folder + "/" + name + ".mlir", diagnostics,
                     [&](raw_ostream &os) { program.print(os); });
}
