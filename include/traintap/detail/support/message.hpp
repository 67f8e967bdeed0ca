#pragma once

#include <initializer_list>
#include <ostream>
#include <string>
#include <type_traits>

namespace traintap::detail {

/// A reference to anything that `<<` can print. It erases the type, so that the hundreds of
/// messages in the library need only one function that formats them.
class Printable {
 public:
  using Manipulator = std::ios_base& (*)(std::ios_base&);

  Printable(const char* letters) : object_(letters), print_(print_letters) {}

  /// For `std::hex` and the like.
  Printable(Manipulator manipulator) : manipulator_(manipulator), print_(print_manipulator) {}

  template <class Object>
    requires std::is_object_v<Object> && (!std::is_array_v<Object>)
  Printable(const Object& object) : object_(&object), print_(print_object<Object>) {}

  void print(std::ostream& out) const { print_(out, *this); }

 private:
  static void print_letters(std::ostream& out, const Printable& self);
  static void print_manipulator(std::ostream& out, const Printable& self);

  template <class Object>
  static void print_object(std::ostream& out, const Printable& self) {
    const Object& object = *static_cast<const Object*>(self.object_);
#ifdef _WIN32
    // A path's own operator doubles each backslash, and may throw for a name that is not ASCII.
    if constexpr (requires { object.u8string(); }) {
      out << '"' << reinterpret_cast<const char*>(object.u8string().c_str()) << '"';
      return;
    }
#endif
    out << object;
  }

  union {
    const void* object_;
    Manipulator manipulator_;
  };
  void (*print_)(std::ostream&, const Printable&);
};

/// The body of `str_cat`.
std::string format_message(std::initializer_list<Printable> parts);

/// The body of `fail`.
[[noreturn, gnu::cold]] void throw_message(std::initializer_list<Printable> parts);

/// The body of `warn`.
[[gnu::cold]] void print_warning(std::initializer_list<Printable> parts);

// Nearly every call of the next three has its own list of types, since the length of a literal is
// part of its type. They are always inlined, so that no function is emitted for each list.

/// Prints the parts one after another. The result does not depend on the process's locale.
template <class... Parts>
[[gnu::always_inline]] inline std::string str_cat(const Parts&... parts) {
  return format_message({parts...});
}

/// Throws an `Error`. Name the operation, the rule, the real shapes or values, and then the fix.
template <class... Parts>
[[noreturn, gnu::always_inline]] inline void fail(const Parts&... parts) {
  throw_message({parts...});
}

/// Prints "traintap: " and the parts as one line on `std::cerr`. Use it in place of `fail` for
/// input that a working program may rely on. The caller must make sure that a run warns only once.
template <class... Parts>
[[gnu::always_inline]] inline void warn(const Parts&... parts) {
  print_warning({parts...});
}

/// Prints the items with commas between them.
template <class Range>
std::string join(const Range& items) {
  std::string result;
  const char* separator = "";
  for (const auto& item : items) {
    result += str_cat(separator, item);
    separator = ", ";
  }
  return result;
}

/// False, for a `static_assert` that should fire only when its template is used.
template <class...>
inline constexpr bool never = false;

}  // namespace traintap::detail

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/support/message-inl.hpp"
#endif
