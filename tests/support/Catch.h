#ifndef PIPELINE_RUN_TESTS_SUPPORT_CATCH_H
#define PIPELINE_RUN_TESTS_SUPPORT_CATCH_H

// Catch2 under one name, whether it is version 2 or 3.

#if __has_include(<catch2/catch_all.hpp>)
#include <catch2/catch_all.hpp>
using Catch::Approx;
#else
#include <catch2/catch.hpp>
#endif

#endif // PIPELINE_RUN_TESTS_SUPPORT_CATCH_H
