#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "traintap/detail/loss_checks/subject.hpp"
#include "traintap/detail/value_names.hpp"

// The batches on which a loss is searched for NaN, and on which two losses are compared.
namespace traintap::detail {

/// A batch, and a phrase that describes it.
struct Edge {
  std::string phrase;
  Fields batch;
  /// The size of its errors or logits. It is 0 for ordinary predictions, and 1 for special ones.
  double magnitude;
};

/// Shows batches to a visitor, the mildest first, until it returns true.
template <class = void>
class EdgeSearch {
 public:
  EdgeSearch(const LossSubject& subject, std::function<bool(const Edge&)> visit)
      : subject_(subject), cases_(subject.cases), visit_(std::move(visit)) {}

  /// Ordinary batches of each size, and many of the sample's rows at once.
  bool ordinary() const {
    std::vector<Index> sizes = batch_sizes(subject_);
    const Index many = std::min<Index>(rows_of(cases_.sample().rows), 256);
    if (many > 32) sizes.push_back(many);
    for (const Index rows : sizes) {
      if (visit_({"at an ordinary point", cases_.draw(rows, 0), 0})) return true;
    }
    return false;
  }

  /// The ordinary batches, and then batches at and near the extremes of the task.
  bool all() const {
    // A NaN may lie in a narrow range: in float, sigmoid(x) is 1 from 17 on, but sigmoid(-x) is 0
    // only from about 100. The ranges from 89 to 103, and in double from 710 to 745, are those in
    // which exp(x) overflows while exp(-x) is not yet 0.
    const std::vector<double> sweep{1e-4, 1e-3, 0.01, 0.1, 0.25, 0.5, 1,   1.5, 2,   3,
                                    4,    6,    8,    11,  15,   20,  28,  40,  55,  75,
                                    90,   100,  140,  200, 280,  400, 550, 720, 750, 1000};
    return ordinary() || around("", cases_.draw(subject_.rows, 1), sweep) ||
           around("", cases_.draw(1, 0), {1000}) ||
           around("", cases_.draw(subject_.rows, 2), {1000}) || one_kind(1) ||
           one_kind(subject_.rows);
  }

 private:
  using Named = std::vector<std::pair<std::string, Tensor<double>>>;

  /// Batches whose rows all have the same targets: one unusual row's, or all zeros, or all ones.
  bool one_kind(Index rows) const {
    const Fields drawn = cases_.draw(rows, 3);
    for (Index kind = 0; kind < std::max<Index>(cases_.sample().kinds, 1); ++kind) {
      const Fields row = cycled_rows(cases_.draw(1, kind), 0, rows);
      if (around("with rows of one kind, ",
                 with_field(row, value_name::y_pred, drawn[value_name::y_pred]), {20, 1000}))
        return true;
    }
    if (cases_.is_categorical()) return false;
    for (const double label : {0, 1}) {
      const std::string phrase = str_cat("with targets that are all ", label, ", ");
      const Fields batch =
          with_field(drawn, value_name::y_true,
                     Tensor<double>::full(drawn[value_name::y_true].shape(), label));
      // A sample says which targets there are, but any mask may be empty or full.
      if (cases_.makes_up_targets()
              ? around(phrase, batch, {20, 1000})
              : cases_.gives_probabilities() && cases_.has_answers() &&
                    visit_({phrase + "where y_pred equals y_true",
                            with_field(batch, value_name::y_pred,
                                       cases_.answers(batch[value_name::y_true])),
                            1})) {
        return true;
      }
    }
    return false;
  }

  /// Keeps the targets of `batch`, and varies its predictions.
  bool around(const std::string& prefix, const Fields& batch,
              const std::vector<double>& magnitudes) const {
    if (!subject_.run(batch).error.empty()) return false;  // a fault of the batch size
    const auto visit_all = [&](const Named& predictions, double magnitude) {
      return std::any_of(predictions.begin(), predictions.end(), [&](const auto& named) {
        return visit_(
            {prefix + named.first, with_field(batch, value_name::y_pred, named.second), magnitude});
      });
    };
    if (visit_({prefix + "at an ordinary point", batch, 0}) || visit_all(special(batch), 1))
      return true;
    return std::any_of(magnitudes.begin(), magnitudes.end(), [&](double size) {
      return visit_all(
          cases_.gives_probabilities() ? probabilities(batch, size) : scores(batch, size), size);
    });
  }

  static Named::value_type everywhere(const Fields& batch, double value) {
    return {str_cat("where y_pred is ", value),
            Tensor<double>::full(batch[value_name::y_pred].shape(), value)};
  }

  Named special(const Fields& batch) const {
    Named found;
    if (cases_.has_answers()) {
      const Tensor<double> ideal = cases_.answers(batch[value_name::y_true]);
      found.emplace_back("where y_pred equals y_true", ideal);
      if (cases_.gives_probabilities()) {
        found.emplace_back("where the right class has probability 0", cases_.mistaken(ideal));
      }
    }
    if (!cases_.gives_probabilities()) {
      found.push_back(everywhere(batch, 0));
    } else if (cases_.is_categorical()) {
      found.push_back(everywhere(batch, 1 / static_cast<double>(cases_.classes())));
    } else {
      for (const double value : {0.0, 0.5, 1.0}) found.push_back(everywhere(batch, value));
    }
    return found;
  }

  /// Predictions of a regression, or logits.
  Named scores(const Fields& batch, double size) const {
    Named found{everywhere(batch, size), everywhere(batch, -size)};
    if (size <= 11) {
      found.emplace_back(str_cat("at ", size, " times the ordinary predictions"),
                         LossCases::between(batch[value_name::y_pred], 0, size));
    }
    if (!cases_.has_answers()) return found;
    const Tensor<double> ideal = cases_.answers(batch[value_name::y_true]);
    for (const double step : {size, -size}) {
      if (cases_.task() == Task::regression) {
        found.emplace_back(str_cat("at an error of ", step),
                           LossCases::between(ideal, step, step + 1));
      } else {
        found.emplace_back(
            str_cat("at logits of size ", size, " that are ", step > 0 ? "right" : "wrong"),
            cases_.with_odds(step > 0 ? ideal : cases_.mistaken(ideal), size));
      }
    }
    return found;
  }

  /// Beyond log-odds of 30, even in double a probability is hardly different from 1.
  Named probabilities(const Fields& batch, double logit) const {
    if (logit < 1 || logit > 30 || !cases_.has_answers()) return {};
    const Tensor<double> ideal = cases_.answers(batch[value_name::y_true]);
    const std::string phrase = " class has probability 1 - " + roughly(1 / (1 + std::exp(logit)));
    return {{"where the right" + phrase, cases_.with_odds(ideal, logit)},
            {"where a wrong" + phrase, cases_.with_odds(cases_.mistaken(ideal), logit)}};
  }

  const LossSubject& subject_;
  const LossCases& cases_;
  std::function<bool(const Edge&)> visit_;
};

}  // namespace traintap::detail
