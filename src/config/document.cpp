#include "config/document.h"

#include <fmt/format.h>
#include <yaml-cpp/depthguard.h>
#include <yaml-cpp/eventhandler.h>

#include <algorithm>
#include <array>
#include <optional>
#include <sstream>

#include "base/printable.h"
#include "base/text.h"
#include "config/values.h"

namespace mcring {
namespace {

constexpr int max_merges = 16;  // Per map. Aliases can form cycles, or multiply.
constexpr std::size_t max_named_entries = 1024;

int line_of(const YAML::Mark& mark) {
  return std::max(mark.line, 0) + 1;
}

// Notes where a document's content starts, if it has any.
class ContentFinder final : public YAML::EventHandler {
 public:
  [[nodiscard]] std::optional<int> line() const { return line_; }

  void OnDocumentStart(const YAML::Mark& /*mark*/) override {}
  void OnDocumentEnd() override {}
  void OnNull(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnAlias(const YAML::Mark& /*mark*/, YAML::anchor_t /*anchor*/) override {}
  void OnSequenceEnd() override {}
  void OnMapEnd() override {}
  void OnScalar(const YAML::Mark& mark, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                const std::string& /*value*/) override {
    if (!line_) line_ = line_of(mark);
  }
  void OnSequenceStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                       YAML::EmitterStyle::value /*style*/) override {}
  void OnMapStart(const YAML::Mark& /*mark*/, const std::string& /*tag*/, YAML::anchor_t /*anchor*/,
                  YAML::EmitterStyle::value /*style*/) override {}

