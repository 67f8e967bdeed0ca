#pragma once

#include <algorithm>
#include <string>

#include "traintap/detail/diagnosis/built_in_rule.hpp"
#include "traintap/detail/diagnosis/rules/output_cannot_fit.hpp"

namespace traintap::detail::diagnosis {

/// No weights follow a dropout, so nothing can make up for what it drops.
template <class Run>
class DropoutOnOutput final : public BuiltInRule {
 public:
  DropoutOnOutput()
      : BuiltInRule(fault::dropout_on_output, Explains::any_training, fault::loss_does_not_fit) {}

  Verdict examine(const Run& run) const override {
    return first_verdict(run.outputs, [&](const OutputDescription& output) -> Verdict {
      const LayerDescription* layer = layer_behind(run, output);
      while (layer != nullptr && (only_moves_numbers(*layer) || layer->kind == "activation")) {
        if (layer->kind == "dropout" && drops(run, *layer)) {
          return str_cat(layer_text(layer->name),
                         " comes after the last layer with weights, so it ",
                         "wipes out predictions at random while training. Remove it, or move it ",
                         "before that layer.");
        }
        layer = layer_behind(run, layer->inputs[0]);
      }
      return {};
    });
  }

 private:
  /// False for a rate of 0.
  static bool drops(const Run& run, const LayerDescription& layer) {
    const ValueSummary* before = summary_in(run.recent, layer.inputs[0]);
    const ValueSummary* after = summary_in(run.recent, layer);
    return before != nullptr && after != nullptr && before->rms != after->rms;
  }
};

/// The loss takes the predictions for something that they are not.
template <class Run>
class LossDoesNotFit final : public BuiltInRule {
 public:
  LossDoesNotFit() : BuiltInRule(fault::loss_does_not_fit, Explains::any_training) {}

  Verdict examine(const Run& run) const override {
    return first_verdict(run.outputs, [&](const OutputDescription& output) -> Verdict {
      const ValueSummary* first = summary_in(run.first, output.y_pred);
      if (first == nullptr) return {};
      if (Verdict verdict = examine_non_finite(run, output, *first)) return verdict;
      if (Verdict verdict = examine_reading(run, output, *first)) return verdict;
      const ValueSummary* recent = summary_in(run.recent, output.y_pred);
      if (recent == nullptr) return {};
      if (Verdict verdict = examine_reading(run, output, *recent)) return verdict;
      return examine_absolute_error(run, output);
    });
  }

 private:
  static Verdict examine_reading(const Run& run, const OutputDescription& output,
                                 const ValueSummary& seen) {
    using enum LossExpects;
    const std::string activation = last_activation(run, output);
    const LayerDescription* layer = deciding_layer(run, output);
    const bool declared = layer != nullptr && !layer->activation.empty();
    const std::string what = str_cat(output_text(output), declared ? " ends in " + activation : "",
                                     declared ? " and" : "", " gave ", range_text(seen));
    const bool outside = seen.min < -1e-4 || seen.max > 1 + 1e-4;
    if (output.expects == probabilities &&
        (outside || (declared && activation != "sigmoid" && activation != "softmax"))) {
      return str_cat(output.loss, " reads the predictions as probabilities, but ", what,
                     ". Outside 0 to 1 they are clipped, and learn nothing. Use ",
                     "Activation::sigmoid.");
    }
    if (output.expects == distribution && (outside || seen.sum_error > 0.01)) {
      return str_cat(output.loss, " reads the predictions as probabilities that add up to 1, but ",
                     what, ", with sums that miss 1 by up to ", figure(seen.sum_error),
                     ". Use Activation::softmax.");
    }
    const bool squashed = declared ? activation != "linear" : activation == "softmax";
    if ((output.expects == binary_logits || output.expects == class_logits) && squashed) {
      return str_cat(output.loss,
                     " reads the predictions as logits, which may be any numbers, but ", what,
                     ". Use Activation::linear.");
    }
    return {};
  }

