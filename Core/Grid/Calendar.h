#pragma once

#include <cstdint>
#include <optional>
#include <string>

namespace sluice {

/// The calendars of CF. `Standard` is Julian until 4 October 1582, and Gregorian from the 15th.
enum class Calendar { Standard, ProlepticGregorian, Julian, NoLeap, AllLeap, Days360 };

/// Takes every name that CF has. An empty one is `Standard`.
std::optional<Calendar> CalendarNamed(const std::string& name);
const char* NameOf(Calendar calendar);

/// Whether their instants can be compared.
constexpr bool CountDaysAlike(Calendar a, Calendar b) {
  return a == b || (a <= Calendar::Julian && b <= Calendar::Julian);
}

/// Microseconds since a calendar's origin. The three real calendars share theirs.
using Instant = std::int64_t;
constexpr Instant OneSecond = 1'000'000;
constexpr Instant OneDay = 86'400 * OneSecond;
/// An Instant holds this many years either side of year 0, with room for a difference.
constexpr std::int64_t MostYears = 130'000;

/// Years are astronomical: the one before 1 is 0.
struct Date {
  std::int64_t Year = 1;
  int Month = 1;
  int Day = 1;
  Instant TimeOfDay = 0;
};

/// Nothing if the calendar has no such day.
std::optional<Instant> ToInstant(const Date& date, Calendar calendar);
Date ToDate(Instant instant, Calendar calendar);

/// The start of the month that lies `months` after January of year 0.
Instant StartOfMonth(std::int64_t months, Calendar calendar);

/// As 2000-01-31T06:00:00, with microseconds only if there are any.
std::string ToIso(const Date& date);

} // namespace sluice
