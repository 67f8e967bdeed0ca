#include <traintap/detail/autodiff/recording.hpp>

#include "support/tape_rig.hpp"

namespace tape_test {

using V = tt::Var<double>;
using support::Holds;
using support::TapeRig;

TEST_CASE("a Var is an error after its step, while its value lives on") {
  V kept;
  CHECK_THAT(error_of([&] { kept.shape(); }), Says("holds nothing"));
  tt::Tensor<double> value;
  {
    TapeRig rig;
    kept = rig.variable({1, 2}, {1, 2}) * 2;
    value = kept.value();
    rig.tape.begin();
    const V next = rig.variable({1, 2}, {5, 6}) * 2;
    CHECK_THAT(error_of([&] { next + kept; }), Says("after its step", "value()"));
    kept = next;
  }
  CHECK_THAT(error_of([&] { sum(kept); }), Says("after its step"));
  CHECK_THAT(value, Holds({1, 2}, {2, 4}));
}

TEST_CASE("a Var of a destroyed tape is not taken for one of a newer tape") {
  V kept;
  {
    TapeRig rig;
    kept = rig.variable({1, 2}, {1, 2});
  }
  for (int tapes = 0; tapes < 3; ++tapes) {
    TapeRig rig;
    for (int steps = 0; steps < 3; ++steps, rig.tape.begin()) {
      rig.variable({1, 2}, {5, 6});
      CHECK_THAT(error_of([&] { kept.value(); }), Says("after its step"));
    }
  }
}

TEST_CASE("values of two tapes do not mix") {
  TapeRig first;
  TapeRig second;
  CHECK_THAT(error_of([&] { first.ones({1}) + second.ones({1}); }), Says("different steps"));
}

TEST_CASE("an in-place operator leaves a probe of the old value as it was") {
  TapeRig rig;
  V x = tt::probe("x", rig.variable({1, 2}, {1, 3}));
  x /= sum(x, -1, tt::keepdims);
  tt::probe("x", x);
  CHECK_THAT(rig.tape["probe/x"].value(), Holds({1, 2}, {1, 3}));
  CHECK_THAT(rig.tape["probe/x:1"].value(), Holds({1, 2}, {0.25, 0.75}));
}

TEST_CASE("a gradient that training does not need is computed when asked for") {
  TapeRig rig;
  const V x = rig.variable({1, 2}, {2, 3});
  const V data = tt::probe("data", rig.tape.input(tt::Tensor<double>({1, 2}, {4, 5})));
  CHECK_THAT(error_of([&] { rig.tape.gradient(x); }), Says("has not run yet"));
  CHECK(rig.derivatives(x * square(data), x) == std::vector<double>{16, 25});
  CHECK_THAT(rig.tape.gradient(data), Holds({1, 2}, {16, 30}));
  CHECK_THAT(rig.tape.gradient(x), Holds({1, 2}, {16, 25}));
}

TEST_CASE("backward runs once, on a scalar") {
  TapeRig rig;
  const V x = rig.ones({2, 1});
  CHECK_THAT(error_of([&] { rig.tape.backward(x); }), Says("one scalar", "(2, 1)"));
  rig.tape.backward(sum(x));
  CHECK_THAT(error_of([&] { rig.tape.backward(sum(x)); }), Says("once in a step"));
}

TEST_CASE("a reshaped weight can still be updated in place") {
  tt::Weight<double> weight("w", tt::Tensor<double>::full({2, 2}, 1));
  const double* before = weight.value().data();
  tt::Tape<double> tape;
  const V flat = reshape(tape.weight(weight), {4});
  tt::detail::recording_of(tape).seal();
  CHECK(weight.modify() == before);
  CHECK_THAT(flat.value(), Holds({4}, {1, 1, 1, 1}));
}

}  // namespace tape_test
