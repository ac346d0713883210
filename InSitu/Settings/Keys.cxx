#include "InSitu/Settings/Keys.h"

#include "Core/Base/Strings.h"

#include <toml++/toml.h>

#include <filesystem>
#include <set>

namespace sluice::insitu {

struct Keys::State {
  struct Whole {
    std::string Path;
    std::string Text;
    Naming Names;
    toml::table Root;
  };

  std::shared_ptr<const Whole> Source;
  const toml::table* Table;
  std::set<std::string> Known = {};
  std::vector<std::string> Needed = {};

  const toml::node* Take(const std::string& key) {
    Known.insert(key);
    return Table->get(key);
  }

  std::shared_ptr<State> Child(const toml::table* table) const {
    return std::make_shared<State>(State{Source, table});
  }

  /// `convert` gives nothing for a value of another kind than `kind`.
  template <typename Value, typename Convert>
  std::vector<Value> List(const Keys& keys, const std::string& key, std::size_t count,
                          const std::string& kind, Convert convert) {
    const toml::node* node = Take(key);
    std::vector<Value> values;
    const auto refuse = [&] {
      return keys.Mistake(key, "is ", toml::node_view(node), ". Make it ",
                          count == 1   ? ""
                          : count == 0 ? "a list, each "
                                       : sluice::Text("a list of ", count, ", each "),
                          kind, ".");
    };
    const auto add = [&](const toml::node& each) {
      const std::optional<Value> value = convert(each);
      if (!value)
        throw refuse();
      values.push_back(*value);
    };
    if (node && node->is_array() && count != 1)
      std::for_each(node->as_array()->begin(), node->as_array()->end(), add);
    else if (node)
      add(*node);
    if (node && (values.empty() || (count > 0 && values.size() != count)))
      throw refuse();
    return values;
  }
};

namespace {

template <typename Value>
std::optional<Value> OnlyOf(const std::vector<Value>& values) {
  return values.empty() ? std::nullopt : std::optional<Value>(values[0]);
}

std::string WithoutSpelling(const std::string& text) {
  std::string bare;
  for (const char c : Lower(text))
    if (c != ' ' && c != '-' && c != '_')
      bare += c;
  return bare;
}

} // namespace

Keys::Keys(const std::string& path, const std::string& text, const Naming& naming) {
  if (StartsWith(text, "\xFF\xFE") || StartsWith(text, "\xFE\xFF"))
    throw InputError(path, ": the file is in UTF-16. Save it as UTF-8.");
  try {
    const auto whole =
        std::make_shared<State::Whole>(State::Whole{path, text, naming, toml::parse(text)});
    Self = std::make_shared<State>(State{whole, &whole->Root});
  } catch (const toml::parse_error& error) {
    std::istringstream lines(text);
    std::string line;
    for (auto number = error.source().begin.line; number > 0; --number)
      std::getline(lines, line);
    throw InputError(path, ":", error.source().begin.line,
                     ": this is not TOML: ", Trim(line).substr(0, 80), "\n", error.description());
  }
}

Keys Keys::Table(const std::string& key) {
  static const toml::table none;
  const toml::node* node = Self->Take(key);
  if (node && !node->is_table())
    throw Mistake(key, "must be a table. Start it with the line [", key, "].");
  return Keys(Self->Child(node ? node->as_table() : &none));
}

std::vector<Keys> Keys::Tables(const std::string& key) {
  const toml::node* node = Self->Take(key);
  if (node && !node->is_array_of_tables())
    throw Mistake(key, "must be a list of tables. Start each with the line [[", key, "]].");
  std::vector<Keys> tables;
  for (std::size_t i = 0; node && i < node->as_array()->size(); ++i)
    tables.push_back(Keys(Self->Child(node->as_array()->at(i).as_table())));
  return tables;
}

std::vector<std::string> Keys::Names() const {
  std::vector<std::string> names;
  for (const auto& each : *Self->Table)
    names.emplace_back(each.first);
  return names;
}

bool Keys::Has(const std::string& key) const {
  return Self->Table->contains(key);
}

std::vector<std::string> Keys::Texts(const std::string& key, std::size_t count) {
  return Self->List<std::string>(*this, key, count, "a text in quotes", [](const toml::node& node) {
    const std::optional<std::string> text = node.value_exact<std::string>();
    return text && text->find('\0') == std::string::npos ? text : std::nullopt;
  });
}

std::vector<double> Keys::Numbers(const std::string& key, std::size_t count) {
  return Self->List<double>(*this, key, count, "a finite number", [](const toml::node& node) {
    const std::optional<double> number = node.is_number() ? node.value<double>() : std::nullopt;
    return number && std::isfinite(*number) ? number : std::nullopt;
  });
}

std::vector<Index> Keys::Integers(const std::string& key, std::size_t count, Index least,
                                  Index most) {
  const bool flags = least == 0 && most == 1;
  const std::string kind =
      flags ? "true or false" : sluice::Text("a whole number from ", least, " to ", most);
  return Self->List<Index>(*this, key, count, kind, [&](const toml::node& node) {
    const std::optional<Index> number =
        node.is_number() || flags ? node.value<Index>() : std::nullopt;
    return number && *number >= least && *number <= most ? number : std::nullopt;
  });
}

std::optional<std::string> Keys::Text(const std::string& key) {
  return OnlyOf(Texts(key, 1));
}

std::optional<double> Keys::Number(const std::string& key) {
  return OnlyOf(Numbers(key, 1));
}

std::optional<Index> Keys::Integer(const std::string& key, Index least, Index most) {
  return OnlyOf(Integers(key, 1, least, most));
}

std::optional<bool> Keys::Flag(const std::string& key) {
  const std::optional<Index> number = Integer(key, 0, 1);
  return number ? std::optional(*number == 1) : std::nullopt;
}

std::optional<int> Keys::Choice(const std::string& key, const std::vector<std::string>& choices) {
  const std::optional<std::string> text = Text(key);
  for (std::size_t i = 0; text && i < choices.size(); ++i)
    if (WithoutSpelling(*text) == WithoutSpelling(choices[i]))
      return static_cast<int>(i);
  if (text)
    throw Mistake(key, "is \"", *text, "\". Make it one of: ", Join(choices), ".");
  return std::nullopt;
}

std::string Keys::Required(const std::string& key) {
  Self->Needed.push_back(key);
  return key;
}

void Keys::Close() const {
  for (const std::string& key : Names())
    if (Self->Known.count(key) == 0)
      throw Mistake(key, "is not a known key. The keys here are: ", Join(Self->Known), ".");
  for (const std::string& key : Self->Needed)
    if (!Has(key))
      throw Mistake(key, "is missing from the table that starts here.");
}

const std::string& Keys::Path() const {
  return Self->Source->Path;
}

const std::string& Keys::WholeText() const {
  return Self->Source->Text;
}

const Keys::Naming& Keys::GetNaming() const {
  return Self->Source->Names;
}

std::string Keys::Absolute(const std::string& path) const {
  return std::filesystem::absolute(std::filesystem::path(GetNaming().Folder) / path)
      .lexically_normal();
}

std::string Keys::PlaceOf(const std::string& key) const {
  const toml::node* node = Has(key) ? Self->Table->get(key) : Self->Table;
  return sluice::Text(Path(), ":", std::max<unsigned>(1, node->source().begin.line));
}

} // namespace sluice::insitu
