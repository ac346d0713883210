#pragma once

#include "Core/Base/Ranges.h"

#include <charconv>
#include <initializer_list>
#include <iterator>
#include <optional>
#include <sstream>
#include <string>
#include <string_view>
#include <vector>

namespace sluice {

/// ASCII lower case, whatever the locale.
inline std::string Lower(std::string text) {
  for (char& c : text)
    c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return text;
}

/// Without the blanks and NULs that Fortran and C writers leave around text.
inline std::string Trim(const std::string& text) {
  constexpr std::string_view blanks(" \t\r\n\0", 5);
  const auto first = text.find_first_not_of(blanks);
  return first == std::string::npos ? ""
                                    : text.substr(first, text.find_last_not_of(blanks) - first + 1);
}

inline bool StartsWith(std::string_view text, std::string_view start) {
  return text.substr(0, start.size()) == start;
}

inline bool EndsWith(std::string_view text, std::string_view end) {
  return text.size() >= end.size() && text.substr(text.size() - end.size()) == end;
}

inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

/// Sorts as `text` would with runs of digits ordered by value: "step_2" before "step_10".
inline std::string NaturalKey(const std::string& text) {
  constexpr std::size_t width = 24;
  std::string key;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t digits = std::min(text.find_first_not_of("0123456789", at), text.size()) - at;
    key.append(digits > 0 && digits < width ? width - digits : 0, '0')
        .append(text, at, std::max<std::size_t>(1, digits));
    at += std::max<std::size_t>(1, digits);
  }
  return key.append(1, 0) + text;
}

inline std::vector<std::string> Words(const std::string& text) {
  std::istringstream in(text);
  return {std::istream_iterator<std::string>(in), {}};
}

/// The number that `text` starts with, whatever the locale.
inline std::optional<double> LeadingNumber(const std::string& text) {
  double value = 0;
  const bool found =
      std::from_chars(text.data(), text.data() + text.size(), value).ec == std::errc();
  return found ? std::optional(value) : std::nullopt;
}

/// "a/b/c" is the groups "a/b/" and the name "c".
inline std::string GroupsIn(const std::string& path) {
  return path.substr(0, path.rfind('/') + 1);
}

inline std::string WithoutGroups(const std::string& path) {
  return path.substr(path.rfind('/') + 1);
}

inline bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

} // namespace sluice
