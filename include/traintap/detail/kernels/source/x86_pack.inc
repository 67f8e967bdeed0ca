// The vector type of the AVX2 and AVX-512 kernels, `register_bytes` wide, on the vector extensions
// of GCC and Clang. eigen_pack.inc has the same interface, and describes it. <immintrin.h> is left
// out, as it would add half a second to every compile. A Debug build inlines only what is marked
// so.

inline constexpr bool fused = true;

/// AVX-512 has twice the registers.
inline constexpr Index tile_rows[] = {register_bytes == 64 ? 8 : 4, register_bytes == 64 ? 8 : 6,
                                      8};

template <class T>
struct Pack {
  using Raw [[gnu::vector_size(register_bytes)]] = T;
  using Bits [[gnu::vector_size(register_bytes)]] = BitsOf<T>;
  static constexpr Index width = register_bytes / sizeof(T);

  Raw raw;

#if !defined(__clang__)
  /// With a destructor, a pack leaves a function that is not inlined through memory. GCC 12 would
  /// return it in a register, and clear the register's upper half first.
  [[gnu::always_inline]] ~Pack() {}
#endif

  [[gnu::always_inline]] static Pack all(T value) { return {value - Raw{}}; }
  [[gnu::always_inline]] static Pack load(const T* from) {
    Pack pack;
    __builtin_memcpy(&pack.raw, from, sizeof(Raw));
    return pack;
  }
  [[gnu::always_inline]] void store(T* to) const { __builtin_memcpy(to, &raw, sizeof(Raw)); }

  [[gnu::always_inline]] static Pack load(const T* from, Index count) {
    if (count >= width) [[likely]]
      return load(from);
    if constexpr (register_bytes == 64) {
      T lanes[width] = {};
      copy_few<width / 2>(from, count, lanes);
      return load(lanes);
    } else if constexpr (sizeof(T) == 4) {
      return {__builtin_ia32_maskloadps256(reinterpret_cast<const Raw*>(from), first_lanes(count))};
    } else {
      return {__builtin_ia32_maskloadpd256(reinterpret_cast<const Raw*>(from), first_lanes(count))};
    }
  }
  [[gnu::always_inline]] void store(T* to, Index count) const {
    if (count >= width) [[likely]]
      return store(to);
    T lanes[width];  // A masked store would take several times as long on AMD's processors.
    store(lanes);
    copy_few<width / 2>(lanes, count, to);
  }

  [[gnu::always_inline]] T sum() const {
    Raw total = raw + swapped<width / 2>(raw);
    if constexpr (width > 4) total += swapped<2>(total);
    return total[0] + total[1];
  }
  [[gnu::always_inline]] T largest() const {
    Raw best = larger_of(raw, swapped<width / 2>(raw));
    if constexpr (width > 4) best = larger_of(best, swapped<2>(best));
    return best[0] < best[1] ? best[1] : best[0];
  }

  /// GCC would rather read a value from memory again for each use, which leaves a product waiting.
  [[gnu::always_inline]] Pack pinned() const {
    Raw held = raw;
#if !defined(__clang__)
    __asm__("" : "+v"(held));
#endif
    return {held};
  }

  [[gnu::always_inline]] Pack operator+(Pack b) const { return {raw + b.raw}; }
  [[gnu::always_inline]] Pack operator-(Pack b) const { return {raw - b.raw}; }
  [[gnu::always_inline]] Pack operator*(Pack b) const { return {raw * b.raw}; }
  [[gnu::always_inline]] Pack operator/(Pack b) const { return {raw / b.raw}; }

  [[gnu::always_inline]] static Raw larger_of(Raw a, Raw b) { return a < b ? b : a; }

  /// The mask that selects the first `count` lanes, in the type that the built-in functions take.
  [[gnu::always_inline]] static auto first_lanes(Index count) {
    using Lane = std::conditional_t<sizeof(T) == 4, int, long long>;
    static constexpr Lane ones_then_zeros[16] = {-1, -1, -1, -1, -1, -1, -1, -1};
    using Mask [[gnu::vector_size(32)]] = Lane;
    Mask mask;
    __builtin_memcpy(&mask, ones_then_zeros + 8 - count, sizeof mask);
    return mask;
  }

  /// Exchanges the lanes that are `distance` apart.
  template <int distance>
  [[gnu::always_inline]] static Raw swapped(Raw a) {
    static_assert(width <= 8, "only the products are built for AVX-512");
    if constexpr (width == 4) {
      return __builtin_shufflevector(a, a, distance, 1 ^ distance, 2 ^ distance, 3 ^ distance);
    } else {
      return __builtin_shufflevector(a, a, distance, 1 ^ distance, 2 ^ distance, 3 ^ distance,
                                     4 ^ distance, 5 ^ distance, 6 ^ distance, 7 ^ distance);
    }
  }
};

