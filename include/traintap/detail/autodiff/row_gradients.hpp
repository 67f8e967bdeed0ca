#pragma once

#include <algorithm>

#include "traintap/detail/autodiff/recording.hpp"
#include "traintap/detail/autodiff/row_sweep.hpp"
#include "traintap/detail/autodiff/row_term.hpp"
#include "traintap/detail/kernels/matrix_product.hpp"

namespace traintap::detail {

/// It falls back on doubles where the squares of floats overflow or vanish.
template <class T>
double sum_of_squares(const T* values, Index count) {
  double sum = TRAINTAP_KERNEL(dot(values, values, count));
  if (is_finite(sum) && sum > 1e-30) return sum;
  sum = 0;
  for (Index i = 0; i < count; ++i) sum += static_cast<double>(values[i]) * values[i];
  return sum;
}

/// Adds one row's part of `term` to `sum`, which has the weight's shape.
template <class T>
void add_row_term(const RowTerm<T>& term, Index row, T* patches, T* sum) {
  const MatrixView<T> d = term.gradients_of(row);
  sum += term.offset;
  if (term.inputs == nullptr) return TRAINTAP_KERNEL(add_rows(d.data, d.rows, d.columns, sum));
  const MatrixView<T> a = term.inputs_of(row, patches);
  if (!term.has_ids) return multiply(a.transposed(), d, {sum, d.columns, true});
  for (Index i = 0; i < d.rows; ++i) {
    TRAINTAP_KERNEL(add(d.at(i, 0), d.columns, sum + static_cast<Index>(a.data[i]) * d.columns));
  }
}

/// Splits the gradients of a step's trainable weights by row, between the backward pass and the
/// update. Built-in layers give a `RowTerm` for each weight, and `sweep_rows` serves the others.
/// Where rows interact, as in a batch normalization, a row's part is what flows through its values.
template <class T>
class RowGradients {
 public:
  explicit RowGradients(Recording<T>& step) : step_(step) {
    plan_row_sweep(step, rows());
    for (TapeNode<T>* weight : step.weights) weight->row_terms = nullptr;
    for (const auto& node : step.nodes()) {
      if (node->split == nullptr || !node->trainable || !has_rows_first(*node, rows())) continue;
      Backward<T> back(*node, Sweep::training);
      if (node->gradient(Sweep::training).reached) node->split(node->closure.data(), back);
    }
    take_memory();
  }

  Index rows() const { return step_.forward_rows; }
  bool has_masks() const { return step_.has_masks; }

  /// What turns a row's part into the gradient of its own loss. The batch's loss is a mean over the
  /// rows, of which a rank trains on a fraction.
  double scale() const {
    TapeNode<T>* loss = step_.values.find(Role::loss);
    const bool reached = loss != nullptr && loss->gradient(Sweep::training).reached;
    const double fraction =
        reached ? *loss->gradient(Sweep::training).buffer.template data<T>() : 1;
    return static_cast<double>(rows()) / (fraction != 0 ? fraction : 1);
  }

  /// Chooses the rows that `add_part` sums.
  void select(Index first, Index last) {
    first_ = first;
    last_ = last;
    if (sweeps_) sweep_rows(step_, rows(), first, last);
  }

  Index first() const { return first_; }

  /// Adds the chosen rows' part of the weight's gradient to `sum`.
  void add_part(TapeNode<T>& weight, T* sum) const {
    if (const auto part = weight.gradient(Sweep::rows); weight.in_row_sweep && part.reached) {
      TRAINTAP_KERNEL(add(part.buffer.template data<T>(), weight.size(), sum));
    }
    for (const RowTerm<T>* term = weight.row_terms; term != nullptr; term = term->next) {
      RowTerm<T> all = *term;  // The rows make one product, unless their patches must be gathered.
      all.positions *= last_;
      if (first_ == 0 && term->window == nullptr) {
        add_row_term(all, 0, patches_, sum);
      } else {
        for (Index row = first_; row < last_; ++row) add_row_term(*term, row, patches_, sum);
      }
    }
  }

  /// The squared norm of the chosen rows' part, over all weights.
  double squared_norm() const {
    double sum = 0;
    for (TapeNode<T>* weight : step_.weights) {
      if (weight->in_row_sweep || weight->row_terms != nullptr) sum += squared_norm(*weight);
    }
    return sum;
  }

  /// Room for one row's inputs of any term.
  T* patches() const { return patches_; }

 private:
  void take_memory() {
    Index largest = 0;
    Index patches = 0;
    for (const TapeNode<T>* weight : step_.weights) {
      sweeps_ = sweeps_ || weight->in_row_sweep;
      if (weight->trainable) largest = std::max(largest, weight->size());
      for (const RowTerm<T>* term = weight->row_terms; term != nullptr; term = term->next) {
        if (term->window != nullptr) patches = std::max(patches, term->positions * term->features);
      }
    }
    work_ = step_.loss->template take_scratch<T>(largest + patches);
    patches_ = work_ + largest;
  }

  double squared_norm(TapeNode<T>& weight) const {
    const RowTerm<T>* term = weight.row_terms;
    if (last_ - first_ == 1 && term != nullptr && term->next == nullptr && term->inputs) {
      const MatrixView<T> d = term->gradients_of(first_);
      if (term->has_ids) return squared_norm_by_id(term->inputs_of(first_, patches_).data, d);
      if (d.rows * (term->features + d.columns) <= weight.size() / 2) {
        const double sum = squared_norm_by_pairs(term->inputs_of(first_, patches_), d);
        if (is_finite(sum)) return sum;
      }
    }
    std::fill_n(work_, weight.size(), T(0));
    add_part(weight, work_);
    return sum_of_squares(work_, weight.size());
  }

  /// |aᵀd|² is the sum of (aₜ·aₛ)(dₜ·dₛ) over all pairs of positions, which is cheap for few.
  double squared_norm_by_pairs(const MatrixView<T>& a, const MatrixView<T>& d) const {
    if (a.rows == 1) return sum_of_squares(a.data, a.columns) * sum_of_squares(d.data, d.columns);
    const Index pairs = a.rows * a.rows;
    multiply(a, a.transposed(), {work_, a.rows});
    multiply(d, d.transposed(), {work_ + pairs, a.rows});
    const double sum = TRAINTAP_KERNEL(dot(work_, work_ + pairs, pairs));
    return sum < 0 ? 0 : sum;
  }

  /// Touches only those rows of the table that the ids name.
  double squared_norm_by_id(const T* ids, const MatrixView<T>& d) const {
    const auto line = [&](Index i) { return work_ + static_cast<Index>(ids[i]) * d.columns; };
    for (Index i = 0; i < d.rows; ++i) std::fill_n(line(i), d.columns, T(0));
    for (Index i = 0; i < d.rows; ++i) TRAINTAP_KERNEL(add(d.at(i, 0), d.columns, line(i)));
    double sum = 0;
    for (Index i = 0; i < d.rows; ++i) {
      sum += sum_of_squares(line(i), d.columns);
      std::fill_n(line(i), d.columns, T(0));  // so that an id counts once
    }
    return sum;
  }

  Recording<T>& step_;
  bool sweeps_ = false;
  Index first_ = 0;
  Index last_ = 0;
  /// Room for the largest weight.
  T* work_ = nullptr;
  T* patches_ = nullptr;
};

}  // namespace traintap::detail
