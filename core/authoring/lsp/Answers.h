#ifndef PIPELINE_RUN_CORE_AUTHORING_LSP_ANSWERS_H
#define PIPELINE_RUN_CORE_AUTHORING_LSP_ANSWERS_H

#include "core/authoring/lsp/Document.h"

#include "llvm/Support/LSP/Protocol.h"

// What the server says about a document, in the protocol's types. There, lines
// count from 0, and columns in UTF-16 code units.

namespace pipeline_run {

namespace lsp = llvm::lsp;

std::vector<lsp::Diagnostic> listFindings(const Document &document);
std::vector<lsp::CodeAction> listQuickFixes(const Document &document,
                                            const lsp::CodeActionParams &where);
lsp::CompletionList complete(const Document &document, lsp::Position position);
std::optional<lsp::Hover> hover(const Document &document,
                                lsp::Position position);
std::vector<lsp::Location> findDefinition(const Document &document,
                                          lsp::Position position);
/// At the end of each line with a step, the dialects that are left after it.
std::vector<lsp::InlayHint> listDialectHints(const Document &document,
                                             lsp::Range range);

} // namespace pipeline_run

#endif // PIPELINE_RUN_CORE_AUTHORING_LSP_ANSWERS_H
