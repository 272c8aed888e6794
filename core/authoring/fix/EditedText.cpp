#include "core/authoring/fix/EditedText.h"

#include <map>

using namespace pipeline_run;

void pipeline_run::removeOverlaps(std::vector<Replacement> &replacements) {
  // Insertions at one place keep their order.
  std::multimap<std::pair<size_t, size_t>, std::string> sorted;
  for (const auto &[begin, end, text] : replacements)
    sorted.emplace(std::pair(begin, end), text);
  replacements.clear();
  size_t covered = 0;
  for (const auto &[range, text] : sorted) {
    replacements.push_back({std::max(range.first, covered),
                            std::max(range.second, covered), text});
    covered = replacements.back().end;
  }
}

/// The lines of `text`, each with its end.
static std::vector<std::string> splitKeepingEnds(StringRef text) {
  std::vector<std::string> lines;
  while (!text.empty()) {
    size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
    end += text.substr(end).starts_with("\r\n") ? 2 : 1;
    lines.push_back(text.take_front(end).str());
    text = text.drop_front(end);
  }
  return lines;
}

EditedText::EditedText(StringRef bytes) {
  if (bytes.consume_front("\uFEFF"))
    byteOrderMark = "\uFEFF";
  original = splitKeepingEnds(bytes);
  for (auto [index, line] : llvm::enumerate(original)) {
    StringRef content = StringRef(line).rtrim("\r\n");
    bool hasEnd = content.size() < line.size();
    lines.push_back({content.str() + (hasEnd ? "\n" : ""), index});
    if (hasEnd && index == 0)
      lineEnd = line.substr(content.size());
  }
}

std::string EditedText::text() const {
  std::string result;
  for (const Line &line : lines)
    result += line.text;
  return result;
}

void EditedText::apply(ArrayRef<Replacement> replacements) {
  for (const Replacement &replacement : llvm::reverse(replacements))
    apply(replacement);
}

void EditedText::apply(const Replacement &replacement) {
  // Rewrite the whole lines that it touches...
  size_t first = 0, start = 0;
  while (first + 1 < lines.size() &&
         start + lines[first].text.size() <= replacement.begin)
    start += lines[first++].text.size();
  size_t last = first;
  std::string touched;
  while (last < lines.size() && start + touched.size() <= replacement.end)
    touched += lines[last++].text;
  touched.replace(replacement.begin - start,
                  replacement.end - replacement.begin, replacement.text);

  // ...but keep those that come out the same.
  std::vector<std::string> rewritten = splitKeepingEnds(touched);
  ArrayRef<std::string> added = rewritten;
  for (; first < last && !added.empty() && lines[last - 1].text == added.back();
       --last)
    added.consume_back();
  for (; first < last && !added.empty() && lines[first].text == added.front();
       ++first)
    added.consume_front();
  auto at = lines.erase(lines.begin() + first, lines.begin() + last);
  for (const std::string &line : added)
    at = lines.insert(at, {line}) + 1;
}

std::string EditedText::encode(size_t index) const {
  const Line &line = lines[index];
  StringRef content = line.text;
  std::string mark = index == 0 ? byteOrderMark : "";
  if (line.origin)
    return mark + original[*line.origin];
  bool hasEnd = content.consume_back("\n");
  return mark + content.str() + (hasEnd ? lineEnd : "");
}

std::string EditedText::bytes() const {
  std::string result;
  for (size_t index = 0; index < lines.size(); ++index)
    result += encode(index);
  return result;
}

void EditedText::printDiff(StringRef path, raw_ostream &os) const {
  struct Row {
    char sign;
    std::string text;
  };
  std::vector<Row> rows;
  size_t nextOld = 0;
  auto removeUpTo = [&](size_t end) {
    for (; nextOld < end; ++nextOld)
      rows.push_back(
          {'-', (nextOld == 0 ? byteOrderMark : "") + original[nextOld]});
  };
  auto isKept = [&](size_t index) {
    const std::optional<size_t> &origin = lines[index].origin;
    return origin && (byteOrderMark.empty() || (*origin == 0) == (index == 0));
  };
  for (size_t index = 0; index <= lines.size(); ++index) {
    size_t added = index;
    while (index < lines.size() && !isKept(index))
      ++index;
    removeUpTo(index < lines.size() ? *lines[index].origin : original.size());
    for (; added < index; ++added)
      rows.push_back({'+', encode(added)});
    if (index < lines.size())
      rows.push_back({' ', encode(index)});
    ++nextOld;
  }

  constexpr size_t context = 3;
  auto findChange = [&](size_t from) {
    while (from < rows.size() && rows[from].sign == ' ')
      ++from;
    return from;
  };
  auto countWithout = [&](char sign, size_t begin, size_t end) {
    return llvm::count_if(ArrayRef(rows).slice(begin, end - begin),
                          [&](const Row &row) { return row.sign != sign; });
  };
  if (findChange(0) < rows.size())
    os << "--- " << path << "\n+++ " << path << '\n';
  for (size_t change = findChange(0); change < rows.size();) {
    size_t begin = change - std::min(change, context), end = change;
    for (; change < rows.size() && change <= end + 2 * context;
         change = findChange(end))
      end = change + 1;
    end = std::min(end + context, rows.size());
    os << "@@ -" << countWithout('+', 0, begin) + 1 << ','
       << countWithout('+', begin, end) << " +"
       << countWithout('-', 0, begin) + 1 << ','
       << countWithout('-', begin, end) << " @@\n";
    for (const Row &row : ArrayRef(rows).slice(begin, end - begin))
      os << row.sign << row.text
         << (row.text.ends_with('\n') ? ""
                                      : "\n\\ No newline at end of file\n");
  }
}
