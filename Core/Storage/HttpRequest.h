#pragma once

// One request to a server, through libcurl, tried again if its failure may pass.

#include "Core/Base/Error.h"
#include "Core/Base/File.h"

#include <optional>
#include <string>

namespace sluice {

/// `Size` bytes from `Offset`, or from that far before the end if it is negative.
struct ByteRange {
  Index Offset = 0;
  /// -1: all that there is.
  Index Size = -1;

  bool IsWhole() const { return Offset == 0 && Size < 0; }
};

class AccessDenied : public IoError {
public:
  using IoError::IoError;
};

struct Download {
  std::string Bytes;
  /// The size of the whole object, and a hash of the server's validator: its ETag or else its date.
  FileIdentity Identity;
  /// Whether any later change of the object must change its identity.
  bool IsLasting = false;
};

/// Gets a range, or with none only the identity, if the server will tell that alone. Gives nothing
/// if the server says that there is no such object, and fewer bytes if the object ends. Throws
/// IoError, also for more than `most` bytes.
std::optional<Download> HttpRequest(const std::string& url, const std::optional<ByteRange>& range,
                                    Index most);

} // namespace sluice
