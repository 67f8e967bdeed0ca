// exp, log and the activations built on them. In float they are approximations that are good to a
// few units in the last place. Double is mostly used to check results, so there they call the
// standard library. `out` may be `in`.

/// Applies a `function` of packs to an array.
template <class Function>
[[gnu::always_inline]] inline void map_packs(const float* in, Index count, float* out,
                                             const Function& function) {
  using P = Pack<float>;
  for (Index i = 0; i < count; i += P::width)
    function(P::load(in + i, count - i)).store(out + i, count - i);
}

/// Below this, exp is denormal. The kernels give 0 there.
inline constexpr float lowest_exponent = -87.3F;

/// `rounding_shift` plus the whole number n for which 2^n is nearest to exp(x).
template <class P>
[[gnu::always_inline]] inline P shifted_exponent(P x) {
  return multiply_add(x, P::all(1.44269504F), P::all(rounding_shift));
}

/// exp(x) / 2^n - 1 for that n. The series is summed in pairs of terms, which makes fewer
/// operations wait for each other than Horner's rule would.
template <class P>
[[gnu::always_inline]] inline P excess_over_power(P x, P n) {
  // Takes n · ln 2 away in two parts. The first has so few bits that its product with n is exact.
  P rest = multiply_add(n, P::all(-0.693359375F), x);
  rest = multiply_add(n, P::all(2.12194440e-4F), rest);
  const P square = rest * rest;
  const P low = multiply_add(P::all(1.0F / 6), rest, P::all(0.5F));
  P high = multiply_add(P::all(1.0F / 120), rest, P::all(1.0F / 24));
  high = multiply_add(P::all(1.0F / 720), square, high);
  return multiply_add(multiply_add(high, square, low), square, rest);
}

/// For x from `lowest_exponent` to 88, finds exp(x) = power · (1 + excess), where power is 2 to a
/// whole number. Returns the excess.
template <class P>
[[gnu::always_inline]] inline P exp_parts(P x, P& power) {
  P n = shifted_exponent(x);
  power = power_of_two(n);
  return excess_over_power(x, n);
}

/// x within ±`limit`. A NaN stays NaN.
template <class P>
[[gnu::always_inline]] inline P within(P x, float limit) {
  return smaller(larger(x, P::all(-limit)), P::all(limit));
}

/// exp for x <= 0, which is all that softmax needs.
template <class P>
[[gnu::always_inline]] inline P exp_up_to_zero(P x) {
  P power;
  const P excess = exp_parts(larger(x, P::all(lowest_exponent)), power);
  power = if_less(x, P::all(lowest_exponent), P::all(0), power);
  return multiply_add(excess, power, power);
}

template <class T>
void exp(const T* in, Index count, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    using P = Pack<T>;
    map_packs(in, count, out, [](P x) {
      // Just below overflow the power would be 2^128, so for a positive x half of it is taken.
      const P halvings = if_less(P::all(0), x, P::all(1), P::all(0));
      const P bounded = within(x, 89);
      P n = shifted_exponent(bounded) - halvings;
      const P power = power_of_two(n);
      const P excess = excess_over_power(bounded, n + halvings);
      const P result = multiply_add(excess, power, power) * (P::all(1) + halvings);
      return if_less(x, P::all(lowest_exponent), P::all(0), result);
    });
  } else {
    for (Index i = 0; i < count; ++i) out[i] = std::exp(in[i]);
  }
}

/// With x = m · 2^e and s = (m - 1) / (m + 1), log x = e · ln 2 + 2 · (s + s³/3 + s⁵/5 + ...).
template <class P>
[[gnu::always_inline]] inline P log_of_positive(P x) {
  const P one = P::all(1);
  const P normal = P::all(0x1p-126F);
  P m = if_less(x, normal, x * P::all(0x1p24F), x);
  P e = take_biased_exponent(m) - if_less(x, normal, P::all(127 + 24), P::all(127));
  const P root_of_two = P::all(1.41421356F);
  e = if_less(root_of_two, m, e + one, e);
  m = if_less(root_of_two, m, m * P::all(0.5F), m);

  const P s = (m - one) / (m + one);
  const P square = s * s;
  P series = multiply_add(P::all(2.0F / 9), square, P::all(2.0F / 7));
  series = multiply_add(series, square, P::all(2.0F / 5));
  series = multiply_add(series, square, P::all(2.0F / 3));
  return multiply_add(e, P::all(0.693147181F), multiply_add(series * square, s, s + s));
}

template <class T>
void log(const T* in, Index count, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    using P = Pack<T>;
    map_packs(in, count, out, [](P x) {
      constexpr T infinity = std::numeric_limits<T>::infinity();
      constexpr T nan = std::numeric_limits<T>::quiet_NaN();
      const P zero = P::all(0);
      const P finite = if_less(zero, x, log_of_positive(x), P::all(-infinity));
      return if_less(x, zero, P::all(nan), if_less(x, P::all(infinity), finite, x));
    });
  } else {
    for (Index i = 0; i < count; ++i) out[i] = std::log(in[i]);
  }
}

