// Declares in C what the lowering makes of each public function.
//
//   func.func @f(tensor<?xf32>, i8) -> (f32, tensor<2xf32>)
//
//   typedef struct { float result0; memref_1d_f32 result1; } f_results;
//   void _mlir_ciface_f(f_results *results, const memref_1d_f32 *arg0,
//                       int8_t arg1);
//
// A descriptor's definition has a guard of its own, so that a program can
// include the headers of several libraries.

#include "core/codegen/CHeader.h"

#include "mlir/IR/BuiltinTypes.h"
#include "mlir/IR/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/xxhash.h"

using namespace mlir;
using llvm::formatv;

namespace pipeline_run {
namespace {

/// A C type, and the word for it in the names of other types.
struct CType {
  std::string name, tag;
};

std::optional<CType> findNumberType(Type type, unsigned indexWidth) {
  if (type.isInteger(1))
    return CType{"bool", "i1"};
  if (type.isIntOrIndex()) {
    unsigned width = type.isIndex() ? indexWidth : type.getIntOrFloatBitWidth();
    StringRef sign = type.isUnsignedInteger() ? "u" : "";
    if (!llvm::is_contained({8U, 16U, 32U, 64U}, width))
      return std::nullopt;
    return CType{formatv("{0}int{1}_t", sign, width),
                 formatv("{0}i{1}", sign, width)};
  }
  if (type.isF32())
    return CType{"float", "f32"};
  if (type.isF64())
    return CType{"double", "f64"};
  if (type.isF16())
    return CType{"mlir_f16", "f16"};
  if (type.isBF16())
    return CType{"mlir_bf16", "bf16"};
  return std::nullopt;
}

bool hasCType(Type type) {
  if (auto memref = dyn_cast<MemRefType>(type); memref && !memref.isStrided())
    return false;
  if (auto buffer = dyn_cast<BaseMemRefType>(type))
    type = buffer.getElementType();
  if (auto complex = dyn_cast<ComplexType>(type))
    type = complex.getElementType();
  return findNumberType(type, 64).has_value();
}

/// Why C can't call `function`, or nothing.
std::string findCObstacle(const Export &function) {
  for (ArrayRef<Type> types :
       {function.signature.getInputs(), function.signature.getResults()})
    for (Type type : types)
      if (!hasCType(type))
        return formatv("{0} has no counterpart in C", type);
  if (!function.indexWidth)
    return "it was not lowered with the default calling convention";
  return function.hasWrapper ? "" : "the recipe gives it no C wrapper";
}

/// Not every compiler has the 16-bit floats. One that lacks them gets their
/// bits in their place, which do for arrays but travel in other registers.
constexpr StringLiteral hasF16 = "defined(__FLT16_MAX__)";
constexpr StringLiteral hasBF16 =
    "(defined(__BFLT16_MAX__) || __clang_major__ + 0 >= 17)";

class HeaderWriter {
public:
  void declare(const Export &function) {
    indexWidth = function.indexWidth;
    FunctionType signature = function.signature;
    std::string name = chooseIdentifier(function.name);
    functions << formatv("\n/* {0} */\n", describe(signature));

    std::vector<std::string> parameters;
    std::string returned = "void";
    SmallVector<Type> byValue(signature.getInputs());
    if (signature.getNumResults() > 1) {
      declareResults(name, signature.getResults());
      parameters.push_back(name + "_results *results");
    } else if (signature.getNumResults() == 1) {
      Type result = signature.getResult(0);
      if (result.isIntOrIndexOrFloat()) {
        returned = spell(result).name;
        byValue.push_back(result);
      } else {
        parameters.push_back(spell(result).name + " *result");
      }
    }
    for (auto [position, type] : llvm::enumerate(signature.getInputs()))
      parameters.push_back(spellParameter(type, position));

    std::string condition = findCondition(byValue);
    if (!condition.empty())
      functions << "#if " << condition << '\n';
    functions << formatv("{0} _mlir_ciface_{1}({2})", returned, name,
                         parameters.empty() ? "void"
                         : parameters.size() > 2
                             ? "\n    " + llvm::join(parameters, ",\n    ")
                             : llvm::join(parameters, ", "));
    if (name != function.name) {
      functions << " __asm__(\"_mlir_ciface_";
      functions.write_escaped(function.name) << "\")";
    }
    functions << (condition.empty() ? ";\n" : ";\n#endif\n");
  }

  void print(raw_ostream &os) const {
    os << formatv(R"(/* Written by pipeline-run.

   Element (i, j) of a descriptor is aligned[offset + i * strides[0] + j * strides[1]].
   TYPE_view(data, sizes...) describes a row-major array, and copies nothing.
   Release a tensor result with free(result.allocated). */

#ifndef PIPELINE_RUN_{0:X-16}_H
#define PIPELINE_RUN_{0:X-16}_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {{
#endif
{1}{2}
#ifdef __cplusplus
}
#endif

#endif
)",
                  llvm::xxh3_64bits(functionText), typeText, functionText);
  }