 private:
  std::optional<int> line_;
};

// YAML::Load would ignore what follows the first document, and YAML::LoadAll never ends on a stray comma.
void require_one_document(const std::string& text) {
  constexpr int max_empty_documents = 4;
  std::istringstream stream(text);
  YAML::Parser parser(stream);
  for (int document = 0; document <= max_empty_documents; ++document) {
    ContentFinder finder;
    if (!parser.HandleNextDocument(finder)) return;
    if (const auto line = finder.line(); document > 0 && line) {
      throw ConfigFault(*line,
                        "a second YAML document starts here; remove the '---' or stray text before it");
    }
  }
  throw ConfigFault(1, "the file is not one YAML document; remove any stray ',' or '---'");
}

// These look right in an editor, but are neither a line ending nor a space to yaml-cpp.
void refuse_invisible_faults(const std::string& text) {
  constexpr std::array<std::pair<std::string_view, std::string_view>, 4> invisible{{
      {"\u00a0", "a no-break space; replace it with a plain one"},
      {"\u3000", "a wide space; replace it with a plain one"},
      {"\u200b", "a zero-width space; type the line again"},
      {"\ufeff", "a byte-order mark, as when files are joined; type the line again"},
  }};
  if (text.contains('\0')) return;  // UTF-16, whose bytes mean something else.
  std::istringstream stream(text.substr(text.starts_with("\ufeff") ? 3 : 0));
  int number = 0;
  for (std::string line; std::getline(stream, line);) {
    ++number;
    if (line.find('\r') < line.size() - 1) {
      throw ConfigFault(number, "a line ends in a lone CR; save the file with LF or CRLF line endings");
    }
    for (const auto& [bytes, fault] : invisible) {
      if (line.find(bytes) < line.find('#'))
        throw ConfigFault(number, fmt::format("this line holds {}", fault));
    }
  }
}

std::string source_line(const std::string& text, int number) {
  std::istringstream stream(text);
  std::string line;
  while (number-- > 0 && std::getline(stream, line)) {
  }
  return line;
}

std::string_view syntax_remedy(std::string_view line) {
  if (line.contains('\t')) return "indent with spaces, not tabs";
  if (line.starts_with("```")) return "remove the Markdown fence";
  if (line.contains("]:")) return "put an IPv6 address in quotes, as \"[::1]:11211\"";
  if (line.contains("${")) return "put a value that holds ${...} in quotes";
  if (line.contains(": ") && (line.ends_with(':') || line.ends_with(":\r")))
    return "put a value that ends in a colon in quotes, as \"session:\"";
  return "check the indentation, quotes and brackets on this line and the one before";
}

std::string unknown_key(const std::string& key, std::span<const std::string_view> known, bool before_port) {
  const std::string start = "unknown key " + quote(key) + "; ";
  if (key.contains(':')) return start + "put a space after the colon that ends a key";
  if (const auto guess = nearest(key, known)) return start + "did you mean " + quote(*guess) + "?";
  return start + fmt::format("check its indentation, {}or use one of {}",
                             before_port ? "put no space after the colon of an address, " : "",
                             fmt::join(known, ", "));
}

// Unquoted, [::1]:11211 can parse as a list with something after it.
constexpr std::string_view quoting_remedy =
    "put it in quotes if it holds brackets or braces, as \"[::1]:11211\"";

YAML::Node load_document(const std::string& text) {
  try {
    refuse_invisible_faults(text);
    require_one_document(text);
    const YAML::Node root = YAML::Load(text);
    if (root.IsNull()) throw ConfigFault(1, "the file is empty; list at least one address under 'backends:'");
    return root;
  } catch (const YAML::DeepRecursion& error) {
    throw ConfigFault(line_of(error.mark), "lists or maps nest too deeply; remove the extra brackets");
  } catch (const YAML::Exception& error) {
    const int line = line_of(error.mark);
    throw ConfigFault(line, fmt::format("not valid YAML ({}); {}", printable(error.msg),
                                        syntax_remedy(source_line(text, line))));
  }
}

}  // namespace

std::vector<Setting> Setting::entries(std::span<const std::string_view> known) const {
  std::vector<Setting> found;
  int merges_left = max_merges;
  collect(known, found, merges_left);
  return found;
}

void Setting::collect(std::span<const std::string_view> known, std::vector<Setting>& found,
                      int& merges_left) const {
  if (!is_map()) refuse("expected 'key: value' lines here; put a space after each key's colon");
  std::vector<Setting> own;
  for (const auto& pair : value_) {
    const Setting entry = part(pair.first.Scalar(), pair.second, line_of(pair.first.Mark()));
    if (!pair.first.IsScalar()) entry.refuse(fmt::format("this is not a plain value; {}", quoting_remedy));
    if (known.empty() && own.size() == max_named_entries)
      entry.refuse("there are too many entries here; remove some");
    if (entry.key() != "<<" && !known.empty() && !std::ranges::contains(known, entry.key())) {
      entry.refuse(unknown_key(entry.key(), known, parse_number<unsigned>(pair.second.Scalar()) > 1024U));
    }
    if (const auto first = std::ranges::find(own, entry.key(), &Setting::key); first != own.end()) {
      entry.refuse(fmt::format("{} is already set{}; remove one, or start a new list item with '-'",
                               quote(entry.key()),
                               line_ == not_in_file ? "" : fmt::format(" on line {}", first->line())));
    }
    own.push_back(entry);
  }
  for (const Setting& entry : own) {
    if (entry.key() != "<<" && !std::ranges::contains(found, entry.key(), &Setting::key)) {
      found.push_back(entry);
    }
  }
  const auto merge = std::ranges::find(own, "<<", &Setting::key);
  if (merge == own.end()) return;
  for (const Setting& base : merge->items()) {
    if (--merges_left < 0) merge->refuse("merge keys nest too deeply or form a cycle; write the values out");
    base.collect(known, found, merges_left);
  }
}

std::vector<Setting> Setting::items() const {
  if (value_.IsNull()) return {};
  if (!value_.IsSequence()) return {*this};
  std::vector<Setting> items;
  for (const YAML::Node& item : value_) {
    // The mark of an empty item is that of whatever follows it.
    const int after_last = (items.empty() ? line_ : items.back().line()) + 1;
    items.push_back(part(key_, item, item.IsNull() ? after_last : line_of(item.Mark())));
  }
  return items;
}

std::string Setting::text() const {
  if (value_.IsNull()) refuse(quote(key_) + " has an empty value; fill it in or remove the line");
  if (!value_.IsScalar()) {
    refuse(fmt::format("{} takes a plain value; put no space after the colon of an address, and {}",
                       quote(key_), quoting_remedy));
  }
  const Result<std::string> expanded = expand_variables(value_.Scalar());
  if (!expanded) refuse(expanded.error().message);
  return *expanded;
}

std::size_t Setting::count(std::size_t most) const {
  return read([most](std::string_view text) { return parse_count(text, most); });
}

const Setting* find_setting(const std::vector<Setting>& settings, std::string_view key) {
  const auto found = std::ranges::find_last(settings, key, &Setting::key);
  return found.empty() ? nullptr : &found.front();
}

void Setting::refuse_value(std::string_view written, const Error& error) const {
  refuse(fmt::format("{} is not valid for '{}': {}", quote(written), key_, printable(error.message)));
}

Setting parse_document(const std::string& text) {
  const YAML::Node root = load_document(text);
  return {"", root, line_of(root.Mark())};
}

Setting parse_option(const std::string& text, const std::string& key) {
  try {
    return {key, load_document(text), not_in_file};
  } catch (const ConfigFault& fault) {
    throw ConfigFault(not_in_file, fault.what());
  }
}

}  // namespace mcring
