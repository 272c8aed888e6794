#include "core/ir/OpPattern.h"

using namespace pipeline_run;

std::string OpKind::str() const {
  if (isFeature()) {
    std::string words = StringRef(name).split('<').second.rtrim('>').str();
    std::ranges::replace(words, '-', ' ');
    StringRef op = StringRef(name).split('<').first;
    return (op.ends_with(".") ? dialect() + " " + words + "s"
                              : op + " (" + words + ")")
        .str();
  }
  bool isObvious = dialect() == "tensor" || dialect() == "tosa";
  return form == Form::Tensor && !isObvious ? name + " on tensors" : name;
}

OpPattern OpPattern::parse(StringRef text, const Place &place) {
  for (auto [word, form] : {std::pair<StringRef, Form>{"tensors", Form::Tensor},
                            {"buffers", Form::Buffer},
                            {"buffer", Form::Buffer}}) {
    StringRef name = text;
    if (name.consume_back(word) && (name.empty() || name.consume_back(" on ")))
      return {name.str(), form, place};
  }
  return {text.str(), std::nullopt, place};
}

/// With a name, "on buffers" means "not on tensors", so that it takes in the
/// scalar ops that accompany those on buffers.
static bool matchesForm(const OpPattern &pattern, Form form) {
  if (pattern.form == Form::Buffer && !pattern.name.empty())
    return form != Form::Tensor;
  return !pattern.form || pattern.form == form;
}

/// `a.b<c>` is selected by `a`, `a.b`, `a.<c>` and itself.
static bool matchesName(StringRef pattern, StringRef name) {
  if (StringRef rest = name; rest.consume_front(pattern))
    return rest.empty() || pattern.empty() || rest.front() == '<' ||
           (rest.front() == '.' && !pattern.contains('.'));
  if (!pattern.ends_with(">") || !name.ends_with(">"))
    return false;
  auto [owner, feature] = pattern.split('<');
  return owner.ends_with(".") && name.starts_with(owner) &&
         name.split('<').second == feature;
}

bool OpPattern::covers(const OpKind &kind) const {
  return matchesForm(*this, kind.form) && matchesName(name, kind.name);
}

bool OpPattern::overlaps(const OpKind &kind) const {
  return covers(kind) || (matchesForm(*this, kind.form) &&
                          StringRef(name).split('.').first == kind.name);
}

std::string OpPattern::str() const {
  if (!form)
    return name;
  return (name.empty() ? "" : name + " on ") +
         (form == Form::Tensor ? "tensors" : "buffers");
}

bool pipeline_run::covers(ArrayRef<OpPattern> patterns, const OpKind &kind) {
  return llvm::any_of(
      patterns, [&](const OpPattern &pattern) { return pattern.covers(kind); });
}

bool pipeline_run::overlaps(ArrayRef<OpPattern> patterns, const OpKind &kind) {
  return llvm::any_of(patterns, [&](const OpPattern &pattern) {
    return pattern.overlaps(kind);
  });
}

std::vector<std::string> pipeline_run::toStrings(ArrayRef<OpPattern> patterns) {
  std::vector<std::string> strings;
  for (const OpPattern &pattern : patterns)
    strings.push_back(pattern.str());
  return strings;
}
