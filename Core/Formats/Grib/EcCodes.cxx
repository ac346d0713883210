#include "Core/Formats/Grib/EcCodes.h"

#include "Core/Base/Buffer.h"
#include "Core/Base/Error.h"

#if SLUICE_HAS_ECCODES
#include <eccodes.h>
#endif

#include <cmath>
#include <cstdio>
#include <mutex>

namespace sluice::grib {

void Message::Damaged(const std::string& cause) const {
  throw InputError(Path, ": the GRIB message at byte ", Offset, " cannot be read: ", cause,
                   ". Copy or write the file again.");
}

Index Message::Count(const char* key, Index most) const {
  const std::optional<double> count = Number(key);
  if (!(count >= 0 && count <= static_cast<double>(most)))
    Damaged(count ? Text("its ", key, " is ", *count, ", and ", most, " is the most")
                  : Text("it has no ", key));
  return static_cast<Index>(count.value_or(0));
}

#if SLUICE_HAS_ECCODES

namespace {

// ecCodes prints its errors, and ends the process on some. Others in the process may use it too.
struct FailedAssertion {};
thread_local bool IsOurCall = false;
thread_local std::string LastComplaint;
/// For an ecCodes that was built without threads.
[[maybe_unused]] std::mutex OnlyCaller;

void Log(const codes_context* /*context*/, int level, const char* text) {
  if (!IsOurCall)
    std::fprintf(stderr, "ecCodes: %s\n", text);
  else if (LastComplaint.empty() && (level == CODES_LOG_ERROR || level == CODES_LOG_FATAL))
    LastComplaint = Trim(text);
}

void FailAssertion(const char* text) {
  Log(nullptr, CODES_LOG_FATAL, text);
  if (IsOurCall)
    throw FailedAssertion();
  std::abort();
}

} // namespace

template <typename Call>
int Message::Guarded(Call call) const {
  static const bool isSet = [] {
    codes_context_set_logging_proc(codes_context_get_default(), Log);
    codes_set_codes_assertion_failed_proc(FailAssertion);
    return true;
  }();
#if !GRIB_PTHREADS && !GRIB_OMP_THREADS
  const std::lock_guard alone(OnlyCaller);
#endif
  IsOurCall = isSet;
  LastComplaint.clear();
  int status = CODES_DECODING_ERROR;
  try {
    status = call();
  } catch (const FailedAssertion&) {
    status = CODES_DECODING_ERROR;
  }
  IsOurCall = false;
  return status;
}

void Message::Check(int status) const {
  if (status != CODES_SUCCESS)
    Damaged(LastComplaint.empty() ? codes_get_error_message(status) : LastComplaint);
}

Message::Message(const std::string& bytes, const std::string& path, Index offset)
    : Bytes(bytes), Path(path), Offset(offset) {
  Check(Guarded([&] {
    Handle = codes_handle_new_from_message(nullptr, bytes.data(), bytes.size());
    return Handle ? CODES_SUCCESS : CODES_DECODING_ERROR;
  }));
}

Message::~Message() {
  Guarded([&] { return codes_handle_delete(Handle); });
}

std::optional<double> Message::Number(const char* key) const {
  double number = 0;
  const int status = Guarded([&] { return codes_get_double(Handle, key, &number); });
  const bool missing =
      number == CODES_MISSING_DOUBLE || number == CODES_MISSING_LONG || !std::isfinite(number);
  return status == CODES_SUCCESS && !missing ? std::optional(number) : std::nullopt;
}

std::string Message::TextOf(const char* key) const {
  std::array<char, 1024> text{};
  std::size_t size = text.size() - 1;
  const int status = Guarded([&] { return codes_get_string(Handle, key, text.data(), &size); });
  return status != CODES_SUCCESS || IsOneOf(text.data(), {"unknown", "~"}) ? "" : text.data();
}

std::vector<double> Message::Numbers(const char* key, Index most) const {
  std::size_t size = 0;
  if (Guarded([&] { return codes_get_size(Handle, key, &size); }) != CODES_SUCCESS || size == 0)
    return {};
  if (size > static_cast<std::size_t>(most))
    Damaged(Text("its ", key, " has ", size, " numbers"));
  std::vector<double> numbers(size);
  Check(Guarded([&] { return codes_get_double_array(Handle, key, numbers.data(), &size); }));
  return numbers;
}

const std::uint8_t* Message::PlainBitmap(Index count) const {
  if (!Is("bitmapPresent") || Is("tableReference") ||
      !IsOneOf(TextOf("packingType"),
               {"grid_simple", "grid_ccsds", "grid_complex", "grid_complex_spatial_differencing"}))
    return nullptr;
  constexpr Index sectionHeader = 6;
  const auto size = static_cast<Index>(Bytes.size());
  const Index start =
      Count(Number("edition") == 1 ? "offsetSection3" : "offsetSection6", size) + sectionHeader;
  if (start + CeilDiv(count, 8) > size)
    Damaged("its bitmap is too short");
  return reinterpret_cast<const std::uint8_t*>(&Bytes[start]);
}

template <typename Value>
void Message::ReadValues(Value* values, Index count) const {
  // The default is 9999, which may be a true value.
  constexpr double missing = 3e38;
  // ecCodes takes four times as long to apply a bitmap as to unpack the values.
  const std::uint8_t* bitmap = PlainBitmap(count);
  const char* key = bitmap ? "codedValues" : "values";
  std::size_t size = 0;
  if (Number("edition") == 2)
    Count("numberOfValues", count);
  Check(Guarded([&] { return codes_get_size(Handle, key, &size); }));
  // The padding of GRIB 1 may pass for some more.
  if (bitmap ? size > static_cast<std::size_t>(count) + 64
             : size != static_cast<std::size_t>(count))
    Damaged(Text("it has ", size, " values for ", count, " points"));
  // Fresh memory for each field would cost more than to decode it.
  thread_local std::vector<double> kept;
  std::vector<double> large;
  std::vector<double>& decoded = size < 2 * MiB ? kept : large;
  decoded.resize(std::max(decoded.size(), size + 1));
  Check(Guarded([&] { return codes_set_double(Handle, "missingValue", missing); }));
  if (size > 0)
    Check(Guarded([&] { return codes_get_double_array(Handle, key, decoded.data(), &size); }));
  const auto valueOf = [&](std::size_t at) {
    return decoded[at] == missing ? NAN : static_cast<Value>(decoded[at]);
  };
  std::size_t next = 0;
  for (Index i = 0; i < count; i += 8) {
    const unsigned bits = bitmap ? bitmap[i / 8] : 255;
    if (bits == 255 && i + 8 <= count && next + 8 <= size) {
      for (int bit = 0; bit < 8; ++bit)
        values[i + bit] = valueOf(next + bit);
      next += 8;
      continue;
    }
    for (int bit = 0; bit < std::min<Index>(8, count - i); ++bit)
      values[i + bit] = (bits & 128 >> bit) != 0 ? valueOf(std::min(next++, size)) : NAN;
  }
  if (next > size)
    Damaged(Text("it has ", size, " values for the ", next, " points of its bitmap"));
}

std::array<std::vector<double>, 2> Message::ReadPlaces(Index count) const {
  std::vector<double> values(count);
  ReadValues(values.data(), count);
  std::array places{values, values};
  Check(Guarded([&] {
    return codes_grib_get_data(Handle, places[0].data(), places[1].data(), values.data());
  }));
  return places;
}

std::vector<double> Message::GaussianLatitudes(Index n) const {
  std::vector<double> latitudes(2 * n);
  Check(n > 0 ? Guarded([&] { return codes_get_gaussian_latitudes(n, latitudes.data()); })
              : CODES_GEOCALCULUS_PROBLEM);
  return latitudes;
}

#else

Message::Message(const std::string& bytes, const std::string& path, Index offset)
    : Bytes(bytes), Path(path), Offset(offset) {
  throw LeftOut(path, "GRIB", "ecCodes");
}

// No Message exists to call these.
Message::~Message() = default;
std::optional<double> Message::Number(const char* /*key*/) const {
  std::abort();
}
std::string Message::TextOf(const char* /*key*/) const {
  std::abort();
}
std::vector<double> Message::Numbers(const char* /*key*/, Index /*most*/) const {
  std::abort();
}
template <typename Value>
void Message::ReadValues(Value* /*values*/, Index /*count*/) const {
  std::abort();
}
std::array<std::vector<double>, 2> Message::ReadPlaces(Index /*count*/) const {
  std::abort();
}
std::vector<double> Message::GaussianLatitudes(Index /*n*/) const {
  std::abort();
}

#endif

template void Message::ReadValues(float*, Index) const;
template void Message::ReadValues(double*, Index) const;

} // namespace sluice::grib
