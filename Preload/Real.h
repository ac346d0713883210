#pragma once

// How to define a hook, which replaces a library's function through LD_PRELOAD, and how to call the
// real function that it hides.

#include <dlfcn.h>

#include <string>
#include <utility>

/// Declares a function that the program finds as `name`, and so clashes with no header's.
#define SLUICE_HOOK(Result, name, parameters)                                                      \
  extern "C" [[gnu::visibility("default")]] Result Hook_##name parameters asm(#name);              \
  Result Hook_##name parameters

/// Two hooks that both return `call`, for a function that has two names.
#define SLUICE_HOOKS(Result, name, alias, parameters, call)                                        \
  SLUICE_HOOK(Result, name, parameters) {                                                          \
    return call;                                                                                   \
  }                                                                                                \
  SLUICE_HOOK(Result, alias, parameters) {                                                         \
    return call;                                                                                   \
  }

/// The next library's function `name`, as a `Type` or with its header's type.
#define SLUICE_REAL_AS(Type, name)                                                                 \
  ([] {                                                                                            \
    static const auto found = reinterpret_cast<Type>(dlsym(RTLD_NEXT, #name));                     \
    return found;                                                                                  \
  }())
#define SLUICE_REAL(name) SLUICE_REAL_AS(decltype(&::name), name)

namespace sluice::preload {

/// An argument that is passed on unseen. Integers and pointers travel alike on 64-bit Linux.
using Word = long;
static_assert(sizeof(Word) == 8);

/// While one lives, this thread's calls go straight to the real functions.
class Inside {
public:
  Inside() : Before(std::exchange(Flag, true)) {}
  Inside(const Inside&) = delete;
  ~Inside() { Flag = Before; }

  static bool Now() { return Flag; }

private:
  [[gnu::tls_model("initial-exec")]] static inline thread_local bool Flag = false;
  bool Before;
};

/// The copy of a library that some code is linked to. A process may have several HDF5s, and Python
/// keeps those that it loads out of RTLD_NEXT's sight.
class Library {
public:
  /// `sample` is a function that the library has, and `caller` an address in that code.
  static Library Of(const void* caller, const char* sample);

  /// Null if it has none.
  void* Find(const char* name) const { return dlsym(Handle, name); }

private:
  void* Handle = nullptr;
};

/// Its function `name`, with its header's type.
#define SLUICE_IN(library, name) (reinterpret_cast<decltype(&::name)>((library).Find(#name)))

/// Prints a message on standard error.
void Say(const std::string& message);

} // namespace sluice::preload
