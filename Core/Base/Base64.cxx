#include "Core/Base/Base64.h"

#include <boost/beast/core/detail/base64.hpp>

namespace sluice {

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::string bytes(text.size() / 4 * 3 + 3, 0);
  const auto [written, read] =
      boost::beast::detail::base64::decode(bytes.data(), text.data(), text.size());
  if (text.size() % 4 != 0 || read + 2 < text.size() ||
      text.find_first_not_of('=', read) != std::string_view::npos)
    return std::nullopt;
  bytes.resize(written);
  return bytes;
}

} // namespace sluice
