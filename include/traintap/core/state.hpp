#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <variant>

#include "traintap/core/tensor.hpp"
#include "traintap/detail/support/name_map.hpp"

namespace traintap {

/// A map of named tensors, numbers and texts, which are kept exactly. A callback or an optimizer
/// fills one so that it can resume from a checkpoint; see `Callback::save_state`.
///
/// ```cpp
/// tt::State state;
/// state.set("count", 3);
/// state.set("best", 0.25);
/// std::cout << state.integer("count") << ' ' << state.number("best") << '\n';
/// ```
///
/// Setting a name again replaces its entry. Reading a name that is missing, or that was set as
/// another type, is an error. A state also has `contains(name)`, `names()` and `empty()`.
class State : public detail::NameMap<
                  std::variant<Tensor<float>, Tensor<double>, Tensor<Index>, std::string>> {
 public:
  /// A state without entries.
  State() noexcept;

  /// A copy is independent of the original.
  State(const State& other);
  State& operator=(const State& other);
  State(State&& other) noexcept;
  State& operator=(State&& other) noexcept;
  ~State();

  /// Sets a tensor of `float`, `double` or `Index`, without copying its numbers.
  template <class T>
  void set(std::string_view name, const Tensor<T>& tensor);

  /// Sets a text, to be read with `text`.
  void set(std::string_view name, std::string text);

  /// Sets a real number, to be read with `number`.
  void set(std::string_view name, double number);

  /// Sets an integer or a `bool`, to be read with `integer`.
  template <std::integral Integer>
  void set(std::string_view name, Integer number) {
    set_integer(name, static_cast<Index>(number));
  }

  /// Reads a tensor that was set with the same `T`.
  template <class T>
  Tensor<T> tensor(std::string_view name) const;

  /// Reads a text.
  std::string text(std::string_view name) const;

  /// Reads a real number.
  double number(std::string_view name) const;

  /// Reads an integer.
  Index integer(std::string_view name) const;

  /// Nests another state: each entry of `part` is set as "<prefix>/<name>".
  void set_part(std::string_view prefix, const State& part);

  /// The entries whose names begin with "<prefix>/", without that beginning. It may be empty.
  State part(std::string_view prefix) const;

 private:
  using Value = Entry::second_type;

  void set_integer(std::string_view name, Index number);
  void put(std::string_view name, Value value);

  template <class Kind>
  const Kind& get(std::string_view name) const;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/state-inl.hpp"
#endif
