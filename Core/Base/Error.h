#pragma once

#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace sluice {

/// Joins the printed forms of its arguments.
template <typename... Parts>
std::string Text(const Parts&... parts) {
  std::ostringstream out;
  out.imbue(std::locale::classic());
  (out << ... << parts);
  return out.str();
}

/// "a, b, c", for messages.
template <typename Names>
std::string Join(const Names& names, const char* separator = ", ") {
  std::string joined;
  for (const auto& name : names)
    joined += Text(joined.empty() ? "" : separator, name);
  return joined;
}

/// Base of all that Core throws. The message is for the user: the file, the cause, what to do.
class Error : public std::runtime_error {
public:
  template <typename... Parts>
  explicit Error(const std::string& first, const Parts&... rest)
      : std::runtime_error(Text(first, rest...)) {}
};

/// A file or a setting that cannot be used as it is.
class InputError : public Error {
public:
  using Error::Error;
};

/// For input that needs an optional library.
inline InputError LeftOut(const std::string& path, const std::string& what, const char* library) {
  return InputError(path, ": to read ", what, " takes ", library,
                    ", and this Sluice was built without it. Install that, and build again.");
}

/// The operating system refused a request.
class IoError : public Error {
public:
  using Error::Error;
};

/// The job cannot be done within the memory budget.
class BudgetError : public Error {
public:
  using Error::Error;
};

/// The user asked to stop.
class Aborted : public Error {
public:
  Aborted() : Error("Stopped on request.") {}
};

} // namespace sluice
