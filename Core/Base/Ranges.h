#pragma once

// The standard algorithms on a whole container, as C++20 has them in std::ranges.

#include <algorithm>
#include <string>
#include <vector>

namespace sluice {

template <typename Values, typename Test>
bool AnyOf(Values&& values, Test test) {
  return std::any_of(values.begin(), values.end(), test);
}

template <typename Values, typename Test>
bool AllOf(Values&& values, Test test) {
  return std::all_of(values.begin(), values.end(), test);
}

template <typename Values, typename Test>
auto FindIf(Values&& values, Test test) {
  return std::find_if(values.begin(), values.end(), test);
}

template <typename Value, typename Values>
bool IsIn(const Value& value, const Values& values) {
  return std::find(values.begin(), values.end(), value) != values.end();
}

template <typename Named>
std::vector<std::string> NamesOf(const std::vector<Named>& things) {
  std::vector<std::string> names;
  for (const Named& each : things)
    if constexpr (std::is_aggregate_v<Named>)
      names.push_back(each.Name);
    else
      names.push_back(each->Name);
  return names;
}

} // namespace sluice
