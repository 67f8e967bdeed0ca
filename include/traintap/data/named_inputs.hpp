#pragma once

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace traintap {

/// The columns of a CSV or Parquet table that make up the field `x/<name>`. It only carries an
/// argument, so only its constructors are part of the stable API.
template <class Columns>
struct NamedInput {
  /// One column, which gives the input its name.
  NamedInput(const char* column) : NamedInput(std::string(column)) {}
  /// One column, which gives the input its name.
  NamedInput(std::string column) : name(std::move(column)), columns{name} {}
  /// The columns `parts`, side by side, under the name `input`.
  NamedInput(std::string input, Columns parts)
      : name(std::move(input)), columns(std::move(parts)) {}

  /// The part of the field's name after "x/".
  std::string name;
  /// The columns in the order in which the field holds them.
  Columns columns;
};

/// The type of the option `inputs` of `read_csv` and `read_parquet`. It only carries an argument,
/// so only its constructors are part of the stable API.
template <class Columns>
struct NamedInputs {
  /// No named inputs.
  NamedInputs() = default;
  /// Inputs in braces: `{"age", {"place", {"north", "east"}}}`.
  NamedInputs(std::initializer_list<NamedInput<Columns>> inputs) : list(inputs) {}
  /// A vector of column names or of `NamedInput`s.
  template <class One>
  NamedInputs(const std::vector<One>& inputs) : list(inputs.begin(), inputs.end()) {}

  /// The inputs in the order given.
  std::vector<NamedInput<Columns>> list;
};

}  // namespace traintap
