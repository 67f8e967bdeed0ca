
#include <traintap/detail/kernels/matrix_product.hpp>

#include <cmath>
#include <limits>

#include "support/kernel_limit.hpp"
#include "support/testing.hpp"

namespace kernels_test {

using support::KernelLimit;
using support::random_tensor;
using tt::Index;

template <class T>
void check_product(Index rows, Index depth, Index columns, unsigned variant) {
  CAPTURE(rows, depth, columns, variant);
  const auto a_values = random_tensor<T>({rows * depth}, 1);
  const auto b_values = random_tensor<T>({depth * columns}, 2);
  const auto bias = random_tensor<T>({columns}, 3);
  using tt::detail::matrix;
  const auto a = (variant & 1) != 0 ? matrix(a_values.data(), depth, rows).transposed()
                                    : matrix(a_values.data(), rows, depth);
  const auto b = (variant & 2) != 0 ? matrix(b_values.data(), columns, depth).transposed()
                                    : matrix(b_values.data(), depth, columns);
  const bool accumulate = (variant & 4) != 0;
  const bool relu = (variant & 8) != 0;

  // A spare column, if there is one, and the numbers after the end must stay as they are.
  const Index stride = columns + ((variant & 16) != 0 ? 0 : 1);
  std::vector<T> out = support::to_vector(random_tensor<T>({rows * stride + 16}, 4));
  std::vector<double> expected(out.begin(), out.end());
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < columns; ++j) {
      double& sum = expected[i * stride + j];
      if (!accumulate) sum = bias[j];
      for (Index k = 0; k < depth; ++k) sum += static_cast<double>(*a.at(i, k)) * *b.at(k, j);
      if (relu) sum = std::max(sum, 0.0);
    }
  }
  tt::detail::multiply(a, b, {out.data(), stride, accumulate, bias.data(), relu});
  CHECK_THAT(out,
             tt::AllClose(expected, {.relative = 0, .absolute = sizeof(T) == 4 ? 1e-4 : 1e-12}));
}

TEST_CASE("the product equals three loops, for any size, layout and ending") {
  const KernelLimit limit(GENERATE(from_range(support::kernel_sets)));
  const tt::Random random(5);
  for (unsigned trial = 0; trial < 96; ++trial) {
    const tt::Random draw = random.fork(trial);
    check_product<float>(1 + draw.below(20, 0), draw.below(20, 1), 1 + draw.below(40, 2), trial);
    check_product<double>(1 + draw.below(14, 3), draw.below(9, 4), 1 + draw.below(19, 5), trial);
  }
  for (unsigned variant = 0; variant < 16; variant += 3) {
    check_product<float>(7, 530, 19, variant);
    check_product<float>(540, 3, 18, variant);
    check_product<float>(61, 170, 109, variant);  // large enough for AVX-512 on any processor
    check_product<double>(61, 330, 55, variant);
  }
}

TEST_CASE("the product is bit-identical on any number of threads", "[threads]") {
  const auto a = random_tensor({70 * 90}, 1);
  const auto b = random_tensor({90 * 200}, 2);
  for (const Index columns : {200, 96}) {
    const auto product = [&](Index count) {
      const tt::detail::ThreadPool threads(count);
      std::vector<float> out(70 * columns);
      tt::detail::multiply(tt::detail::matrix(a.data(), 70, 90),
                           tt::detail::matrix(b.data(), 90, columns), {out.data(), columns});
      return out;
    };
    CHECK((product(1) == product(2)));
    CHECK((product(1) == product(3)));
  }
  CHECK_THAT(error_of([] { tt::detail::ThreadPool(0); }), Says("threads", "from 1"));
}