  /// A loss that makes a NaN from modest predictions has met some that it was not written for.
  static Verdict examine_non_finite(const Run& run, const OutputDescription& output,
                                    const ValueSummary& first) {
    if (!run.non_finite || run.non_finite->value != value_name::loss) return {};
    if (!output.loss.empty() && output.expects == LossExpects::numbers) return {};
    if (run.highest_loss > 10 * std::abs(run.first_loss) || first.rms > 100) return {};
    return str_cat(
        "in step ", run.non_finite->step, " the predictions were finite and the loss was ", "not",
        run.non_finite->cause.empty() ? "" : ": ", run.non_finite->cause, ". ", output_text(output),
        " gave ", range_text(first), " at first. If the loss takes a ",
        "logarithm, a root or a quotient, keep its argument above 0: end the model in ",
        "Activation::sigmoid or softmax, and clip(y_pred, 1e-7, 1 - 1e-7).");
  }

  static Verdict examine_absolute_error(const Run& run, const OutputDescription& output) {
    if (output.loss != "MeanAbsoluteError" || !ended_below(run, 0.2)) return {};
    const std::string activation = last_activation(run, output);
    if (activation != "sigmoid" && activation != "softmax") return {};
    if (!Answers(run.rows, output).binary) return {};
    return str_cat(
        "the targets are classes, but the loss is MeanAbsoluteError, whose gradient fades ",
        "where the ", activation, " of ", output_text(output), " is most wrong. ", loss_text(run),
        ". Use ", activation == "sigmoid" ? "Binary" : "Categorical", "Crossentropy.");
  }
};

/// Several matrix products with no activation between them are equivalent to one.
template <class Run>
class NoNonLinearity final : public BuiltInRule {
 public:
  NoNonLinearity() : BuiltInRule(fault::no_non_linearity, Explains::slow_training) {}

  Verdict examine(const Run& run) const override {
    return first_verdict(run.outputs, [&](const OutputDescription& output) -> Verdict {
      const LayerDescription* last = layer_behind(run, output);
      while (last != nullptr && !is_product(*last)) last = layer_behind(run, last->inputs[0]);
      if (last == nullptr) return {};
      std::vector<std::string> names;
      const LayerDescription* first = last;
      for (const auto* layer = layer_behind(run, last->inputs[0]); layer != nullptr;
           layer = layer_behind(run, layer->inputs[0])) {
        if (!is_linear(*layer)) return {};
        if (is_product(*layer)) names.insert(names.begin(), '"' + (first = layer)->name + '"');
      }
      if (names.empty() || is_bottleneck(run, *first, *last)) return {};
      return str_cat(names.size() == 1 ? "the hidden layer " : "the hidden layers ", join(names),
                     names.size() == 1 ? " has" : " have",
                     " no activation, so the model can learn ", "no more than ",
                     layer_text(last->name), " alone could. Give ",
                     names.size() == 1 ? "it" : "each", " {.activation = tt::Activation::relu}.");
    });
  }

 private:
  static bool is_linear(const LayerDescription& layer) {
    return layer.activation == "linear" || only_moves_numbers(layer) ||
           layer.kind == "batch_normalization" || layer.kind == "normalization" ||
           layer.kind.find("average_pooling") != std::string::npos;
  }

  /// A narrow linear layer between wide ones limits the rank on purpose.
  static bool is_bottleneck(const Run& run, const LayerDescription& first,
                            const LayerDescription& last) {
    const ValueSummary* in = summary_in(run.first, first.inputs[0]);
    const ValueSummary* middle = summary_in(run.first, last.inputs[0]);
    const ValueSummary* out = summary_in(run.first, last);
    return in != nullptr && middle != nullptr && out != nullptr &&
           middle->means.size() < std::min(in->means.size(), out->means.size());
  }
};

}  // namespace traintap::detail::diagnosis
