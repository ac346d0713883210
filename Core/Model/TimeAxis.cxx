#include "Core/Model/TimeAxis.h"

#include "Core/Base/Error.h"

namespace sluice {

double TimeAxis::ValueOfDate(const std::string& text) const {
  if (!Dates)
    throw InputError("\"", text,
                     "\" is no number, and the data's times are no dates. Give a time value.");
  if (const std::optional<Instant> instant = ParseDate(text, Dates->GetCalendar()))
    return Dates->ValueOf(*instant);
  throw InputError("\"", text, "\" is no date of the data's calendar, which is ",
                   NameOf(Dates->GetCalendar()),
                   ". Give one of its days, in the form 2001-01-15 or 2001-01-15T06:00.");
}

} // namespace sluice
