// The baseline's vector type: Eigen's packet for the build's own flags. x86_pack.inc has the same
// interface.

/// Whether `multiply_add` rounds only once.
#if defined(EIGEN_HAS_SINGLE_INSTRUCTION_MADD) && defined(__FP_FAST_FMA)
inline constexpr bool fused = true;
#else
inline constexpr bool fused = false;
#endif

/// The rows of a product's tile that is three, two and one pack wide.
inline constexpr Index tile_rows[] = {4, 6, 8};

/// One vector register of `T`s.
template <class T>
struct Pack {
  using Raw = typename Eigen::internal::packet_traits<T>::type;
  static constexpr Index width = Eigen::internal::packet_traits<T>::size;

  Raw raw;

  /// `value` in every lane.
  static Pack all(T value) { return {Eigen::internal::pset1<Raw>(value)}; }
  static Pack load(const T* from) { return {Eigen::internal::ploadu<Raw>(from)}; }
  void store(T* to) const { Eigen::internal::pstoreu(to, raw); }

  /// These two touch no more than `count` numbers of memory. Lanes beyond those are loaded as zero.
  static Pack load(const T* from, Index count) {
    if (count >= width) return load(from);
    T lanes[width];
#pragma GCC unroll 16
    for (Index i = 0; i < width; ++i) lanes[i] = i < count ? from[i] : 0;
    return load(lanes);
  }
  void store(T* to, Index count) const {
    if (count >= width) return store(to);
    T lanes[width];
    store(lanes);
    copy_few<width / 2>(lanes, count, to);
  }

  T sum() const { return Eigen::internal::predux(raw); }
  T largest() const { return Eigen::internal::predux_max(raw); }

  /// The same value, held in a register.
  Pack pinned() const { return *this; }

  Pack operator+(Pack b) const { return {Eigen::internal::padd(raw, b.raw)}; }
  Pack operator-(Pack b) const { return {Eigen::internal::psub(raw, b.raw)}; }
  Pack operator*(Pack b) const { return {Eigen::internal::pmul(raw, b.raw)}; }
  Pack operator/(Pack b) const { return {Eigen::internal::pdiv(raw, b.raw)}; }
};

/// a · b + c
template <class T>
Pack<T> multiply_add(Pack<T> a, Pack<T> b, Pack<T> c) {
  return {Eigen::internal::pmadd(a.raw, b.raw, c.raw)};
}

/// The square root of a finite number. Eigen 3.4 gives NaN for infinity.
template <class T>
Pack<T> root(Pack<T> a) {
  return {Eigen::internal::psqrt(a.raw)};
}

template <class T>
Pack<T> magnitude(Pack<T> a) {
  return {Eigen::internal::pabs(a.raw)};
}

/// The larger of the two. A NaN in `a` stays NaN, so that a relu does not hide it.
template <class T>
Pack<T> larger(Pack<T> a, Pack<T> b) {
  return {Eigen::internal::pmax(a.raw, b.raw)};
}

/// The smaller of the two. A NaN in `a` stays NaN.
template <class T>
Pack<T> smaller(Pack<T> a, Pack<T> b) {
  return {Eigen::internal::pmin(a.raw, b.raw)};
}

/// The larger of the two, or NaN if either is NaN.
template <class T>
Pack<T> larger_or_nan(Pack<T> a, Pack<T> b) {
  return {Eigen::internal::pmax<Eigen::PropagateNaN>(a.raw, b.raw)};
}

/// a < b ? then : otherwise
template <class T>
Pack<T> if_less(Pack<T> a, Pack<T> b, Pack<T> then, Pack<T> otherwise) {
  return {
      Eigen::internal::pselect(Eigen::internal::pcmp_lt(a.raw, b.raw), then.raw, otherwise.raw)};
}

/// Takes `rounding_shift` + n for a whole n from -126 to 127, replaces it by n, and returns 2^n.
template <class T>
Pack<T> power_of_two(Pack<T>& shifted) {
  T whole[Pack<T>::width];
  T power[Pack<T>::width];
  shifted.store(whole);
  for (Index i = 0; i < Pack<T>::width; ++i) {
    const auto bits = std::bit_cast<std::uint32_t>(whole[i]);
    whole[i] = static_cast<T>(static_cast<std::int32_t>(bits - rounding_shift_bits));
    power[i] = std::bit_cast<T>(bits << 23);
  }
  shifted = Pack<T>::load(whole);
  return Pack<T>::load(power);
}

/// Replaces a positive, normal `x` by its mantissa, from 1 to below 2, and returns its exponent +
/// 127.
template <class T>
Pack<T> take_biased_exponent(Pack<T>& x) {
  T mantissa[Pack<T>::width];
  T exponent[Pack<T>::width];
  x.store(mantissa);
  for (Index i = 0; i < Pack<T>::width; ++i) {
    const auto bits = std::bit_cast<std::int32_t>(mantissa[i]);
    exponent[i] = static_cast<T>(bits >> 23);
    mantissa[i] = std::bit_cast<T>((bits & 0x7fffff) | 0x3f800000);
  }
  x = Pack<T>::load(mantissa);
  return Pack<T>::load(exponent);
}

/// Never defined. It lets the register type be deduced, because GCC warns about ignored attributes
/// wherever that type is written as a template argument.
template <int size, class Register>
Eigen::internal::PacketBlock<Register, size> block_of(Register);

/// Transposes a square of packs in place.
template <class T>
[[gnu::always_inline]] inline void transpose_packs(Pack<T>* rows) {
  decltype(block_of<Pack<T>::width>(rows->raw)) block;
#pragma GCC unroll 16
  for (Index i = 0; i < Pack<T>::width; ++i) block.packet[i] = rows[i].raw;
  Eigen::internal::ptranspose(block);
#pragma GCC unroll 16
  for (Index i = 0; i < Pack<T>::width; ++i) rows[i].raw = block.packet[i];
}