/// Written as a * b + c, it would be fused in some loops and not in others, as the compiler sees
/// fit.
template <class T>
[[gnu::always_inline]] inline Pack<T> multiply_add(Pack<T> a, Pack<T> b, Pack<T> c) {
#if __has_builtin(__builtin_elementwise_fma)
  return {__builtin_elementwise_fma(a.raw, b.raw, c.raw)};
#else
  constexpr int usual_rounding = 4;
  if constexpr (register_bytes == 32 && sizeof(T) == 4) {
    return {__builtin_ia32_vfmaddps256(a.raw, b.raw, c.raw)};
  } else if constexpr (register_bytes == 32) {
    return {__builtin_ia32_vfmaddpd256(a.raw, b.raw, c.raw)};
  } else if constexpr (sizeof(T) == 4) {
    return {__builtin_ia32_vfmaddps512_mask(a.raw, b.raw, c.raw, -1, usual_rounding)};
  } else {
    return {__builtin_ia32_vfmaddpd512_mask(a.raw, b.raw, c.raw, 0xff, usual_rounding)};
  }
#endif
}

template <class T>
[[gnu::always_inline]] inline Pack<T> root(Pack<T> a) {
  if constexpr (sizeof(T) == 4) {
    return {__builtin_ia32_sqrtps256(a.raw)};
  } else {
    return {__builtin_ia32_sqrtpd256(a.raw)};
  }
}

template <class T>
[[gnu::always_inline]] inline Pack<T> magnitude(Pack<T> a) {
  constexpr auto without_sign = std::numeric_limits<BitsOf<T>>::max();
  return {__builtin_bit_cast(typename Pack<T>::Raw,
                             __builtin_bit_cast(typename Pack<T>::Bits, a.raw) & without_sign)};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> larger(Pack<T> a, Pack<T> b) {
  // GCC makes a comparison and a blend of the last line, where one instruction will do.
  if constexpr (register_bytes == 32 && sizeof(T) == 4)
    return {__builtin_ia32_maxps256(b.raw, a.raw)};
  return {Pack<T>::larger_of(a.raw, b.raw)};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> smaller(Pack<T> a, Pack<T> b) {
  if constexpr (register_bytes == 32 && sizeof(T) == 4)
    return {__builtin_ia32_minps256(b.raw, a.raw)};
  return {b.raw < a.raw ? b.raw : a.raw};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> larger_or_nan(Pack<T> a, Pack<T> b) {
  // Integers are compared, since -ffast-math assumes that no number is NaN.
  const auto is_nan =
      __builtin_bit_cast(typename Pack<T>::Bits, magnitude(b).raw) > infinity_bits<T>;
  return {is_nan ? b.raw : larger(a, b).raw};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> if_less(Pack<T> a, Pack<T> b, Pack<T> then,
                                              Pack<T> otherwise) {
  return {a.raw < b.raw ? then.raw : otherwise.raw};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> power_of_two(Pack<T>& shifted) {
  using Raw = typename Pack<T>::Raw;
  using Unsigned [[gnu::vector_size(register_bytes)]] = std::make_unsigned_t<BitsOf<T>>;
  const auto bits = __builtin_bit_cast(Unsigned, shifted.raw);
  const auto whole = __builtin_bit_cast(typename Pack<T>::Bits, bits - rounding_shift_bits);
  shifted.raw = __builtin_convertvector(whole, Raw);
  return {__builtin_bit_cast(Raw, bits << 23)};
}

template <class T>
[[gnu::always_inline]] inline Pack<T> take_biased_exponent(Pack<T>& x) {
  using Raw = typename Pack<T>::Raw;
  const auto bits = __builtin_bit_cast(typename Pack<T>::Bits, x.raw);
  x.raw = __builtin_bit_cast(Raw, (bits & 0x7fffff) | 0x3f800000);
  return {__builtin_convertvector(bits >> 23, Raw)};
}

/// Interleaves two rows in runs of `run` lanes: `a` gets the first halves of both, and `b` the
/// second halves. Runs of less than half a register do so within each half of it.
template <int run, class T, int... lane>
[[gnu::always_inline]] inline void interleave(Pack<T>& a, Pack<T>& b,
                                              std::integer_sequence<int, lane...> /*lanes*/) {
  constexpr int width = Pack<T>::width;
  constexpr int span = run == width / 2 ? width : width / 2;
  constexpr auto source = [](int to) {
    return to / span * span + to % span / (2 * run) * run + to % run + to / run % 2 * width;
  };
  const auto first = __builtin_shufflevector(a.raw, b.raw, source(lane)...);
  b.raw = __builtin_shufflevector(a.raw, b.raw, (source(lane) + span / 2)...);
  a.raw = first;
}

/// Interleaves the rows that are `distance` apart.
template <int run, int distance, class T>
[[gnu::always_inline]] inline void interleave_rows(Pack<T>* rows) {
  constexpr int width = Pack<T>::width;
#pragma GCC unroll 8
  for (int i = 0; i < width; ++i) {
    if ((i & distance) == 0)
      interleave<run>(rows[i], rows[i + distance], std::make_integer_sequence<int, width>{});
  }
}

/// Each of these shuffles is one instruction.
template <class T>
[[gnu::always_inline]] inline void transpose_packs(Pack<T>* rows) {
  constexpr int half = Pack<T>::width / 2;
  interleave_rows<half, half>(rows);
  if constexpr (half == 4) interleave_rows<1, 2>(rows);
  interleave_rows<1, 1>(rows);
}
