#include <traintap/detail/autodiff/recording.hpp>
#include <traintap/detail/support/finite.hpp>
#include <traintap/losses/focal_crossentropy.hpp>
#include <traintap/losses/sparse_categorical_crossentropy.hpp>
#include <traintap/testing/check_gradient.hpp>
#include <traintap/testing/evaluate_loss.hpp>

#include "support/tape_rig.hpp"

namespace crossentropy_test {

using V = tt::Var<double>;
using Doubles = tt::Tensor<double>;
using Function = std::function<V(V, V)>;
using support::Holds;
using support::random_tensor;

/// A model's last activation, in front of a loss.
template <class Loss>
auto after_softmax(Loss loss) {
  return [loss](auto y, auto logits) { return loss(y, tt::probe("p", tt::softmax(logits))); };
}
template <class Loss>
auto after_sigmoid(Loss loss) {
  return [loss](auto y, auto logits) { return loss(y, tt::probe("p", tt::sigmoid(logits))); };
}

TEST_CASE("a saturated wrong answer keeps its true cost and its gradient") {
  const tt::Tensor<> logits({1, 2}, {200, -200});
  const auto sparse =
      tt::evaluate_loss(after_softmax(tt::SparseCategoricalCrossentropy()), std::vector{1}, logits);
  CHECK(sparse.loss() == 400);
  CHECK_THAT(sparse.gradient(), Holds({1, 2}, {1, -1}));
  CHECK(tt::detail::find_non_finite(sparse.gradient("probe/p").data(), 2) == -1);

  const auto binary =
      tt::evaluate_loss(after_sigmoid(tt::BinaryCrossentropy()), Doubles({1, 2}, {0, 1}), logits);
  CHECK(binary.loss() == 200);
  CHECK_THAT(binary.gradient(), Holds({1, 2}, {0.5, -0.5}));
}

TEST_CASE("probabilities of exactly 0 and 1 are clipped as in Keras, and have finite gradients") {
  const tt::Tensor<> certain({2, 2}, {1, 0, 0, 1});
  const tt::Tensor<> first_class({2, 2}, {1, 0, 1, 0});
  const auto check = [&](const auto& loss, const tt::Array& y_true, double cost_of_wrong_row) {
    const auto result = tt::evaluate_loss(loss, y_true, certain);
    CHECK_THAT(result.sample_loss(),
               tt::AllClose(std::vector{0.0, cost_of_wrong_row}, {.absolute = 1e-6}));
    for (const float derivative : result.gradient()) CHECK(std::isfinite(derivative));
  };
  const double missed = -std::log(1e-7);
  const double claimed = -std::log(0x1p-23);  // float's 1 - (1 - 1e-7)
  check(tt::CategoricalCrossentropy(), first_class, missed);
  check(tt::SparseCategoricalCrossentropy(), std::vector{0, 0}, missed);
  check(tt::BinaryCrossentropy(), first_class, (missed + claimed) / 2);
}

TEST_CASE("going to the logits changes neither the loss nor the gradient of the probabilities") {
  const Doubles logits = random_tensor<double>({3, 2, 5}, 1, -2, 2);
  const Doubles soft = random_tensor<double>({3, 2, 5}, 2, 0, 1);
  const auto check = [&](const Function& fused, const Function& plain, const Doubles& y_true) {
    const auto behind = tt::evaluate_loss(fused, y_true, logits);
    const auto direct = tt::evaluate_loss(plain, y_true, behind.probe("p"));
    CHECK_THAT(behind.sample_loss(), tt::AllClose(direct.sample_loss()));
    CHECK_THAT(behind.gradient("probe/p"), tt::AllClose(direct.gradient()));
    CHECK_THAT(tt::check_gradient(fused, y_true, logits), tt::Passes());
  };
  const tt::SparseCategoricalCrossentropy sparse({.label_smoothing = 0.1});
  check(after_softmax(sparse), sparse, Doubles({3, 2}, {0, 4, 1, 1, 3, 2}));
  const tt::SparseCategoricalCrossentropy unsmoothed;
  check(after_softmax(unsmoothed), unsmoothed, Doubles({3, 2}, {0, 4, 1, 1, 3, 2}));
  check(after_softmax(tt::CategoricalCrossentropy()), tt::CategoricalCrossentropy(), soft);
  check(after_softmax(tt::CategoricalFocalCrossentropy()), tt::CategoricalFocalCrossentropy(),
        soft);
  check(after_sigmoid(tt::BinaryCrossentropy()), tt::BinaryCrossentropy(), soft);
  check(after_sigmoid(tt::BinaryFocalCrossentropy()), tt::BinaryFocalCrossentropy(), soft);
}

TEST_CASE("cross-entropies pass a gradient to targets that were computed") {
  const auto both = [](const tt::LossInputs<double>& b) {
    const V teacher = b["y_pred/teacher"];
    const V student = b["y_pred/student"];
    return tt::CategoricalCrossentropy({.from_logits = true})(sigmoid(teacher), student) +
           tt::BinaryCrossentropy({.from_logits = true})(sigmoid(teacher), student);
  };
  CHECK_THAT(tt::check_gradient(both, {{"y_pred/teacher", random_tensor({2, 9}, 1)},
                                       {"y_pred/student", random_tensor({2, 9}, 2)}}),
             tt::Passes());
}

TEST_CASE("sparse labels in any of their shapes equal one-hot targets") {
  const Doubles logits = random_tensor<double>({2, 2, 3}, 1);
  const Doubles labels({2, 2}, {2, 0, 1, 1});
  const Doubles one_hot({2, 2, 3}, {0, 0, 1, 1, 0, 0, 0, 1, 0, 0, 1, 0});
  const tt::SparseCategoricalCrossentropy sparse({.from_logits = true, .label_smoothing = 0.3});
  const tt::CategoricalCrossentropy dense({.from_logits = true, .label_smoothing = 0.3});
  const tt::AllClose expected(tt::evaluate_loss(dense, one_hot, logits).loss());
  for (const tt::Shape& shape : {tt::Shape{2, 2}, tt::Shape{2, 2, 1}}) {
    CHECK_THAT(tt::evaluate_loss(sparse, labels.reshaped(shape), logits).loss(), expected);
  }
  for (const tt::Shape& shape : {tt::Shape{4}, tt::Shape{4, 1}}) {
    CHECK_THAT(tt::evaluate_loss(sparse, labels.reshaped(shape), logits.reshaped({4, 3})).loss(),
               expected);
  }
}

TEST_CASE("a masked class and an ignored label cost nothing") {
  const Doubles logits({1, 3}, {0, 0, -support::infinity});
  const tt::SparseCategoricalCrossentropy loss({.from_logits = true, .ignore_class = -1});
  const auto masked = tt::evaluate_loss(loss, std::vector{0}, logits);
  CHECK_THAT(masked.loss(), tt::AllClose(std::log(2)));
  CHECK_THAT(masked.gradient(), Holds({1, 3}, {-0.5, 0.5, 0}));
  const auto ignored = tt::evaluate_loss(loss, std::vector{-1}, logits);
  CHECK(ignored.loss() == 0);
  CHECK_THAT(ignored.gradient(), Holds({1, 3}, {0, 0, 0}));
}

TEST_CASE("from_logits refuses the output of a softmax or a sigmoid") {
  const Doubles ones = Doubles::full({1, 2}, 1);
  const auto error = [&](const Function& loss) {
    return error_of([&] { tt::evaluate_loss(loss, ones, ones); });
  };
  CHECK_THAT(error(after_softmax(tt::CategoricalCrossentropy({.from_logits = true}))),
             Says("CategoricalCrossentropy", "output of a softmax", "twice"));
  CHECK_THAT(error(after_sigmoid(tt::BinaryFocalCrossentropy({.from_logits = true}))),
             Says("BinaryFocalCrossentropy", "output of a sigmoid"));
}

TEST_CASE("a bad label is an error that names the row's id and the label") {
  const auto error = [](const auto& loss, float label, tt::Index width) {
    tt::Tape<float> tape;
    tt::detail::recording_of(tape).row_ids = tt::Tensor<tt::Index>({2}, {70, 41});
    return error_of([&] {
      loss(tape.input(tt::Tensor<>({2, 1}, {0, label})),
           tape.input(tt::Tensor<>::full({2, width}, 0.3)));
    });
  };
  const tt::SparseCategoricalCrossentropy sparse;
  CHECK_THAT(error(sparse, 3, 3), Says("row 41 has the label 3", "outside 0 to 2"));
  CHECK_THAT(error(sparse, -1, 3), Says("row 41 has the label -1"));
  CHECK_THAT(error(sparse, 1.5, 3), Says("row 41 has the label 1.5", "whole number"));
  CHECK_THAT(error(sparse, 16777216, 3), Says("row 41", "too large", "use double"));
  CHECK_THAT(error(sparse, 0, 1), Says("two or more classes", "BinaryCrossentropy"));
  CHECK_THAT(error(tt::BinaryCrossentropy(), -1, 1), Says("row 41 has the label -1", "0 to 1"));
}

}  // namespace crossentropy_test
