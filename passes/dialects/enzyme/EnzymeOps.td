include "mlir/IR/EnumAttr.td"
include "mlir/IR/OpBase.td"
include "mlir/IR/SymbolInterfaces.td"
include "mlir/Interfaces/SideEffectInterfaces.td"

def EnzymeDialect : Dialect {
  let name = "enzyme";
  let cppNamespace = "::pipeline_run::enzyme";
  let summary = "Requests for the derivative or the batched form of a function";
  let description = [{
    Reads IR that was written for Enzyme's MLIR passes. Ops and types that are
    not defined here pass through in generic form.
  }];
  let useDefaultAttributePrinterParser = 1;
}

def Activity : I32Enum<"Activity", "how a value takes part in a derivative", [
    I32EnumCase<"Active", 0, "enzyme_active">,
    I32EnumCase<"Dup", 1, "enzyme_dup">,
    I32EnumCase<"Const", 2, "enzyme_const">,
    I32EnumCase<"ActiveNoNeed", 3, "enzyme_activenoneed">,
    I32EnumCase<"DupNoNeed", 4, "enzyme_dupnoneed">,
    I32EnumCase<"ConstNoNeed", 5, "enzyme_constnoneed">]> {
  let cppNamespace = "::pipeline_run::enzyme";
}

def ActivityAttr : EnumAttr<EnzymeDialect, Activity, "activity"> {
  let assemblyFormat = ?;
  let hasCustomAssemblyFormat = 1;
}

def ActivityArrayAttr : TypedArrayAttrBase<ActivityAttr, "a list of activities">;

// An op that stands for a call to a transformed `fn`. It is no CallOpInterface,
// or the inliner would put the untransformed callee in its place.
class RequestOp<string mnemonic> : Op<EnzymeDialect, mnemonic,
    [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let results = (outs Variadic<AnyType>:$outputs);
  let hasCustomAssemblyFormat = 1;
}

class DerivativeOp<string mnemonic> : RequestOp<mnemonic> {
  let arguments = (ins
    FlatSymbolRefAttr:$fn,
    Variadic<AnyType>:$inputs,
    ActivityArrayAttr:$activity,
    ActivityArrayAttr:$ret_activity,
    DefaultValuedAttr<ConfinedAttr<I64Attr, [IntPositive]>, "1">:$width,
    DefaultValuedAttr<BoolAttr, "false">:$strong_zero);
  let extraClassDeclaration = [{
    ::llvm::SmallVector<Activity> getArgumentActivities() {
      return getActivities(getActivity());
    }
    ::llvm::SmallVector<Activity> getResultActivities() {
      return getActivities(getRetActivity());
    }
  }];
}

def ForwardDiffOp : DerivativeOp<"fwddiff"> {
  let summary = "Calls the forward-mode derivative of a function";
  let description = [{
    Each `enzyme_dup` argument and result is followed by its tangent. A result
    whose activity ends in `noneed` is left out.
  }];
}

def AutoDiffOp : DerivativeOp<"autodiff"> {
  let summary = "Calls the reverse-mode derivative of a function";
  let description = [{
    Each `enzyme_dup` argument is followed by its shadow, and the seeds of the
    `enzyme_active` results come last. The results are those whose activity does
    not end in `noneed`, then the gradients of the `enzyme_active` arguments.
  }];
}

def BatchOp : RequestOp<"batch"> {
  let summary = "Calls a function on many inputs at once";
  let description = [{
    Operands and results have `batch_shape` before their own shape. An operand
    that has the callee's own type is shared by all lanes. So is such a result,
    which must depend on shared operands alone.
  }];
  let arguments = (ins
    FlatSymbolRefAttr:$fn,
    Variadic<AnyType>:$inputs,
    DenseI64ArrayAttr:$batch_shape);
  let hasVerifier = 1;
  let extraClassDeclaration = [{
    /// One bit per operand, set if all lanes share it.
    ::llvm::SmallBitVector getSharedOperands(::mlir::FunctionType callee);
    /// The same for the results.
    ::llvm::SmallBitVector getSharedResults(::mlir::FunctionType callee);
  }];
}

def IgnoreDerivativesOp : Op<EnzymeDialect, "ignore_derivatives",
    [Pure, AllTypesMatch<["input", "output"]>]> {
  let summary = "The same value, with no derivative";
  let arguments = (ins AnyType:$input);
  let results = (outs AnyType:$output);
  let assemblyFormat = "$input attr-dict `:` type($input) `->` type($output)";
}

def CustomReverseRuleOp : Op<EnzymeDialect, "custom_reverse_rule",
    [IsolatedFromAbove, Symbol]> {
  let summary = "A reverse derivative, for the functions that name it in `enzyme.custom_rule`";
  let description = [{
    Holds an augmented primal and a reverse, and the caches through which the
    first passes values to the second.
  }];
  let arguments = (ins
    SymbolNameAttr:$sym_name,
    OptionalAttr<StrAttr>:$sym_visibility,
    OptionalAttr<TypeAttr>:$function_type,
    ActivityArrayAttr:$activity,
    ActivityArrayAttr:$ret_activity);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
  let hasRegionVerifier = 1;
  let extraClassDeclaration = [{
    /// The block of the augmented primal or of the reverse.
    template <typename Part>
    ::mlir::Block &getPart() {
      return (*getBody().getOps<Part>().begin())->getRegion(0).front();
    }
  }];
}

class RulePartOp<string mnemonic> : Op<EnzymeDialect,
    "custom_reverse_rule." # mnemonic, [HasParent<"CustomReverseRuleOp">]> {
  let arguments = (ins OptionalAttr<TypeAttr>:$function_type);
  let regions = (region SizedRegion<1>:$body);
  let hasCustomAssemblyFormat = 1;
}

def AugmentedPrimalOp : RulePartOp<"augmented_primal"> {
  let summary = "Computes the results of a function, and fills the caches of its rule";
}

def ReverseOp : RulePartOp<"reverse"> {
  let summary = "Maps the seeds of the active results to the gradients of the active arguments";
}

def YieldOp : Op<EnzymeDialect, "yield", [Pure, Terminator]> {
  let summary = "Ends a region of an op of this dialect";
  let arguments = (ins Variadic<AnyType>:$values);
  let assemblyFormat = "attr-dict ($values^ `:` type($values))?";
}
