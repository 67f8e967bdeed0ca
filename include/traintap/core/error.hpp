#pragma once

#include <stdexcept>
#include <string>

namespace traintap {

/// The exception that traintap throws. Its message names the operation and the cause, and usually
/// says what to change.
///
/// Besides this, only `std::bad_alloc` and the exceptions of your own code come out of the library.
/// The checks stay on in release builds. The wording of a message may change between releases.
class Error : public std::runtime_error {
 public:
  /// `what()` will be "traintap: " followed by `message`.
  explicit Error(const std::string& message) : std::runtime_error(prefix + message) {}

  /// `what()` without the library's name, for quoting inside another message.
  std::string message() const { return what() + std::char_traits<char>::length(prefix); }

 private:
  static constexpr const char* prefix = "traintap: ";
};

}  // namespace traintap

// The library throws through detail::fail, whose body needs the class above.
#include "traintap/detail/support/message.hpp"
