#include <custom_losses.hpp>
#include <traintap/losses/cosine_similarity.hpp>
#include <traintap/losses/focal_crossentropy.hpp>
#include <traintap/losses/hinge.hpp>
#include <traintap/losses/huber.hpp>
#include <traintap/losses/kl_divergence.hpp>
#include <traintap/losses/log_cosh.hpp>
#include <traintap/losses/mean_absolute_error.hpp>
#include <traintap/losses/mean_squared_error.hpp>
#include <traintap/losses/sparse_categorical_crossentropy.hpp>
#include <traintap/losses/with_gradient.hpp>
#include <traintap/testing/check_loss.hpp>

#include "support/testing.hpp"

// Most losses here are written for double alone, which halves the time to compile them.
namespace check_loss_test {

using V = tt::Var<double>;
using Doubles = tt::Tensor<double>;
using Options = tt::CheckLossOptions;
using tt::keepdims;

const Options regression{};
const Options binary{.task = tt::Task::binary};
const Options binary_logits{.task = tt::Task::binary, .from_logits = true};
const Options categorical{.task = tt::Task::categorical};
const Options logits{.task = tt::Task::categorical, .from_logits = true};
const Options sparse{.task = tt::Task::sparse_categorical};
const Options sparse_logits{.task = tt::Task::sparse_categorical, .from_logits = true};

struct Case {
  const char* name;
  const Options& options;
  V (*loss)(V y, V p);
};

V safe(const V& p) { return clip(p, 1e-7, 1 - 1e-7); }
V squared_error(const V& y, const V& p) { return mean(square(y - p), -1); }
double rows_of(const V& p) { return static_cast<double>(p.shape()[0]); }
std::string printed(const tt::Report& report) { return tt::detail::str_cat(report); }

void require_fault(const char* fault, const std::vector<Case>& cases) {
  for (const auto& [name, options, loss] : cases) {
    const tt::Report report = tt::check_loss(loss, options);
    INFO(name << '\n' << report);
    CHECK(report.has(fault));
    CHECK_THAT(printed(report), Says("y_pred =\n  ["));
  }
}

TEST_CASE("check_loss finds gradients that are wrong or missing") {
  require_fault("wrong gradient",
                {{"wrong for large errors only", regression,
                  [](V y, V p) {
                    const V d = p - y;
                    const auto none = [](const Doubles& g) { return Doubles::full(g.shape(), 0); };
                    return square(d) +
                           tt::custom_operation("tail", d, square(relu(abs(d) - 9)).value(), none);
                  }},
                 {"a forgotten 2", regression, [](V y, V p) {
                    const V d = p - y;
                    const auto slope = [at = d.value()](const Doubles& g) {
                      return g.matrix().cwiseProduct(at.matrix()).eval();
                    };
                    return tt::custom_operation("square", d, square(d).value(), slope);
                  }}});
  require_fault(
      "no gradient",
      {{"round", binary, [](V y, V p) { return squared_error(y, round(p)); }},
       {"argmax", categorical, [](V y, V p) { return argmax(y, -1) != argmax(p, -1); }},
       {"sign", regression, [](V y, V p) { return abs(sign(y - p)); }},
       {"clipped logits", binary_logits, [](V y, V p) { return tt::BinaryCrossentropy()(y, p); }},
       {"y_pred unused", regression, [](V y, V) { return square(y); }}});
}

TEST_CASE("check_loss finds NaN and infinity at the edges") {
  require_fault(
      "not finite",
      {{"distance", regression, [](V y, V p) { return sqrt(sum(square(y - p), -1)); }},
       {"root mean square", regression, [](V y, V p) { return sqrt(mean(square(y - p))); }},
       {"naive log-cosh", regression, [](V y, V p) { return log(exp(y - p) + exp(p - y)); }},
       {"cosine of 0", regression,
        [](V y, V p) { return -sum(y * p, -1) / sqrt(sum(y * y, -1) * sum(p * p, -1)); }},
       {"bare log", categorical, [](V y, V p) { return -sum(y * log(p), -1); }},
       {"half a guard", binary, [](V y, V p) { return -y * log(p + 1e-7) - (1 - y) * log(1 - p); }},
       {"log of softmax", logits, [](V y, V p) { return -sum(y * log(softmax(p)), -1); }},
       {"naive softplus", binary_logits, [](V y, V p) { return log(1 + exp(p)) - y * p; }},
       {"empty masks", binary, [](V y, V p) { return 1 - 2 * sum(y * p, -1) / sum(y + p, -1); }}});
}

TEST_CASE("check_loss finds a guard that only double can hold") {
  const auto loss = [](auto y, auto p) {
    auto q = tt::clip(p, 1e-12, 1 - 1e-12);
    return -y * tt::log(q) - (1 - y) * tt::log(1 - q);
  };
  CHECK_THAT(printed(tt::check_loss(loss, binary)),
             Says("not finite", "in float", "log in the loss"));
}

TEST_CASE("check_loss finds rewarded mistakes and missing floors") {
  require_fault(
      "rewards wrong answers",
      {{"negated", regression, [](V y, V p) { return -tanh(squared_error(y, p)); }},
       {"one-sided", regression, [](V y, V p) { return relu(y - p); }},
       {"errors cancel", regression, [](V y, V p) { return square(mean(y - p, -1)); }},
       {"plus for minus", regression, [](V y, V p) { return square(y + p); }},
       {"y_true unused", regression, [](V, V p) { return square(p); }},
       {"no term for 0", binary, [](V y, V p) { return -y * log(safe(p)); }},
       {"overlap as loss", binary, [](V y, V p) { return sum(y * p, -1) / (sum(y + p, -1) + 1); }},
       {"hinge on 0 and 1", binary_logits, [](V y, V p) { return relu(1 - y * p); }},
       {"no minus", categorical, [](V y, V p) { return sum(y * log(safe(p)), -1); }},
       {"no minus, sparse", sparse,
        [](V y, V p) { return log(safe(take_along_axis(p, y, -1))); }}});
  require_fault("no floor",
                {{"cubed", regression, [](V y, V p) { return pow(y - p, 3); }},
                 {"dot product", regression, [](V y, V p) { return -y * p; }},
                 {"slowly", regression, [](V y, V p) { return tanh(abs(y - p)) - log1p(abs(p)); }},
                 {"raw score", logits, [](V y, V p) { return -sum(y * p, -1); }},
                 {"log of the miss", binary, [](V y, V p) { return log(abs(y - p)); }}});
}

TEST_CASE("check_loss finds what depends on the batch") {
  require_fault(
      "rows leak",
      {{"centred", regression, [](V y, V p) { return squared_error(y, p - mean(p, 0, keepdims)); }},
       {"softmax down", logits, [](V y, V p) { return -sum(y * log_softmax(p, 0), -1); }},
       {"scaled by all", binary, [](V y, V p) { return square(y - p / (mean(p) + 1)); }},
       {"scalar", binary, [](V y, V p) { return mean(square(y - p / (max(p) + 1e-7))); }}});
  require_fault(
      "scales with batch size",
      {{"summed", regression, [](V y, V p) { return sum(square(y - p)); }},
       {"norm", regression, [](V y, V p) { return sqrt(sum(square(y - p)) + 1e-9); }},
       {"off by one", regression,
        [](V y, V p) { return squared_error(y, p) / (1 + 1 / rows_of(p)); }},
       {"divided twice", regression, [](V y, V p) { return squared_error(y, p) / rows_of(p); }}});
  require_fault("fails at some batch size",
                {{"only one row", regression,
                  [](V y, V p) {
                    return sum(reshape(square(y - p), {1, 4}), -1);
                  }},
                 {"only 32 rows", regression,
                  [](V y, V p) {
                    return reshape(square(y - p), {32, 4});
                  }},
                 {"only square", regression, [](V y, V p) { return square(y - transpose(p)); }},
                 {"not one row", regression,
                  [](V y, V p) { return squared_error(y, p) / (1 - 1 / rows_of(p)); }}});
}

TEST_CASE("check_loss finds a softmax applied twice") {
  require_fault(
      "softmax twice",
      {{"log_softmax", categorical, [](V y, V p) { return -sum(y * log_softmax(p), -1); }},
       {"by hand", categorical, [](V y, V p) { return log(sum(exp(p), -1)) - sum(y * p, -1); }},
       {"sigmoid", binary, [](V y, V p) { return softplus(p) - y * p; }},
       {"nested", logits, [](V y, V p) { return -sum(y * log_softmax(softmax(p)), -1); }},
       {"from_logits", sparse,
        [](V y, V p) { return tt::SparseCategoricalCrossentropy({.from_logits = true})(y, p); }}});
}

TEST_CASE("check_loss passes sound losses that simpler rules would refuse") {
  const std::vector<Case> cases{
      {"scalar mean", regression, [](V y, V p) { return mean(square(y - p)); }},
      {"guarded root", regression, [](V y, V p) { return sqrt(mean(square(y - p)) + 1e-9); }},
      {"negative", regression, [](V y, V p) { return squared_error(y, p) - 100; }},
      {"tiny", regression, [](V y, V p) { return 1e-6 * squared_error(y, p); }},
      {"huge", regression, [](V y, V p) { return 1e9 * squared_error(y, p); }},
      {"dead zone", regression, [](V y, V p) { return relu(abs(y - p) - 0.5); }},
      {"bounded", regression, [](V y, V p) { return 1 - exp(-square(y - p)); }},
      {"worst element", regression, [](V y, V p) { return max(abs(y - p), -1); }},
      {"penalised", regression, [](V y, V p) { return square(y - p) + 0.1 * abs(p); }},
      {"relative", regression, [](V y, V p) { return abs(y - p) / maximum(abs(y), 1e-7); }},
      {"symmetric", regression, [](V y, V p) { return abs(y - p) / (abs(y) + abs(p) + 1e-7); }},
      {"logarithmic", regression, [](V y, V p) { return square(log1p(relu(y)) - log1p(relu(p))); }},
      {"three weights", regression,
       [](V y, V p) {
         return abs(y - p) * tt::constant({1, 2, 3});
       }},
      {"Brier", binary, [](V y, V p) { return squared_error(y, p); }},
      {"batch Dice", binary,
       [](V y, V p) { return 1 - (2 * sum(y * p) + 100) / (sum(y + p) + 100); }},
      {"soft F1", binary,
       [](V y, V p) { return 1 - 2 * sum(y * p, -1) / (sum(y + p, -1) + 1e-7); }},
      {"logistic", binary_logits, [](V y, V p) { return softplus(p) - y * p; }},
      {"added guard", categorical, [](V y, V p) { return -sum(y * log(p + 1e-12), -1); }},
      {"temperature", categorical, [](V y, V p) { return -y * log_softmax(log(safe(p)) / 2); }},
      {"one-hot", sparse_logits,
       [](V y, V p) { return -one_hot(y, p.shape()[-1]) * log_softmax(p); }},
      {"taken", sparse, [](V y, V p) { return -sum(log(safe(take_along_axis(p, y, -1))), -1); }}};
  for (const auto& [name, options, loss] : cases) {
    INFO(name);
    CHECK_THAT(tt::check_loss(loss, options), tt::Passes());
  }
}

TEST_CASE("every built-in loss passes check_loss") {
  const auto passes = [](const auto& loss, Options options) {
    if (options.from_logits) {
      options.shape = options.task == tt::Task::binary ? tt::Shape{1} : tt::Shape{3, 2};
    }
    CHECK_THAT(tt::check_loss(loss, options), tt::Passes());
  };
  passes(tt::MeanSquaredError(), regression);
  passes(tt::MeanAbsoluteError(), regression);
  passes(tt::Huber(), regression);
  passes(tt::LogCosh(), regression);
  passes(tt::CosineSimilarity(), categorical);
  CHECK_THAT(tt::check_loss(tt::CosineSimilarity()), tt::Passes());
  passes(tt::KLDivergence(), categorical);
  for (const bool raw : {false, true}) {
    const double smoothing = raw ? 0.1 : 0;
    passes(tt::Hinge(), raw ? binary_logits : binary);
    passes(tt::SquaredHinge(), raw ? binary_logits : binary);
    passes(tt::CategoricalHinge(), raw ? logits : categorical);
    passes(tt::BinaryCrossentropy({raw, 0.1 - smoothing}), raw ? binary_logits : binary);
    passes(tt::CategoricalCrossentropy({raw, smoothing}), raw ? logits : categorical);
    passes(tt::SparseCategoricalCrossentropy({raw}), raw ? sparse_logits : sparse);
    passes(tt::BinaryFocalCrossentropy({.gamma = raw ? 2 : 0.5, .from_logits = raw}),
           raw ? binary_logits : binary);
    passes(tt::CategoricalFocalCrossentropy({.gamma = raw ? 0.5 : 2, .from_logits = raw}),
           raw ? logits : categorical);
  }
}

TEST_CASE("the mean of the signed error has no floor, and its square is sound") {
  const tt::Report report = tt::check_loss([](V y, V p) { return mean(y - p); });
  CHECK_THAT(printed(report), Says("no floor", "no lower bound", "rewards wrong answers"));
  CHECK(report.findings().size() == 2);
  CHECK_THAT(tt::check_loss([](V y, V p) { return mean(square(y - p), -1); }), tt::Passes());
}

TEST_CASE("the class-weighted loss as usually posted shows its three faults") {
  const tt::Constant weights = tt::constant({0.005, 0.20, 0.79, 0.005});
  const auto posted = [&](V y, V p) {
    p /= sum(p, -1, keepdims);
    return sum(y * log(p) * weights, -1);
  };
  const auto repaired = [&](auto y, auto p) {
    p /= tt::sum(p, -1, keepdims);
    return -tt::sum(y * tt::log(tt::clip(p, 1e-7, 1)) * weights, -1);
  };
  Options options{.task = tt::Task::categorical, .shape = {10, 4}};
  CHECK_THAT(
      printed(tt::check_loss(posted, options)),
      Says("rewards wrong answers", "minus sign", "not finite", "log in the loss at", "from 0"));
  CHECK_THAT(tt::check_loss(repaired, options), tt::Passes());
  CHECK_THAT(tt::check_loss(repaired, categorical), tt::Passes());
  options.sample = {{"y_true", Doubles::full({10, 1}, 1)}};
  CHECK_THAT(printed(tt::check_loss(posted, options)),
             Says("does not run", "(2, 1) and (2, 10, 4)", "rows against another axis",
                  "rewards wrong answers", "not finite"));
}

TEST_CASE("a check that is switched off hides only its own fault") {
  const Doubles labels({4, 1}, {0, 1, 0, 1});
  Options options{.shape = {3}, .sample = {{"y_true", labels}}};
  const tt::Loss<double> triplet = custom_losses::triplet;
  CHECK(tt::check_loss(triplet, options).has("rows leak"));
  options.skip = {tt::LossFault::rows_leak};
  CHECK_THAT(tt::check_loss(triplet, options), tt::Passes());
  CHECK(tt::check_loss([](V y, V p) { return y - p; }, options).has("no floor"));
}

TEST_CASE("check_loss takes a loss for float alone, and one on plain Eigen") {
  using Single = tt::Var<float>;
  CHECK_THAT(tt::check_loss([](Single y, Single p) { return mean(abs(y - p), -1); }), tt::Passes());
  CHECK_THAT(tt::check_loss([](Single y, Single p) { return -y * log_softmax(p); }, logits),
             tt::Passes());
  CHECK(tt::check_loss([](Single y, Single p) { return y - p; }).has("no floor"));
  for (const double factor : {2.0, 1.0}) {
    const auto loss = tt::with_gradient([=](const Eigen::MatrixXd& y, const Eigen::MatrixXd& p) {
      return std::pair((p - y).rowwise().squaredNorm().eval(), (factor * (p - y)).eval());
    });
    CHECK(tt::check_loss(loss).has("wrong gradient") == (factor == 1));
    CHECK(tt::check_loss(loss).ok() == (factor == 2));
  }
}

TEST_CASE("check_loss refuses options that describe no batch") {
  const auto with = [](const Options& options) {
    return error_of([&] { tt::check_loss(squared_error, options); });
  };
  CHECK_THAT(with({.shape = {0}}), Says("cannot have shape (0,)"));
  CHECK_THAT(with({.task = tt::Task::categorical, .shape = {1}}), Says("two or more classes"));
  CHECK_THAT(with({.shape = {2}, .sample = {{"y_pred", Doubles::full({1, 3}, 0)}}}),
             Says("(2,)", "(3,)"));
}

TEST_CASE("check_loss finds a loss that reads only some rows of its batch") {
  require_fault(
      "fails at some batch size",
      {{"the first row", regression, [](V y, V p) { return mean(square(slice(y - p, 0, 0, 1))); }},
       {"the last row", regression, [](V y, V p) { return mean(square(slice(y - p, 0, -1))); }}});
  CHECK_THAT(tt::check_loss([](V y, V p) { return max(square(y - p)); }), tt::Passes());
}

TEST_CASE("check_loss passes an ignore_class, and still finds the faults beside it") {
  const Doubles padded({4, 3}, {0, 1, 2, 2, -1, -1, 1, 0, -1, -1, -1, -1});
  Options steps = sparse_logits;
  steps.shape = {3, 4};
  steps.sample = {{"y_true", padded}};
  const tt::SparseCategoricalCrossentropy ignoring({.from_logits = true, .ignore_class = -1});
  const auto check = [](const tt::Loss<double>& loss, const Options& options) {
    return tt::check_loss(loss, options);
  };
  CHECK_THAT(check(ignoring, steps), tt::Passes());
  CHECK_THAT(check([&](V y, V p) { return ignoring(y, p) + 0.01 * mean(square(p), -1); }, steps),
             tt::Passes());
  CHECK(check([&](V y, V p) { return ignoring(y, p - mean(p, 0, keepdims)); }, steps)
            .has("rows leak"));

  const tt::SparseCategoricalCrossentropy without_0({.from_logits = true, .ignore_class = 0});
  CHECK_THAT(check(without_0, sparse_logits), tt::Passes());
  CHECK(check([&](V y, V p) { return without_0(y, -p); }, sparse_logits)
            .has("rewards wrong answers"));
}

TEST_CASE("an error that a loss throws for large numbers is a finding") {
  const auto picky = [](const V& y, const V& p) {
    if (p.value().matrix().cwiseAbs().maxCoeff() > 500) throw tt::Error("beyond my table");
    return squared_error(y, p);
  };
  CHECK_THAT(printed(tt::check_loss(picky, regression)), Says("it fails with", "beyond my table"));
}

}  // namespace check_loss_test
