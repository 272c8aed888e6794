// The language server. LLVM's library has the transport and the protocol's
// types. A check takes milliseconds, so each edit is checked whole and at once,
// on the one thread that reads the messages.

#include "core/authoring/lsp/Server.h"

#include "core/authoring/lsp/Answers.h"

#include "llvm/Support/LSP/Transport.h"

using namespace pipeline_run;
namespace json = llvm::json;

namespace {
class LanguageServer {
public:
  LanguageServer(lsp::MessageHandler &handler, const DraftContext &context,
                 const ProgramOptions &program)
      : context(context), program(program),
        publish(handler.outgoingNotification<lsp::PublishDiagnosticsParams>(
            "textDocument/publishDiagnostics")) {
    using Self = LanguageServer;
    handler.method("initialize", this, &Self::onInitialize);
    handler.method("shutdown", this, &Self::onShutdown);
    handler.notification("textDocument/didOpen", this, &Self::onOpen);
    handler.notification("textDocument/didChange", this, &Self::onChange);
    handler.notification("textDocument/didClose", this, &Self::onClose);
    handler.notification("textDocument/didSave", this, &Self::onFilesChanged);
    handler.notification("workspace/didChangeWatchedFiles", this,
                         &Self::onFilesChanged);
    handler.method("textDocument/codeAction", this, &Self::onCodeAction);
    handler.method("textDocument/completion", this, &Self::onCompletion);
    handler.method("textDocument/hover", this, &Self::onHover);
    handler.method("textDocument/definition", this, &Self::onDefinition);
    handler.method("textDocument/inlayHint", this, &Self::onInlayHint);
  }

  bool wasShutDown = false;

private:
  using Reply = lsp::Callback<json::Value>;

  struct OpenFile {
    Document document;
    int64_t version = 0;
  };

  void onInitialize(const lsp::NoParams &, Reply reply) {
    json::Object capabilities{
        {"textDocumentSync",
         json::Object{{"openClose", true},
                      {"change", int(lsp::TextDocumentSyncKind::Full)},
                      {"save", true}}},
        {"codeActionProvider",
         json::Object{{"codeActionKinds", json::Array{"quickfix"}}}},
        {"completionProvider",
         json::Object{
             {"triggerCharacters", json::Array{"$", "{", "(", "=", "/"}}}},
        {"hoverProvider", true},
        {"definitionProvider", true},
        {"inlayHintProvider", true}};
    reply(json::Object{{"serverInfo", json::Object{{"name", "pipeline-run"}}},
                       {"capabilities", std::move(capabilities)}});
  }

  void onShutdown(const lsp::NoParams &, Reply reply) {
    wasShutDown = true;
    reply(nullptr);
  }

  void check(const lsp::URIForFile &uri, OpenFile &file, StringRef text) {
    Diagnostics ignored(llvm::nulls());
    // If it can't be decoded, the recipe's parser says where.
    file.document.update(
        decodeText({text, uri.file()}, ignored).value_or(text.str()));
    lsp::PublishDiagnosticsParams findings(uri, file.version);
    findings.diagnostics = listFindings(file.document);
    publish(findings);
  }

  void onOpen(const lsp::DidOpenTextDocumentParams &params) {
    const lsp::TextDocumentItem &item = params.textDocument;
    files.erase(item.uri);
    OpenFile opened{{item.uri.file().str(), context, program}, item.version};
    check(item.uri, files.emplace(item.uri, std::move(opened)).first->second,
          item.text);
  }

  void onChange(const lsp::DidChangeTextDocumentParams &params) {
    auto file = files.find(params.textDocument.uri);
    if (file == files.end())
      return;
    std::string text = file->second.document.draft().source->text().str();
    if (failed(lsp::TextDocumentContentChangeEvent::applyTo(
            params.contentChanges, text)))
      return;
    file->second.version = params.textDocument.version;
    check(file->first, file->second, text);
  }

  void onClose(const lsp::DidCloseTextDocumentParams &params) {
    auto file = files.find(params.textDocument.uri);
    if (file == files.end())
      return;
    publish(lsp::PublishDiagnosticsParams(file->first, file->second.version));
    files.erase(file);
  }

  /// Any open recipe may include the file, or have it as its input.
  void onFilesChanged(const lsp::NoParams &) {
    for (auto &[uri, file] : files)
      check(uri, file, file.document.draft().source->text());
  }

  /// Replies with what `answer` says about `subject` in the document, or with
  /// null if that is not open. The JSON refers to strings of the answer.
  template <typename Answer, typename Subject>
  void ask(const lsp::TextDocumentIdentifier &name, Answer answer,
           const Subject &subject, Reply &reply) {
    auto file = files.find(name.uri);
    if (file == files.end())
      return reply(nullptr);
    reply(json::Value(answer(file->second.document, subject)));
  }

  void onCodeAction(const lsp::CodeActionParams &params, Reply reply) {
    ask(params.textDocument, listQuickFixes, params, reply);
  }

  void onCompletion(const lsp::TextDocumentPositionParams &params,
                    Reply reply) {
    ask(params.textDocument, complete, params.position, reply);
  }

  void onHover(const lsp::TextDocumentPositionParams &params, Reply reply) {
    ask(params.textDocument, hover, params.position, reply);
  }

  void onDefinition(const lsp::TextDocumentPositionParams &params,
                    Reply reply) {
    ask(params.textDocument, findDefinition, params.position, reply);
  }

  void onInlayHint(const lsp::InlayHintsParams &params, Reply reply) {
    ask(params.textDocument, listDialectHints, params.range, reply);
  }

  const DraftContext &context;
  const ProgramOptions &program;
  lsp::OutgoingNotification<lsp::PublishDiagnosticsParams> publish;
  std::map<lsp::URIForFile, OpenFile> files;
};
} // namespace

LogicalResult pipeline_run::serveLanguage(std::FILE *in, raw_ostream &out,
                                          const DraftContext &context,
                                          const ProgramOptions &program) {
  lsp::JSONTransport transport(in, out);
  lsp::MessageHandler handler(transport);
  LanguageServer server(handler, context, program);
  // The one error is that the input has ended without an `exit`.
  llvm::consumeError(transport.run(handler));
  return success(server.wasShutDown);
}
