// The loops of the normalizations. They see an input of any rank as a matrix of shape (lines,
// features), in which a line is one vector along the last axis.

/// For each feature `i`, adds the sum of `term(P{}, i, offset in the input)` over all lines to
/// `out[i]`.
template <class T, class Term>
void add_over_lines(Index lines, Index features, T* out, const Term& term) {
  constexpr Index block = 64;  // Short sums lose less to rounding, and stay in the cache.
  for (Index first = 0; first < lines; first += block) {
    const Index last = least(first + block, lines);
    for_packs<T>(features, [=]<class P>(P, Index i) {
      P total = P::all(0);
      for (Index line = first; line < last; ++line)
        total = total + term(P{}, i, line * features + i);
      (total + P::load(out + i)).store(out + i);
    });
  }
}

/// Calls `body(P{}, feature, offset in the input)` for every value, line by line.
template <class T, class Body>
void each_line(Index lines, Index features, const Body& body) {
  for (Index line = 0; line < lines; ++line) {
    for_packs<T>(features, [=]<class P>(P, Index i) { body(P{}, i, line * features + i); });
  }
}

/// Computes each feature's mean and population variance.
template <class T>
void moments(const T* x, Index lines, Index features, T* mean, T* variance) {
  for (Index i = 0; i < features; ++i) mean[i] = variance[i] = 0;
  // Summing differences from the first line keeps the precision of data with a large offset, and
  // makes the mean of a constant feature exact.
  add_over_lines(lines, features, mean,
                 [=]<class P>(P, Index i, Index at) { return P::load(x + at) - P::load(x + i); });
  for (Index i = 0; i < features; ++i) mean[i] = mean[i] / static_cast<T>(lines) + x[i];
  add_over_lines(lines, features, variance, [=]<class P>(P, Index i, Index at) {
    const P centred = P::load(x + at) - P::load(mean + i);
    return centred * centred;
  });
  for (Index i = 0; i < features; ++i) variance[i] /= static_cast<T>(lines);
}

/// y = (x - mean) · factor with a mean and a factor for each feature; then · gamma + beta, unless
/// `gamma` is null.
template <class T>
void normalize_features(const T* x, Index lines, Index features, const T* mean, const T* factor,
                        const T* gamma, const T* beta, T* y) {
  each_line<T>(lines, features, [=]<class P>(P, Index i, Index at) {
    const P normalized = (P::load(x + at) - P::load(mean + i)) * P::load(factor + i);
    (gamma != nullptr ? multiply_add(normalized, P::load(gamma + i), P::load(beta + i))
                      : normalized)
        .store(y + at);
  });
}

/// Adds the gradient for that `gamma` to `dgamma`.
template <class T>
void add_gamma_gradient(const T* dy, const T* x, Index lines, Index features, const T* mean,
                        const T* factor, T* dgamma) {
  add_over_lines(lines, features, dgamma, [=]<class P>(P, Index i, Index at) {
    return P::load(dy + at) * ((P::load(x + at) - P::load(mean + i)) * P::load(factor + i));
  });
}

/// Adds the gradient for that `x` to `dx`. `dgamma` and `dbeta` are null if the statistics are
/// fixed, so that no gradient flows through them.
template <class T>
void add_batch_normalization_gradient(const T* dy, const T* x, Index lines, Index features,
                                      const T* mean, const T* factor, const T* gamma,
                                      const T* dgamma, const T* dbeta, T* dx) {
  const T per_line = lines > 0 ? 1 / static_cast<T>(lines) : 0;
  each_line<T>(lines, features, [=]<class P>(P, Index i, Index at) {
    P net = P::load(dy + at);
    if (dgamma != nullptr) {
      const P normalized = (P::load(x + at) - P::load(mean + i)) * P::load(factor + i);
      net = net -
            multiply_add(normalized, P::load(dgamma + i), P::load(dbeta + i)) * P::all(per_line);
    }
    multiply_add(net, P::load(gamma + i) * P::load(factor + i), P::load(dx + at)).store(dx + at);
  });
}

/// Gives each line mean 0 and variance 1 in `normalized`, and writes that · gamma + beta to `y`.
/// `factors` gets each line's 1 / √(variance + epsilon).
template <class T>
void normalize_lines(const T* x, Index lines, Index features, T epsilon, const T* gamma,
                     const T* beta, T* normalized, T* factors, T* y) {
  const auto n = static_cast<T>(features);
  for (Index line = 0; line < lines; ++line, x += features, normalized += features, y += features) {
    scale(x, features, T(1), -sum(x, features) / n, normalized);
    factors[line] = 1 / std::sqrt(dot<T>(normalized, normalized, features) / n + epsilon);
    scale<T>(normalized, features, factors[line], 0, normalized);
    fill(features, y, [=]<class P>(P, Index i) {
      return multiply_add(P::load(normalized + i), P::load(gamma + i), P::load(beta + i));
    });
  }
}

/// For each feature, adds the sum of a · b over all lines to `out`.
template <class T>
void add_line_products(const T* a, const T* b, Index lines, Index features, T* out) {
  add_over_lines(lines, features, out,
                 [=]<class P>(P, Index, Index at) { return P::load(a + at) * P::load(b + at); });
}

/// Adds the gradient for the input of `normalize_lines` to `dx`.
template <class T>
void add_layer_normalization_gradient(const T* dy, Index lines, Index features, const T* gamma,
                                      const T* normalized, const T* factors, T* dx) {
  const auto n = static_cast<T>(features);
  for (Index line = 0; line < lines;
       ++line, dy += features, normalized += features, dx += features) {
    const T factor = factors[line];
    const T mean = dot(dy, gamma, features) / n;
    const T projection = sum_of<T>(features, [=](Index i, Index lanes) {
      return Pack<T>::load(dy + i, lanes) * Pack<T>::load(gamma + i, lanes) *
             Pack<T>::load(normalized + i, lanes);
    });
    fill(features, dx, [=]<class P>(P, Index i) {
      const P through_statistics =
          multiply_add(P::load(normalized + i), P::all(projection / n), P::all(mean));
      return multiply_add(P::load(dy + i) * P::load(gamma + i) - through_statistics, P::all(factor),
                          P::load(dx + i));
    });
  }
}
