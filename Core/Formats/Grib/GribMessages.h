#pragma once

// Finds the messages of a GRIB file and the fields in each, from their sections' lengths alone. So
// an index of a file costs a small part of its bytes, which ecCodes would read whole.

#include "Core/Storage/ByteStore.h"

#include <functional>

namespace sluice::grib {

struct FieldPlace {
  /// Of its message.
  Index Offset = 0;
  Index Size = 0;
  /// The fields before it there.
  unsigned Number = 0;
};

/// Where the first message starts in `bytes`; npos if none does.
std::size_t FindMessage(std::string_view bytes);

/// Calls `use` for each field, with a message that describes it and has no values, and with the
/// section that defines its grid. Throws InputError or IoError.
void ForEachField(
    const ByteStore& file,
    const std::function<void(const FieldPlace&, const std::string&, const std::string&)>& use);

/// A message with that field alone.
std::string ReadField(const ByteStore& file, const FieldPlace& place);

} // namespace sluice::grib
