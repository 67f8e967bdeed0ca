// The update rules of the built-in optimizers, each for `lanes` numbers from position `i` of a
// weight.

/// Replaces numbers that are nearly denormal by zero. The momentum of a dead unit decays into
/// denormals, which are slow, and a library must not change the processor's flush-to-zero mode.
template <class T, class P>
[[gnu::always_inline]] inline P flushed(P value) {
  constexpr T tiny = std::numeric_limits<T>::min() * T(1 << 24);
  return if_less(magnitude(value), P::all(tiny), P::all(0), value);
}

/// Limits a gradient to where its square is finite. The rules that square it also divide by its
/// size, so they take the same step for the limit as for anything beyond. An infinity becomes NaN.
template <class T, class P>
[[gnu::always_inline]] inline P squarable(P gradient) {
  constexpr auto limit = static_cast<T>(sizeof(T) == 4 ? 0x1p63 : 0x1p511);
  return multiply_add(gradient, P::all(0),
                      smaller(larger(gradient, P::all(-limit)), P::all(limit)));
}

/// Moves the running mean at `slot` by `fraction` of the way to `value`, and returns it.
template <class T, class P>
[[gnu::always_inline]] inline P follow(T* slot, Index lanes, P value, T fraction) {
  const P old = P::load(slot, lanes);
  const P moved = flushed<T>(multiply_add(value - old, P::all(fraction), old));
  moved.store(slot, lanes);
  return moved;
}

template <class P, class T>
[[gnu::always_inline]] inline void update_at(const SgdRule<T>& rule, Index i, Index lanes) {
  const P descent = P::all(-rule.rate) * P::load(rule.gradient + i, lanes);
  P step = descent;
  if (rule.velocity != nullptr) {
    step =
        flushed<T>(multiply_add(P::all(rule.momentum), P::load(rule.velocity + i, lanes), descent));
    step.store(rule.velocity + i, lanes);
    if (rule.nesterov) step = multiply_add(P::all(rule.momentum), step, descent);
  }
  (P::load(rule.weight + i, lanes) + step).store(rule.weight + i, lanes);
}

template <class P, class T>
[[gnu::always_inline]] inline void update_at(const AdamRule<T>& rule, Index i, Index lanes) {
  const P gradient = squarable<T>(P::load(rule.gradient + i, lanes));
  const P mean = follow(rule.mean + i, lanes, gradient, rule.one_minus_beta_1);
  const P square = follow(rule.square + i, lanes, gradient * gradient, rule.one_minus_beta_2);
  const P step = mean * P::all(rule.rate) / (root(square) + P::all(rule.epsilon));
  (P::load(rule.weight + i, lanes) * P::all(rule.decay_factor) - step)
      .store(rule.weight + i, lanes);
}

template <class P, class T>
[[gnu::always_inline]] inline void update_at(const RmspropRule<T>& rule, Index i, Index lanes) {
  const P gradient = squarable<T>(P::load(rule.gradient + i, lanes));
  P variance = follow(rule.square + i, lanes, gradient * gradient, rule.one_minus_rho);
  if (rule.mean != nullptr) {
    const P mean = follow(rule.mean + i, lanes, gradient, rule.one_minus_rho);
    variance = larger(variance - mean * mean, P::all(0));  // Rounding can make it negative.
  }
  P step = P::all(rule.rate) * gradient / root(variance + P::all(rule.epsilon));
  if (rule.velocity != nullptr) {
    step = flushed<T>(multiply_add(P::all(rule.momentum), P::load(rule.velocity + i, lanes), step));
    step.store(rule.velocity + i, lanes);
  }
  (P::load(rule.weight + i, lanes) - step).store(rule.weight + i, lanes);
}

template <class P, class T>
[[gnu::always_inline]] inline void update_at(const AdagradRule<T>& rule, Index i, Index lanes) {
  constexpr T most = std::numeric_limits<T>::max();
  const P gradient = squarable<T>(P::load(rule.gradient + i, lanes));
  const P total =
      smaller(multiply_add(gradient, gradient, P::load(rule.squares + i, lanes)), P::all(most));
  total.store(rule.squares + i, lanes);
  const P step = P::all(rule.rate) * gradient / root(total + P::all(rule.epsilon));
  (P::load(rule.weight + i, lanes) - step).store(rule.weight + i, lanes);
}

/// Applies `given` to the positions from `first` to `last` of its weight.
template <class Rule>
void update(const Rule& given, Index first, Index last) {
  const Rule rule = given;  // a copy, which no store can change, stays in registers
  using P = Pack<decltype(rule.rate)>;
  for (; first + P::width <= last; first += P::width) update_at<P>(rule, first, P::width);
  if (first < last) update_at<P>(rule, first, last - first);
}
