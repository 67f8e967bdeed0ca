#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <ostream>
#include <string>
#include <string_view>

#include "traintap/core/count.hpp"
#include "traintap/core/error.hpp"
#include "traintap/detail/support/index_math.hpp"

namespace traintap {

/// In a model's shapes, this stands for a length that may differ from batch to batch.
inline constexpr Index any = -1;

/// The lengths of an array's axes, rows first. An axis argument may be negative, and then counts
/// from the end. An axis that does not exist is an error.
class Shape {
 public:
  /// The most axes that a shape can have.
  static constexpr Index max_rank = 8;

  /// The shape of a scalar, which has no axes.
  Shape() = default;

  /// From the lengths: `Shape{32, 10}`.
  constexpr Shape(std::initializer_list<Count> lengths) {
    for (const Count length : lengths) push_back(length);
  }

  /// From a range of lengths.
  template <std::input_iterator Iterator>
  Shape(Iterator first, Iterator last) {
    for (; first != last; ++first) push_back(static_cast<Index>(*first));
  }

  /// The number of axes.
  Index rank() const { return rank_; }

  /// The same as `rank()`, under the name that containers use.
  Index size() const { return rank_; }

  /// The first length, so that a loop can go over the lengths.
  const Index* begin() const { return lengths_.data(); }
  /// The position after the last length.
  const Index* end() const { return lengths_.data() + rank_; }

  /// The length of `axis`.
  [[gnu::always_inline]] Index operator[](Index axis) const {
    return begin()[resolve(axis, "Shape")];
  }

  /// The product of the lengths of axes `from` to `to`, the latter excluded. Neither may be
  /// negative. Without arguments, it is the number of elements.
  Index elements(Index from = 0, Index to = max_rank) const {
    if (from == 0 && to == max_rank) return static_cast<Index>(elements_);
    Index product = 1;
    for (Index axis = from; axis < std::min(to, rank_); ++axis) product *= begin()[axis];
    return product;
  }

  /// Turns an axis that may be negative into one counted from the front. If there is no such axis,
  /// the error names `operation`.
  [[gnu::always_inline]] Index resolve(Index axis, std::string_view operation) const {
    if (axis < -rank_ || axis >= rank_) throw_bad_axis(axis, operation);
    return axis < 0 ? axis + rank_ : axis;
  }

  /// Adds a last axis. More than `max_rank` axes are an error.
  constexpr void push_back(Index length) {
    if (rank_ == max_rank) throw_too_many_axes();
    lengths_[detail::to_size(rank_++)] = length;
    elements_ *= static_cast<std::uint64_t>(length);
  }

  /// A copy with another length on `axis`.
  Shape with(Index axis, Index length) const {
    Shape result = *this;
    result.lengths_[detail::to_size(resolve(axis, "Shape"))] = length;
    result.elements_ = 1;
    for (const Index each : result) result.elements_ *= static_cast<std::uint64_t>(each);
    return result;
  }

  /// A copy that lacks `axis`; `without(0)` is the shape of one row.
  Shape without(Index axis) const {
    const Index* gap = begin() + resolve(axis, "Shape");
    Shape result(begin(), gap);
    for (const Index* length = gap + 1; length != end(); ++length) result.push_back(*length);
    return result;
  }

  /// The shape of `rows` rows that each have this shape.
  Shape with_rows(Index rows) const {
    Shape result{rows};
    for (const Index length : *this) result.push_back(length);
    return result;
  }

  /// Whether the ranks and all lengths are equal.
  friend bool operator==(const Shape& a, const Shape& b) {
    if (a.rank_ != b.rank_) return false;
    for (Index axis = 0; axis < a.rank_; ++axis) {
      if (a.begin()[axis] != b.begin()[axis]) return false;
    }
    return true;
  }

  /// Prints a tuple as NumPy does: "(32, 10)", "(5,)" or "(any, 4)".
  friend std::ostream& operator<<(std::ostream& out, const Shape& shape) {
    return out << shape.as_tuple();
  }

 private:
  std::string as_tuple() const;
  [[noreturn, gnu::cold]] void throw_bad_axis(Index axis, std::string_view operation) const;
  [[noreturn, gnu::cold]] static void throw_too_many_axes();

  std::array<Index, max_rank> lengths_{};
  Index rank_ = 0;
  /// The product of the lengths, which every operation asks for. It is unsigned so that it may
  /// wrap.
  std::uint64_t elements_ = 1;
};

}  // namespace traintap

#ifndef TRAINTAP_COMPILED
#include "traintap/detail/impl/core/shape-inl.hpp"
#endif
