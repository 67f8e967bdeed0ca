#include "support/tape_rig.hpp"

namespace broadcast_test {

using support::random_tensor;
using tt::Index;

/// The position in `operand` of element `i` of the `result`, by NumPy's rule.
Index source_of(Index i, const tt::Shape& result, const tt::Shape& operand) {
  Index position = 0;
  Index stride = 1;
  for (Index axis = -1; axis >= -operand.rank(); --axis) {
    position += i % result[axis] % operand[axis] * stride;
    stride *= operand[axis];
    i /= result[axis];
  }
  return position;
}

TEST_CASE("any two shapes that broadcast give the values and gradients of a loop over elements") {
  for (Index seed = 0; seed < 100; ++seed) {
    const tt::Random random(seed);
    tt::Shape first;
    tt::Shape second;
    for (Index axis = 0, rank = 1 + random.below(5, 0); axis < rank; ++axis) {
      const Index length = 1 + random.below(5, 10 + axis);
      first.push_back(random.below(3, 20 + axis) > 0 ? length : 1);
      if (axis >= random.below(3, 1)) second.push_back(random.below(2, 30 + axis) > 0 ? length : 1);
    }
    CAPTURE(first, second);
    const tt::Weight<double> a("a", random_tensor<double>(first, 1));
    const tt::Weight<double> b("b", random_tensor<double>(second, 2));
    tt::Tape<double> tape;
    const tt::Var<double> result = tape.weight(a) * tape.weight(b) + tape.weight(b);
    tape.backward(sum(square(result)));

    std::vector<double> values(result.shape().elements());
    std::vector<double> da(first.elements());
    std::vector<double> db(second.elements());
    for (Index i = 0; i < std::ssize(values); ++i) {
      const Index j = source_of(i, result.shape(), first);
      const Index k = source_of(i, result.shape(), second);
      values[i] = (a.value()[j] + 1) * b.value()[k];
      da[j] += 2 * values[i] * b.value()[k];
      db[k] += 2 * values[i] * (a.value()[j] + 1);
    }
    CHECK_THAT(support::to_vector(result.value()), tt::AllClose(values));
    CHECK_THAT(support::to_vector(tape.gradient(tape.weight(a))), tt::AllClose(da));
    CHECK_THAT(support::to_vector(tape.gradient(tape.weight(b))), tt::AllClose(db));
  }
}

}  // namespace broadcast_test
