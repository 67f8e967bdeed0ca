#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "traintap/core/report.hpp"
#include "traintap/detail/check.hpp"
#include "traintap/detail/loss_checks/difference.hpp"
#include "traintap/detail/loss_checks/shapes.hpp"
#include "traintap/detail/loss_checks/shrinking.hpp"

// The steps of `compare_losses`: find shapes, look for a factor or a constant between the two
// losses, and then look for any other difference.
namespace traintap::detail {

/// What a factor may be due to.
template <class = void>
std::string factor_cause(const Relation& relation, const Shape& row) {
  const double size = std::abs(relation.factor);
  std::string cause = relation.factor < 0 ? " Its sign is the opposite." : "";
  const auto add = [&](bool sums, const char* over) {
    cause += str_cat(sums ? " It may take a sum" : " It may take a mean", " over ", over,
                     " where the reference takes ", sums ? "a mean." : "a sum.");
  };
  if (relation.power != 0) add(relation.power > 0, "the rows");
  for (const Index count : {row.elements(), row.rank() > 0 ? row[-1] : 1}) {
    if (count == 1 || std::abs(std::abs(std::log(size)) - std::log(count)) > 1e-3) continue;
    add(size > 1, count == row.elements() ? "the elements of a row" : "the last axis");
    break;
  }
  return cause;
}

template <class = void>
Report::Finding relation_finding(const Relation& relation, const Shape& row, bool only) {
  const char* where = only ? "on every batch, " : "at ordinary points, ";
  if (relation.offset != 0) {
    return {"differs by a constant",
            str_cat(where, "the loss is the reference ", relation.offset > 0 ? "plus " : "minus ",
                    std::abs(relation.offset), ", which changes no gradient.")};
  }
  return {"differs by a factor",
          str_cat(where, "the loss and its gradient are the reference's times a factor of ",
                  relation.factor,
                  relation.power == 0  ? ""
                  : relation.power > 0 ? " times the number of rows"
                                       : " divided by the number of rows",
                  ".", factor_cause(relation, row))};
}

/// A factor, and a constant, that would explain the difference on one ordinary batch.
template <class = void>
std::vector<Relation> likely_relations(const LossSubject& loss, const LossSubject& reference) {
  const Fields batch = reference.cases.draw(reference.rows, 0);
  const Fields twice = cycled_rows(batch, 0, 2 * reference.rows);
  const double mine = loss.run(batch).loss;
  const double theirs = reference.run(batch).loss;
  const double power =
      std::round(std::log2(loss.run(twice).loss / reference.run(twice).loss * theirs / mine));
  std::vector<Relation> found;
  if (is_finite(power) && std::abs(power) <= 1)
    found.push_back({mine / theirs / std::pow(reference.rows, power), power});
  if (is_finite(mine - theirs)) found.push_back({.offset = mine - theirs});
  return found;
}

template <class = void>
void report_differences(const LossSubject& loss, const LossSubject& reference,
                        const LossDifference<>& difference, Report& report) {
  const auto explains = [&](const Relation& relation) {
    return !EdgeSearch<>(reference, [&](const Edge& edge) {
              return difference.at(edge.batch, edge.magnitude, relation).has_value();
            }).ordinary();
  };
  std::optional<Relation> relation;
  if (!explains({})) {
    for (const Relation& likely : likely_relations(loss, reference)) {
      if (!relation && explains(likely)) relation = likely;
    }
  }
  Index compared = 0;
  Index undefined = 0;
  LossDifference<>::Finding other;
  EdgeSearch<>(reference, [&](const Edge& edge) {
    ++(difference.is_defined(edge.batch) ? compared : undefined);
    const auto at = [&](const Fields& batch) {
      return difference.at(batch, edge.magnitude, relation.value_or(Relation()));
    };
    other = at(edge.batch);
    if (!other) return false;
    const auto is_same_kind = [&](const Fields& part) {
      return at(part).value_or(Report::Finding()).check == other->check;
    };
    // A factor may depend on the width, and so may an error.
    const Fields batch = relation || other->check == "does not run"
                             ? fewest_rows(edge.batch, is_same_kind)
                             : smallest(reference, edge.batch, is_same_kind);
    other->message = str_cat(edge.phrase, ", ", at(batch).value_or(*other).message, shown(batch));
    if (edge.magnitude > 0 && !relation)
      report.note("They agree at ordinary points, so look at guards, limits and branches.");
    return true;
  }).all();
  if (relation) {
    const Report::Finding finding =
        relation_finding(*relation, reference.cases.row_shape(), !other);
    report.add(finding.check, finding.message);
  }
  if (other) report.add(other->check, other->message);
  if (compared == 0) report.add("nothing to check", "the reference is not finite on any batch.");
  if (!other) {
    report.note(str_cat(compared, " batches were compared",
                        undefined == 0 ? "."
                                       : str_cat(", and on ", undefined,
                                                 " more the reference failed or was not finite.")));
  }
}

template <class = void>
Report compare_runners(const LossRunner& mine, const LossRunner& theirs, bool has_gradient,
                       const CheckLossOptions& options, std::optional<double> tolerance) {
  constexpr const char* caller = "compare_losses";
  const bool in_float = mine.in_float || theirs.in_float;
  const double allowed =
      require_non_negative(caller, "tolerance", tolerance.value_or(in_float ? 1e-3 : 1e-5));
  const std::vector<LossSubject> subjects =
      possible_subjects(caller, {theirs}, options, fields_of(options.sample, caller));
  const auto with_mine = [&](LossSubject subject) {
    subject.runners = {mine};
    return subject;
  };
  auto chosen = std::find_if(subjects.begin(), subjects.end(), [&](const LossSubject& subject) {
    return accepts_shapes(subject) && accepts_shapes(with_mine(subject));
  });
  if (chosen == subjects.end())
    chosen = std::find_if(subjects.begin(), subjects.end(), accepts_shapes<>);
  Report report(caller);
  if (chosen == subjects.end()) {
    report.add("does not run", "the reference fails with " + refusal(caller, subjects.front()));
    return report;
  }
  const LossSubject loss = with_mine(*chosen);
  report_differences(loss, *chosen, {loss, *chosen, has_gradient, allowed}, report);
  report.note(str_cat("Rows of y_pred had shape ", loss.cases.row_shape(), ", in ",
                      in_float ? "float." : "double."));
  return report;
}

}  // namespace traintap::detail
