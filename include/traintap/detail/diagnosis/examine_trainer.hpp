#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include "traintap/detail/data/dataset_access.hpp"
#include "traintap/detail/diagnosis/rate_sweep.hpp"

namespace traintap::detail::diagnosis {

/// One call of `diagnose` on a Trainer.
template <class T>
class TrainerExamination {
 public:
  TrainerExamination(Trainer<T>& trainer, const Dataset<T>& data, const DiagnoseOptions& options)
      : data_(read_trial_data(TrainerAccess::state(trainer), data, options.batch_size)),
        rate_(trainer.optimizer().learning_rate()),
        steps_(options.steps),
        trials_(trainer, options) {
    if (const State* names = DatasetAccess::column_names(data)) column_names_ = *names;
    examination_.sampler.name_columns(column_names_);
  }

  Report run() {
    const TrialResult own = trials_.train(data_, rate_, &examination_);
    examination_.examine(false);
    run_ = examination_.sampler.summary(true);
    sweep_ = sweep_rates(trials_, data_, own);

    judge_rate();
    judge_at_best_rate();
    judge_outcome();
    try_scaling(fault::unscaled_inputs, value_name::x, "inputs");
    try_scaling(fault::unscaled_targets, value_name::y_true, "targets");

    Report report("diagnose");
    judge_rows(report);
    for (const Report::Finding& found : examination_.findings.list())
      report.add(found.check, found.message);
    note_first_loss(report);
    note_trials(report);
    note_unchecked(report, run_);
    return report;
  }

 private:
  /// The sweep's verdict on the learning rate replaces that of the rules, which see only one rate.
  void judge_rate() {
    State& verdicts = examination_.findings.verdicts;
    const std::string seen =
        verdicts.contains(fault::rate_too_high) ? verdicts.text(fault::rate_too_high) : "";
    const double share = sweep_.share_of_gain(sweep_.own);
    const bool matters = sweep_.baseline() - sweep_.best.loss > 0.1 * std::abs(sweep_.baseline()) &&
                         sweep_.can_learn();
    const bool too_high = sweep_.best.rate < rate_ && (!seen.empty() || (matters && share < 0.6));
    const bool too_low = matters && !(sweep_.own.score > 0.4) && sweep_.good.rate > rate_ &&
                         share < (sweep_.good.rate > 30 * rate_ ? 0.3 : -0.5);
    if (!too_high && !too_low) return;
    const TrialResult& advised = too_high ? sweep_.best : sweep_.good;
    verdicts.set(too_high ? fault::rate_too_high : fault::rate_too_low,
                 str_cat(seen.substr(0, seen.rfind(" Give the")), seen.empty() ? "in " : " In ",
                         steps_, " steps the loss goes from ", figure(sweep_.first_loss), " to ",
                         loss_text(sweep_.own), " at this rate, and to ", loss_text(advised),
                         " at ", figure(advised.rate), ". ", rate_advice(rate_, advised.rate)));
  }

  /// A short trial may end poorly only for being short. So the rules that look at the outcome get a
  /// trial at the best rate.
  void judge_at_best_rate() {
    Examination<T> examination;
    examination.sampler.name_columns(column_names_);
    trials_.train(data_, sweep_.best.rate, &examination);
    examination.examine(true);
    State& verdicts = examination_.findings.verdicts;
    for (const auto& [check, message] : examination.findings.list()) {
      const bool is_swept = check == fault::rate_too_high || check == fault::rate_too_low ||
                            check == fault::no_better_than_constant;
      if (!is_swept && !verdicts.contains(check))
        verdicts.set(check, examination.findings.verdicts.text(check));
    }
  }

  void judge_outcome() {
    fitted_ = trials_.train(first_rows(data_, 16), sweep_.good.rate);
    if (sweep_.can_learn() || sweep_.zeroed.diverged() || run_.rows.size() < 2) return;
    examination_.findings.verdicts.set(
        fault::no_better_than_constant,
        str_cat("at no learning rate does the model beat zeroed inputs, which give a loss of ",
                figure(sweep_.zeroed.held_out_loss),
                data_.held_out.empty() ? "" : " on rows held out", " within ", steps_, " steps. ",
                fits_few_rows()
                    ? "It can fit 16 rows, so look at the data: see that each row's "
                      "target belongs to its inputs."
                    : "It does not fit even 16 rows, so look at the model too: see that the "
                      "inputs reach the output, and give it more units."));
  }