/// tanh x = (exp(2x) - 1) / (exp(2x) + 1), whose numerator is computed without cancellation.
template <class T>
void tanh(const T* in, Index count, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    using P = Pack<T>;
    map_packs(in, count, out, [](P x) {
      P power;
      const P excess = exp_parts(within(x + x, 20), power);
      return multiply_add(excess, power, power - P::all(1)) /
             multiply_add(excess, power, power + P::all(1));
    });
  } else {
    for (Index i = 0; i < count; ++i) out[i] = std::tanh(in[i]);
  }
}

template <class T>
void sigmoid(const T* in, Index count, T* out) {
  if constexpr (std::is_same_v<T, float>) {
    using P = Pack<T>;
    map_packs(in, count, out, [](P x) {
      P power;
      const P excess = exp_parts(within(P::all(0) - x, -lowest_exponent), power);
      return if_less(x, P::all(lowest_exponent), P::all(0), P::all(1)) /
             multiply_add(excess, power, power + P::all(1));
    });
  } else {
    for (Index i = 0; i < count; ++i) out[i] = 1 / (1 + std::exp(-in[i]));
  }
}

/// The standard normal distribution function and its density. Neither output may be `in`. In float
/// it uses formula 26.2.17 of Abramowitz and Stegun, whose error is below 7.5e-8.
template <class T>
void normal_distribution(const T* in, Index count, T* probabilities, T* densities) {
  constexpr auto peak = T(0.3989422804014327);  // 1 / √(2π)
  if constexpr (std::is_same_v<T, float>) {
    using Floats = Pack<T>;
    map_packs(in, count, densities, [](Floats x) {
      return exp_up_to_zero(x * x * Floats::all(-0.5F)) * Floats::all(peak);
    });
    fill(count, probabilities, [=]<class P>(P, Index i) {
      const P x = P::load(in + i);
      const P t = P::all(1) / multiply_add(magnitude(x), P::all(0.2316419F), P::all(1));
      P series = multiply_add(P::all(1.330274429F), t, P::all(-1.821255978F));
      series = multiply_add(series, t, P::all(1.781477937F));
      series = multiply_add(series, t, P::all(-0.356563782F));
      series = multiply_add(series, t, P::all(0.319381530F));
      const P tail = series * t * P::load(densities + i);
      return if_less(x, P::all(0), tail, P::all(1) - tail);
    });
  } else {
    for (Index i = 0; i < count; ++i) {
      probabilities[i] = std::erfc(in[i] * -0.7071067811865476) / 2;
      densities[i] = peak * std::exp(in[i] * in[i] / -2);
    }
  }
}

/// The softmax of each row.
template <class T>
void softmax(const T* in, Index rows, Index columns, T* out) {
  using P = Pack<T>;
  constexpr Index block = 64;
  T per_row[block];
  for (Index count = 0; rows > 0; rows -= count, in += count * columns, out += count * columns) {
    count = least(block, rows);
    for (Index row = 0; row < count; ++row) per_row[row] = largest(in + row * columns, columns);
    fill_rows(count, columns, per_row, out, [=](Index i, Index lanes, P peak) {
      // This is positive only in a row with a NaN, whose sum is NaN anyway.
      const P lowered = P::load(in + i, lanes) - peak;
      if constexpr (std::is_same_v<T, float>) return exp_up_to_zero(lowered);
      return lowered;
    });
    if constexpr (!std::is_same_v<T, float>) exp(out, count * columns, out);
    row_sums(out, count, columns, per_row);
    fill(count, per_row, [&]<class Q>(Q, Index i) { return Q::all(1) / Q::load(per_row + i); });
    fill_rows(count, columns, per_row, out,
              [=](Index i, Index lanes, P factor) { return P::load(out + i, lanes) * factor; });
  }
}

/// Adds to `to` the gradient for the input of a softmax whose result is `y`. A row whose `gradient`
/// is zero adds nothing, even if it holds a NaN.
template <class T>
void softmax_gradient(const T* gradient, const T* y, Index rows, Index columns, T* to) {
  using P = Pack<T>;
  constexpr Index block = 64;
  T centres[block];
  for (Index first = 0; first < rows; first += block) {
    const Index count = least(block, rows - first);
    const Index start = first * columns;
    sum_rows_of(count, columns, centres, [=](Index i, Index lanes) {
      return chained(P::load(gradient + start + i, lanes), P::load(y + start + i, lanes));
    });
    fill_rows(count, columns, centres, to + start, [=](Index i, Index lanes, P centre) {
      const Index at = start + i;
      return chained(P::load(gradient + at, lanes) - centre, P::load(y + at, lanes)) +
             P::load(to + at, lanes);
    });
  }
}
