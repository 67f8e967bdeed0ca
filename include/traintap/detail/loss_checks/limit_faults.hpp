#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/ranking_faults.hpp"
#include "traintap/detail/value_names.hpp"

// Checks what a loss does as the predictions go far in one direction.
namespace traintap::detail {

/// The predictions at steps 1, 2, ..., each a fixed factor further out than the last.
using Ray = std::function<Tensor<double>(double step)>;

/// A loss with a floor falls by less at each step; one that falls like a logarithm or faster has
/// none. Being negative is no fault.
template <class = void>
std::string endless_fall(const LossSubject& subject, const Fields& batch, const Ray& ray) {
  const int steps = subject.in_float() ? 4 : 6;
  std::vector<double> costs{subject.run(batch).loss};
  for (int step = 1; step <= steps && is_finite(costs.back()); ++step) {
    costs.push_back(subject.loss(batch, ray(step)));
  }
  const std::size_t last = costs.size() - 1;
  if (last < 2 || is_nan(costs[last])) return "";
  // Far out, rounding alone moves a loss whose terms cancel.
  const double noise =
      subject.in_float() ? 0.1 * std::abs(costs[0]) + 1e-2 : 1e-3 * std::abs(costs[0]) + 1e-7;
  const double earlier_fall = costs[last - 2] - costs[last - 1];
  const double last_fall = costs[last - 1] - costs[last];
  const bool is_lowest = costs[last] <= *std::min_element(costs.begin(), costs.end());
  if (!is_lowest || earlier_fall < noise || last_fall < 0.6 * earlier_fall) return "";
  return str_cat("the loss has no lower bound. It keeps falling as the predictions move on in one ",
                 "direction (", join(costs),
                 "), so training would chase that and not the targets. ",
                 "Check its sign, and that an error is squared or made absolute. The last is at",
                 shown(with_field(batch, value_name::y_pred, ray(static_cast<double>(last)))));
}

/// Where the rays go. For probabilities these are corners, made of zeros and ones, that a ray
/// approaches. Otherwise they are directions in which it moves without limit.
template <class = void>
std::vector<Tensor<double>> directions(const LossSubject& subject, const Fields& batch) {
  const LossCases& cases = subject.cases;
  const Shape shape = batch[value_name::y_pred].shape();
  std::vector<Tensor<double>> found;
  if (!cases.gives_probabilities() || !cases.is_categorical()) {
    found.push_back(Tensor<double>::full(shape, 1));
    if (cases.gives_probabilities()) found.push_back(Tensor<double>::full(shape, 0));
  }
  if (cases.has_answers()) {
    const Tensor<double> ideal = cases.answers(batch[value_name::y_true]);
    const double size = largest_size(ideal);
    found.push_back(
        size > 0 && !cases.gives_probabilities() ? LossCases::between(ideal, 0, 1 / size) : ideal);
    if (cases.task() != Task::regression) found.push_back(cases.mistaken(found.back()));
  }
  for (const Index column : spread_positions(cases.classes())) {
    found.push_back(
        tabulate(shape, [&](Index i) { return i % cases.classes() == column ? 1 : 0; }));
  }
  const LossOutcome here = subject.run(batch);
  if (!cases.gives_probabilities() && here.error.empty()) {
    found.push_back(tabulate(shape, [&](Index i) { return here.gradient[i] > 0 ? 1 : -1; }));
  }
  return found;
}

template <class = void>
std::vector<Ray> rays_from(const LossSubject& subject, const Fields& batch) {
  // A ray must reach well past the targets, or it falls merely because it nears them.
  const double unit =
      std::max({2.0, largest_size(batch[value_name::y_pred]),
                subject.cases.task() == Task::regression ? largest_size(batch[value_name::y_true])
                                                         : 0}) /
      2;
  std::vector<Ray> rays;
  for (const Tensor<double>& direction : directions(subject, batch)) {
    if (subject.cases.gives_probabilities()) {
      rays.emplace_back([&cases = subject.cases, direction](double step) {
        return cases.with_doubt(direction, std::pow(1e-5, step));
      });
      continue;
    }
    for (const double sign : {1, -1}) {
      rays.emplace_back([start = batch[value_name::y_pred], direction, sign, unit](double step) {
        const double distance = sign * unit * std::pow(10, step);
        return tabulate(start.shape(), [&](Index i) { return start[i] + distance * direction[i]; });
      });
    }
  }
  return rays;
}

template <class = void>
std::string find_no_floor(const LossSubject& subject) {
  for (const Index rows : {Index{1}, subject.rows}) {
    const Fields batch = subject.cases.draw(rows, 0);
    for (const Ray& ray : rays_from(subject, batch)) {
      std::string evidence = endless_fall(subject, batch, ray);
      if (!evidence.empty()) return evidence;
    }
  }
  return "";
}

/// A loss that expects logits stays above zero for perfect probabilities, and nears zero as they
/// are stretched. This test also works on a loss that was computed outside the tape.
template <class = void>
std::string wants_logits(const LossSubject& subject, const Fields& batch) {
  const Tensor<double> ideal = subject.cases.answers(batch[value_name::y_true]);
  const double perfect = subject.loss(batch, ideal);
  const double stretched = subject.loss(batch, LossCases::between(ideal, -5, 5));
  const double further = subject.loss(batch, LossCases::between(ideal, -10, 10));
  const bool fades = is_finite(perfect + stretched + further) && perfect > 1e-4 && further >= 0 &&
                     further < stretched / 2 && stretched < perfect / 10;
  if (!fades) return "";
  return str_cat("perfect probabilities still cost ", perfect,
                 ", while the same answer as logits of ", "-5 and 5 costs ", stretched,
                 ", so the loss applies a softmax or sigmoid of its own.");
}

template <class = void>
std::string find_softmax_twice(const LossSubject& subject) {
  const Fields batch = subject.cases.draw(subject.rows, 0);
  std::string evidence = subject.run(batch).repeated_activation;
  if (!evidence.empty()) {
    evidence += " squashes values that already are probabilities.";
  } else if (subject.cases.gives_probabilities() && subject.cases.has_answers()) {
    evidence = wants_logits(subject, batch);
  }
  if (evidence.empty()) return "";
  return evidence + " Apply it once: in the model, or in a loss that is checked with from_logits." +
         shown(cycled_rows(batch, 0, 1));
}

}  // namespace traintap::detail