  bool fits_few_rows() const {
    return fitted_.score ? *fitted_.score > 0.7
                         : fitted_.loss < sweep_.baseline() - 0.5 * std::abs(sweep_.baseline());
  }

  /// Losses on targets of different scales cannot be compared, so this compares scores.
  void try_scaling(std::string_view check, std::string_view parent, const char* what) {
    State& verdicts = examination_.findings.verdicts;
    if (!verdicts.contains(check)) return;
    const std::string message = verdicts.text(check);
    const auto is_named = [&](const std::string& name) {
      return message.find('"' + name + '"') != std::string::npos;
    };
    scaled_ = with_standardized(scaled_.training.empty() ? data_ : scaled_, parent, is_named);
    const TrialResult fixed = trials_.train(scaled_, rate_);
    const auto error_text = [&](const TrialResult& trial) {
      if (!trial.score) return "a loss of " + loss_text(trial);
      return "an error of " + percent(1 - *trial.score) + " of a constant's";
    };
    verdicts.set(
        check,
        str_cat(
            message, " Tried: ", steps_, " steps give ", error_text(sweep_.own), " now, and ",
            error_text(fixed), " with the ", what, " standardized",
            parent != value_name::x && verdicts.contains(fault::unscaled_inputs) ? " too." : "."));
  }

  void judge_rows(Report& report) {
    const std::optional<std::string> layer = trials_.layer_that_mixes_rows(data_.training.front());
    if (!layer) return;
    report.add(
        std::string(fault::rows_are_mixed),
        str_cat("what ", layer_text(*layer), " gives for a row changes with the other rows of ",
                "its batch, outside training too. Axis 0 is the rows, so look in that layer for ",
                "a sum, a softmax or a reshape that crosses it."));
  }

  void note_first_loss(Report& report) const {
    if (run_.outputs.size() != 1 || !run_.outputs[0].loss.ends_with("Crossentropy")) return;
    const OutputDescription& output = run_.outputs[0];
    const ValueSummary* first = summary_in(run_.first, output.y_pred);
    if (first == nullptr || !aims_at_targets(output)) return;
    const double classes =
        output.loss == "BinaryCrossentropy" ? 2 : static_cast<double>(first->means.size());
    report.note(str_cat("The first loss is ", loss_text({.loss = sweep_.first_loss}),
                        ", and chance gives ", figure(std::log(classes)),
                        sweep_.first_loss > 2 * std::log(classes)
                            ? ": the model begins sure of wrong answers."
                            : "."));
  }

  void note_trials(Report& report) const {
    std::vector<std::string> rates;
    rates.reserve(sweep_.trials.size());
    for (const TrialResult& trial : sweep_.trials) {
      rates.push_back(str_cat(loss_text(trial), " at ", figure(trial.rate),
                              trial.rate == rate_ ? " (yours)" : ""));
    }
    report.note(str_cat("The loss after ", steps_, " steps, by learning rate: ", join(rates), '.'));
    report.note(str_cat("With the inputs zeroed it is ", loss_text(sweep_.zeroed), '.'));
    report.note(str_cat("On 16 rows alone it is ", loss_text(fitted_), ", so the model ",
                        fits_few_rows() ? "can" : "does not", " fit them."));
  }

  static std::string loss_text(const TrialResult& trial) {
    return trial.diverged() ? "NaN or infinity" : figure(trial.loss);
  }

  TrialData<T> data_;
  /// The data with the scaling that has been tried so far.
  TrialData<T> scaled_;
  double rate_;
  Index steps_;
  Trials<T> trials_;
  Examination<T> examination_;
  RunSummary run_;
  State column_names_;
  RateSweep sweep_;
  /// The trial on 16 rows.
  TrialResult fitted_;
};

}  // namespace traintap::detail::diagnosis
