#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/loss_checks/shrinking.hpp"
#include "traintap/detail/value_names.hpp"

// Checks that the right answer costs least. Label smoothing and penalties move the minimum itself,
// so the right answer only has to cost less than the answers for other targets.
namespace traintap::detail {

/// One kind of mistake, tried several times. It is rewarded if it never costs more than the right
/// answer, or often costs less; chance ties, as in the flat part of a hinge, are let through.
template <class = void>
class Mistake {
 public:
  explicit Mistake(const LossSubject& subject) : subject_(subject) {}

  /// `batch` holds the right answers.
  void compare(const Fields& batch, const Tensor<double>& wrong) {
    const Fields both = with_field(batch, wrong_name, wrong);
    const Verdict verdict = judge(both);
    if (verdict == Verdict::unknown) return;
    ++trials_;
    if (verdict == Verdict::dearer) return;
    ++(verdict == Verdict::tie ? ties_ : cheaper_);
    if (verdict == Verdict::cheaper ? cheaper_ == 1 : ties_ + cheaper_ == 1) example_ = both;
  }

  std::string evidence() const {
    if (trials_ == 0 || (ties_ + cheaper_ < trials_ && 4 * cheaper_ <= trials_)) return "";
    const Verdict verdict = judge(example_);
    const Fields both =
        subject_.options->over_batch
            ? example_
            : fewest_rows(example_, [&](const Fields& part) { return judge(part) == verdict; });
    return str_cat("the right answer costs ", subject_.run(both).loss,
                   ", and another target's answer costs ", subject_.loss(both, both[wrong_name]),
                   ". ",
                   verdict == Verdict::tie ? "Is a term missing, or do errors cancel?"
                                           : "Is a minus sign or an absolute value missing?",
                   shown(both));
  }

 private:
  enum class Verdict { unknown, cheaper, tie, dearer };
  static constexpr const char* wrong_name = "the wrong y_pred";

  Verdict judge(const Fields& both) const {
    if (both[wrong_name] == both[value_name::y_pred]) return Verdict::unknown;
    const double right = subject_.run(both).loss;
    const double wrong = subject_.loss(both, both[wrong_name]);
    if (!is_finite(right) || !is_finite(wrong)) return Verdict::unknown;
    if (!subject_.differ(right, wrong)) return Verdict::tie;
    return wrong > right ? Verdict::dearer : Verdict::cheaper;
  }

  const LossSubject& subject_;
  Index trials_ = 0;
  Index ties_ = 0;
  Index cheaper_ = 0;
  /// A batch that also holds the wrong answer.
  Fields example_;
};

/// Other targets for a regression: all higher, all lower, mixed, opposite, in another order, and
/// far away. A loss over the batch may depend only on the order of the rows, so it is tried on only
/// two of those.
template <class = void>
std::vector<Tensor<double>> other_targets(const LossSubject& subject, const Tensor<double>& ideal,
                                          const Random& random) {
  const auto moved = [&](double up, double down) {
    return tabulate(ideal.shape(), [&](Index i) {
      const double distance = (1 + 2 * random.uniform(2 * i)) * (1 + std::abs(ideal[i]));
      return ideal[i] + distance * (random.uniform(2 * i + 1) < 0.5 ? up : down);
    });
  };
  const Tensor<double> opposite = LossCases::between(ideal, 0, -1);
  if (subject.options->over_batch) return {moved(1, -1), opposite};
  return {moved(1, 1),   moved(-1, -1),  moved(1, -1), opposite, subject.cases.rotated(ideal),
          moved(30, 30), moved(-30, -30)};
}

template <class = void>
std::string rewarded_regression(const LossSubject& subject) {
  std::vector<Mistake<>> mistakes;
  for (Index seed = 0; seed < 12; ++seed) {
    const Fields drawn = subject.cases.draw(subject.rows, seed);
    const Tensor<double> ideal = subject.cases.answers(drawn[value_name::y_true]);
    const Fields batch = with_field(drawn, value_name::y_pred, ideal);
    const auto others = other_targets(subject, ideal, Random(seed).fork(2));
    for (std::size_t kind = 0; kind < others.size(); ++kind) {
      if (kind == mistakes.size()) mistakes.emplace_back(subject);
      mistakes[kind].compare(
          batch, subject.options->over_batch ? others[kind] : with_row_of(ideal, others[kind], 0));
    }
  }
  for (const Mistake<>& mistake : mistakes) {
    if (std::string evidence = mistake.evidence(); !evidence.empty()) return evidence;
  }
  return "";
}

/// Flips one element of a binary answer. If all were flipped at once, the cost for one class would
/// hide a missing term for the other.
template <class = void>
std::string rewarded_flip(const LossSubject& subject, Index column, double label) {
  const LossCases& cases = subject.cases;
  Mistake mistake(subject);
  for (Index seed = 0; seed < 3; ++seed) {
    const Fields drawn = cases.draw(subject.rows, seed);
    Tensor<double> y_true = drawn[value_name::y_true];
    const Index width = y_true.shape().elements(1);
    modify(y_true)[(column + 1) % width] = 1 - label;
    modify(y_true)[column] = label;
    Tensor<double> ideal = cases.answers(y_true);
    const Fields batch = with_field(with_field(drawn, value_name::y_true, y_true),
                                    value_name::y_pred, cases.confident(ideal));
    modify(ideal)[column] = 1 - label;
    mistake.compare(batch, cases.confident(ideal));
  }
  return mistake.evidence();
}

/// Answers with the class `wrong` where the target is the class `right`.
template <class = void>
std::string rewarded_confusion(const LossSubject& subject, Index right, Index wrong) {
  const LossCases& cases = subject.cases;
  Mistake mistake(subject);
  for (Index seed = 0; seed < 3; ++seed) {
    const Fields drawn = cases.draw(subject.rows, seed);
    const auto with_class = [&](Index label) {
      return with_row_of(drawn[value_name::y_true], cases.labelled(1, [=](Index) { return label; }),
                         0);
    };
    const Fields batch =
        with_field(with_field(drawn, value_name::y_true, with_class(right)), value_name::y_pred,
                   cases.confident(cases.answers(with_class(right))));
    if (subject.run(cycled_rows(batch, 0, 1)).ignored_share == 1) return "";
    mistake.compare(batch, cases.confident(cases.answers(with_class(wrong))));
  }
  return mistake.evidence();
}

template <class = void>
std::string find_rewarded_mistake(const LossSubject& subject) {
  const LossCases& cases = subject.cases;
  if (!subject.knows_right_answers()) return "";
  if (cases.task() == Task::regression) return subject.linked ? "" : rewarded_regression(subject);
  const bool binary = cases.task() == Task::binary;
  const auto firsts = spread_positions(binary ? cases.row_shape().elements() : cases.classes());
  for (const Index first : firsts) {
    for (const Index second : binary ? spread_positions(2) : firsts) {
      std::string evidence = binary ? rewarded_flip(subject, first, static_cast<double>(second))
                                    : rewarded_confusion(subject, first, second);
      if (!evidence.empty()) return evidence;
    }
  }
  return "";
}

}  // namespace traintap::detail
