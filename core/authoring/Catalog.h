#ifndef PIPELINE_RUN_CORE_AUTHORING_CATALOG_H
#define PIPELINE_RUN_CORE_AUTHORING_CATALOG_H

#include "core/recipe/Recipe.h"
#include "core/registry/Registry.h"

// What `list`, `describe` and `schema` print.

namespace pipeline_run {

enum class Listing { Passes, Recipes, Both };

/// Lists the entries whose name or summary holds `filter`, in any case.
void printList(Listing listing, StringRef filter, bool asJson,
               Registry &registry, raw_ostream &os);

void describePass(const PassEntry &pass, bool asJson, Registry &registry,
                  raw_ostream &os);
void describeRecipe(const Recipe &recipe, bool asJson, raw_ostream &os);

/// The JSON Schema (draft 7) of recipes, with every pass and option.
void printSchema(Registry &registry, raw_ostream &os);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_CATALOG_H