TEST_CASE("the float kernels agree with the standard library, at the edges too") {
  const KernelLimit limit(GENERATE(from_range(support::kernel_sets)));
  constexpr float inf = std::numeric_limits<float>::infinity();
  std::vector<float> in{-inf, -1000, -80, -20, -1e-4F, 0, 1e-20F, 1e-4F, 20, 80, inf};
  for (const float value : random_tensor({50}, 1, -8, 8)) in.push_back(value);
  for (const float value : random_tensor({2000}, 2, -87, 88.7)) in.push_back(value);
  for (const float power : random_tensor({2000}, 3, -30, 1)) in.push_back(std::pow(10.0F, power));
  const auto agree = [&](auto vectorised, auto exact) {
    std::vector<float> out(in.size());
    std::vector<double> expected(in.size());
    vectorised(in.data(), std::ssize(in), out.data());
    std::transform(in.begin(), in.end(), expected.begin(), exact);
    CHECK_THAT(out, tt::AllClose(expected, {.relative = 2e-6, .absolute = 0}));

    const float nan = std::numeric_limits<float>::quiet_NaN();
    vectorised(std::vector(in.size(), nan).data(), std::ssize(in), out.data());
    CHECK(std::all_of(out.begin(), out.end(), tt::detail::is_nan<float>));
  };
  agree([](auto... arguments) { TRAINTAP_KERNEL(exp(arguments...)); },
        [](double x) { return std::exp(x); });
  agree([](auto... arguments) { TRAINTAP_KERNEL(tanh(arguments...)); },
        [](double x) { return std::tanh(x); });
  agree([](auto... arguments) { TRAINTAP_KERNEL(sigmoid(arguments...)); },
        [](double x) { return 1 / (1 + std::exp(-x)); });
  agree([](auto... arguments) { TRAINTAP_KERNEL(relu(arguments...)); },
        [](double x) { return std::max(x, 0.0); });
  for (float& value : in) value = std::abs(value);
  in.insert(in.end(), {1e-44F, 1e-39F, 0.99999F, 1, 1.00001F, 3.4e38F});
  agree([](auto... arguments) { TRAINTAP_KERNEL(log(arguments...)); },
        [](double x) { return std::log(x); });
}

/// The vectors have no spare room, so that a sanitizer sees any access beyond them.
template <class T>
void check_row_kernels(Index rows, Index columns) {
  CAPTURE(rows, columns);
  const std::vector<T> in = support::to_vector(random_tensor<T>({rows * columns}, 1, -4, 4));
  std::vector<double> transposed(in.size());
  std::vector<double> softmax(in.size());
  std::vector<double> row_sums(rows);
  std::vector<double> column_sums(columns, 1);
  for (Index i = 0; i < rows; ++i) {
    double total = 0;
    for (Index j = 0; j < columns; ++j) total += std::exp(double{in[i * columns + j]});
    for (Index j = 0; j < columns; ++j) {
      const double value = in[i * columns + j];
      transposed[j * rows + i] = value;
      softmax[i * columns + j] = std::exp(value) / total;
      row_sums[i] += value;
      column_sums[j] += value;
    }
  }
  std::vector<T> out(in.size());
  TRAINTAP_KERNEL(transpose(tt::detail::matrix(in.data(), rows, columns), out.data(), rows));
  CHECK_THAT(out, tt::AllClose(transposed, {.relative = 0, .absolute = 0}));
  TRAINTAP_KERNEL(softmax(in.data(), rows, columns, out.data()));
  CHECK_THAT(out, tt::AllClose(softmax, {.relative = 2e-6, .absolute = 0}));
  out = std::vector<T>(rows);
  TRAINTAP_KERNEL(row_sums(in.data(), rows, columns, out.data()));
  CHECK_THAT(out, tt::AllClose(row_sums, {.absolute = 1e-5}));
  out = std::vector<T>(columns, 1);
  TRAINTAP_KERNEL(add_rows(in.data(), rows, columns, out.data()));
  CHECK_THAT(out, tt::AllClose(column_sums, {.absolute = 1e-5}));
}

TEST_CASE("the kernels on rows equal plain loops, for rows shorter and longer than a register") {
  const KernelLimit limit(GENERATE(from_range(support::kernel_sets)));
  for (const Index rows : {1, 3, 9, 67}) {
    for (Index columns = 1; columns <= 18; ++columns) {
      check_row_kernels<float>(rows, columns);
      check_row_kernels<double>(rows, columns);
    }
  }
}

TEST_CASE("exp overflows to infinity, and the log of a negative number is NaN") {
  const KernelLimit limit(GENERATE(from_range(support::kernel_sets)));
  const std::vector<float> in{88.8F, 1e30F, -1};  // shorter than a pack
  std::vector<float> out(3);
  TRAINTAP_KERNEL(exp(in.data(), 3, out.data()));
  CHECK(out[0] == std::numeric_limits<float>::infinity());
  CHECK(out[1] == std::numeric_limits<float>::infinity());
  TRAINTAP_KERNEL(log(in.data(), 3, out.data()));
  CHECK(std::isnan(out[2]));
}

TEST_CASE("a value that is not finite is found wherever it lies") {
  for (const Index place : {0, 63, 64, 129}) {
    std::vector<float> values(130, std::numeric_limits<float>::max());
    CHECK(tt::detail::find_non_finite(values.data(), 130) == -1);
    values[place] = -std::numeric_limits<float>::infinity();
    CHECK(tt::detail::find_non_finite(values.data(), 130) == place);
  }
}

}  // namespace kernels_test