  /// Keeps `name` from being given to a function whose own is no identifier.
  void reserve(StringRef name) { identifiers.insert(name); }

private:
  std::string chooseIdentifier(StringRef symbol) {
    std::string name = symbol.str();
    std::ranges::replace_if(name, std::not_fn(llvm::isAlnum), '_');
    if (name.empty() || llvm::isDigit(name.front()))
      name.insert(0, "f");
    while (name != symbol && !identifiers.insert(name).second)
      name += "_";
    return name;
  }

  /// The signature as the text of a comment.
  static std::string describe(FunctionType signature) {
    return llvm::join(llvm::split(formatv("{0}", signature).str(), "*/"),
                      "* /");
  }

  static std::string findCondition(ArrayRef<Type> byValue) {
    llvm::SetVector<StringRef> conditions;
    for (Type type : byValue) {
      if (auto complex = dyn_cast<ComplexType>(type))
        type = complex.getElementType();
      if (type.isF16() || type.isBF16())
        conditions.insert(type.isF16() ? hasF16 : hasBF16);
    }
    return llvm::join(conditions, " && ");
  }

  void declareResults(StringRef name, ArrayRef<Type> results) {
    functions << "typedef struct {\n";
    for (auto [position, type] : llvm::enumerate(results))
      functions << formatv("  {0} result{1};\n", spell(type).name, position);
    functions << formatv("} {0}_results;\n", name);
  }

  std::string spellParameter(Type type, size_t position) {
    if (auto complex = dyn_cast<ComplexType>(type))
      return formatv("{0} arg{1}_real, {0} arg{1}_imag",
                     spell(complex.getElementType()).name, position);
    return formatv(isa<BaseMemRefType>(type) ? "const {0} *arg{1}"
                                             : "{0} arg{1}",
                   spell(type).name, position);
  }

  /// Defines `type` too, if this is its first use.
  CType spell(Type type) {
    if (auto buffer = dyn_cast<BaseMemRefType>(type))
      return {spellDescriptor(buffer), ""};
    if (auto complex = dyn_cast<ComplexType>(type)) {
      CType part = spell(complex.getElementType());
      std::string tag = "complex_" + part.tag, name = "mlir_" + tag;
      define(name, formatv("typedef struct {{ {0} real, imag; } {1};\n",
                           part.name, name));
      return {name, tag};
    }
    CType number = *findNumberType(type, indexWidth);
    if (type.isF16() || type.isBF16())
      define(number.name,
             formatv("#if {0}\n__extension__ typedef {1} {2};\n"
                     "#else\ntypedef uint16_t {2};\n#endif\n",
                     type.isF16() ? hasF16 : hasBF16,
                     type.isF16() ? "_Float16" : "__bf16", number.name));
    return number;
  }

  std::string spellDescriptor(BaseMemRefType type) {
    std::string index = formatv("int{0}_t", indexWidth);
    std::string suffix = indexWidth == 64 ? "" : "_index32";
    if (!type.hasRank()) {
      std::string name = "memref_unranked" + suffix;
      define(name,
             formatv("typedef struct {{ {0} rank; void *descriptor; } {1};\n",
                     index, name));
      return name;
    }

    CType element = spell(type.getElementType());
    int64_t rank = type.getRank();
    std::string name = formatv("memref_{0}d_{1}{2}", rank, element.tag, suffix);
    std::string parameters, sizes, strides;
    for (int64_t i : llvm::seq(rank)) {
      StringRef comma = i ? ", " : "";
      parameters += formatv(", {0} size{1}", index, i);
      sizes += formatv("{0}size{1}", comma, i);
      strides += formatv("{0}{1}", comma, i + 1 == rank ? "1" : "");
      for (int64_t j : llvm::seq(i + 1, rank))
        strides += formatv("{0}size{1}", j > i + 1 ? " * " : "", j);
    }
    define(name,
           formatv(
               R"(typedef struct {{
  {1} *allocated, *aligned;
  {2} offset{3};
} {0};
static inline {0} {0}_view({1} *data{4}) {{
  {0} view = {{data, data, 0{5}};
  return view;
}
)",
               name, element.name, index,
               rank ? formatv(", sizes[{0}], strides[{0}]", rank).str() : "",
               parameters, rank ? ", {" + sizes + "}, {" + strides + "}" : ""));
    return name;
  }

  void define(StringRef name, const Twine &definition) {
    if (defined.insert(name).second)
      types << formatv("\n#ifndef PIPELINE_RUN_{0}\n#define PIPELINE_RUN_{0}\n"
                       "{1}#endif\n",
                       name.upper(), definition.str());
  }

  unsigned indexWidth = 64;
  llvm::StringSet<> defined, identifiers;
  std::string typeText, functionText;
  llvm::raw_string_ostream types{typeText}, functions{functionText};
};

} // namespace

void printCHeader(ArrayRef<Export> exports, raw_ostream &os) {
  HeaderWriter writer;
  for (const Export &function : exports)
    writer.reserve(function.name);
  for (const Export &function : exports) {
    if (std::string obstacle = findCObstacle(function); !obstacle.empty())
      emitWarning(function.location)
          << "the header leaves out @" << function.name << ": " << obstacle;
    else
      writer.declare(function);
  }
  writer.print(os);
}

} // namespace pipeline_run
