#include "core/values/Values.h"

#include "core/values/Compare.h"
#include "core/values/Npy.h"
#include "tests/support/Catch.h"

#include "mlir/AsmParser/AsmParser.h"

using namespace pipeline_run;
using llvm::StringRef;

namespace {

struct Reader {
  Array read(StringRef text, StringRef type) {
    return cantFail(
        readValue({text.str()}, mlir::parseType(type, &context), 0));
  }

  /// The argument as it prints, or else why it was refused.
  std::string pass(StringRef text, StringRef type) {
    auto signature =
        mlir::FunctionType::get(&context, mlir::parseType(type, &context), {});
    auto arrays = readArguments(ValueText{text.str()}, "f", signature);
    if (arrays)
      return arrays->front().format();
    return StringRef(toString(arrays.takeError())).split("): ").second.str();
  }

  std::string compare(StringRef expected, StringRef actual, StringRef type,
                      std::optional<double> tolerance = std::nullopt) {
    return findDifference(read(expected, type), read(actual, type), tolerance)
        .value_or("same");
  }

  mlir::MLIRContext context{mlir::MLIRContext::Threading::DISABLED};
};

} // namespace

TEST_CASE_METHOD(Reader, "arguments are read in every spelling") {
  CHECK(pass("3", "f32") == "3.0");
  CHECK(pass("-1e-3", "f64") == "-0.001");
  CHECK(pass("0.1", "bf16") == "0.100097656");
  CHECK(pass("[.nan, -.inf, Infinity]", "tensor<3xf16>") == "[nan, -inf, inf]");
  CHECK(pass("255", "i8") == "-1");
  CHECK(pass("010", "index") == "10");
  CHECK(pass("18446744073709551615", "ui64") == "18446744073709551615");
  CHECK(pass("[true, 0]", "memref<?xi1>") == "[true, false]");
  CHECK(pass("[1, 2]", "complex<f32>") == "(1.0, 2.0)");
  CHECK(pass("[]", "tensor<?x3xf32>") == "[]");
  CHECK(pass("7 : i32", "i32") == "7");
  CHECK(pass("dense<2>", "tensor<2xi4>") == "[2, 2]");
  CHECK(pass("dense<[[1.5]]> : tensor<1x1xf32>", "memref<*xf32>") == "[[1.5]]");
}

TEST_CASE_METHOD(Reader, "arguments that do not fit are refused") {
  CHECK(pass("one", "f32") == "'one' is not a number");
  CHECK(pass("1e6", "f16") == "1e6 does not fit f16");
  CHECK(pass("1.5", "i32") == "'1.5' is not an integer, which i32 needs");
  CHECK(pass("256", "i8") == "256 does not fit i8");
  CHECK(pass("-1", "ui8") == "-1 does not fit ui8");
  CHECK(pass("1", "tensor<2xf32>") == "it is f32");
  CHECK(pass("[1, 2, 3]", "tensor<2xf32>") == "it is tensor<3xf32>");
  for (StringRef ragged :
       {"[[1], [2, 3]]", "[[1], 2]", "[1, [2]]", "[[], [1]]"})
    CHECK(pass(ragged, "tensor<*xf32>") ==
          "its lists differ in length or depth");
  CHECK(pass("[1, 2", "tensor<2xf32>") == "it ends too early");
  CHECK(pass("1 2", "f32") == "unexpected '2'");
  CHECK(pass("1", "complex<f32>").starts_with("a complex number is a pair"));
  CHECK(pass("dense<1> : tensor<2xi32>", "tensor<2xf32>") ==
        "it holds i32, not f32");
  CHECK(pass("dense<[1, 2]> : tensor<3xi32>", "tensor<3xi32>")
            .starts_with("inferred shape"));
  CHECK(pass("random", "tensor<?xf32>").starts_with("the shape is dynamic"));
  CHECK(pass("random:x", "f32") == "the seed 'x' is not a natural number");
  CHECK(pass("random:1:2y3", "f32") == "'2y3' is not a shape such as 4x8");
  CHECK(pass("random:1:99999x99999", "f32").starts_with("it would have 2^32"));
  CHECK(pass("missing.npy", "f32").starts_with("cannot read 'missing.npy'"));
}

TEST_CASE_METHOD(Reader, "random data depends on the seed or the position") {
  auto signature = llvm::cast<mlir::FunctionType>(
      mlir::parseType("(f64, f64, f64, f64) -> ()", &context));
  std::vector<Array> values = cantFail(readArguments(
      {{"random"}, {"random"}, {"random:5"}, {"random:5"}}, "f", signature));
  CHECK(values[0].bytes != values[1].bytes);
  CHECK(values[2].bytes == values[3].bytes);
  CHECK(read("random:5:2x3", "tensor<?x?xf64>").getDouble(0) ==
        values[2].getDouble(0));
}

TEST_CASE_METHOD(Reader, "a damaged NumPy file is refused") {
  Array array = read("[1, -2]", "tensor<2xi4>");
  std::string file;
  llvm::raw_string_ostream os(file);
  writeNpy(array, os);
  CHECK(cantFail(readNpy(file, array.elementType)).format() == "[1, -2]");
  for (size_t size = 0; size < file.size(); ++size)
    CHECK(errorToBool(
        readNpy(file.substr(0, size), array.elementType).takeError()));
  CHECK(toString(readNpy(file, mlir::Float32Type::get(&context)).takeError()) ==
        "it holds int8, but f32 needs float32");
}

TEST_CASE_METHOD(Reader, "results are compared within a tolerance") {
  CHECK(compare("1000", "1000.05", "f32") == "same");
  CHECK(compare("1000", "1000.05", "f64") ==
        "expected 1000.0, got 1000.05 (tolerance 1e-09)");
  CHECK(compare("0", "0.4", "f64", 0.5) == "same");
  CHECK(compare("[nan, inf]", "[nan, inf]", "f32") == "same");
  CHECK(compare("1", "nan", "f32", 1e30) != "same");
  CHECK(compare("inf", "1", "f32") != "same");
  CHECK(compare("[1, 2]", "[1, 3]", "complex<f32>") != "same");
  CHECK(compare("[[1, 2], [3, 4]]", "[[1, 2], [0, 0]]", "i64", 10) ==
        "expected 3, got 0 at [1, 0]; 2 of 4 elements differ");
  CHECK(compare("[1]", "[[1]]", "i8") ==
        "expected tensor<1xi8>, got tensor<1x1xi8>");
}
