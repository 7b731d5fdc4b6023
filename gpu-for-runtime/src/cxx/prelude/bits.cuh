// The bit and byte methods of integers.

template <class T> concept Integer = is_int<T>;

template <class R> struct Counterparts;
template <> struct Counterparts<signed char> { using Signed = signed char; using Unsigned = unsigned char; };
template <> struct Counterparts<short> { using Signed = short; using Unsigned = unsigned short; };
template <> struct Counterparts<int> { using Signed = int; using Unsigned = unsigned; };
template <> struct Counterparts<long long> { using Signed = long long; using Unsigned = unsigned long long; };
template <> struct Counterparts<__int128> { using Signed = __int128; using Unsigned = unsigned __int128; };
template <> struct Counterparts<unsigned char> : Counterparts<signed char> {};
template <> struct Counterparts<unsigned short> : Counterparts<short> {};
template <> struct Counterparts<unsigned> : Counterparts<int> {};
template <> struct Counterparts<unsigned long long> : Counterparts<long long> {};
template <> struct Counterparts<unsigned __int128> : Counterparts<__int128> {};

template <class R, bool P> GPU_FN auto cast_unsigned(Int<R, P> x) { return Int<typename Counterparts<R>::Unsigned, P>(x.raw); }
template <class R, bool P> GPU_FN auto cast_signed(Int<R, P> x) { return Int<typename Counterparts<R>::Signed, P>(x.raw); }

template <class T> GPU_FN auto zero_extended(T x) { return cast_unsigned(x).bits(); }

template <class T> GPU_FN u32 count_ones(T x) {
    auto bits = zero_extended(x);
    if constexpr (T::width <= 32) return u32(__popc(bits));
    else if constexpr (T::width == 64) return u32(__popcll(bits));
    else return u32(__popcll(Count(bits)) + __popcll(Count(bits >> 64)));
}
template <class T> GPU_FN u32 count_zeros(T x) { return count_ones(T(~x.bits())); }

template <class T> GPU_FN u32 leading_zeros(T x) {
    auto bits = zero_extended(x);
    if constexpr (T::width <= 32) return u32(__clz(bits) - (32 - T::width));
    else if constexpr (T::width == 64) return u32(__clzll(bits));
    else return u32(bits >> 64 ? __clzll(Count(bits >> 64)) : 64 + __clzll(Count(bits)));
}
template <class T> GPU_FN u32 leading_ones(T x) { return leading_zeros(T(~x.bits())); }

template <class T> GPU_FN T reverse_bits(T x) {
    auto bits = zero_extended(x);
    if constexpr (T::width <= 32) return T(__brev(bits) >> (32 - T::width));
    else if constexpr (T::width == 64) return T(__brevll(bits));
    else return T((unsigned __int128)__brevll(Count(bits)) << 64 | __brevll(Count(bits >> 64)));
}
template <class T> GPU_FN u32 trailing_zeros(T x) { return leading_zeros(reverse_bits(x)); }
template <class T> GPU_FN u32 trailing_ones(T x) { return trailing_zeros(T(~x.bits())); }

template <class T> GPU_FN T rotate_left(T x, u32 by) {
    auto bits = zero_extended(x);
    return T(bits << (by.raw & (T::width - 1)) | bits >> (-by.raw & (T::width - 1)));
}
template <class T> GPU_FN T rotate_right(T x, u32 by) { return rotate_left(x, u32(-by.raw)); }

template <class T> GPU_FN T swap_bytes(T x) {
    typename T::Bits swapped = 0;
    for (unsigned k = 0; k < T::width; k += 8) swapped = swapped << 8 | (x.bits() >> k & 0xFF);
    return T(swapped);
}

// The bits of a number of either kind, as an integer.
template <Integer T> GPU_FN T to_bits(T x) { return x; }
GPU_FN u32 to_bits(f32 x) { return u32(__float_as_uint(x.raw)); }
GPU_FN u64 to_bits(f64 x) { return u64(__double_as_longlong(x.raw)); }

GPU_FN f32 from_bits(u32 bits) { return f32(__uint_as_float(bits.raw)); }
GPU_FN f64 from_bits(u64 bits) { return f64(__longlong_as_double(bits.raw)); }

template <class T> GPU_FN Array<u8, sizeof(T)> to_le_bytes(T x) {
    Array<u8, sizeof(T)> bytes;
    for (unsigned k = 0; k < sizeof(T); k++) bytes.items[k] = u8(to_bits(x).bits() >> 8 * k);
    return bytes;
}
template <class T> GPU_FN auto to_be_bytes(T x) { return to_le_bytes(swap_bytes(to_bits(x))); }

template <class T, bool BigEndian> GPU_FN T from_bytes(Array<u8, sizeof(T)> bytes) {
    using Whole = decltype(to_bits(T()));
    typename Whole::Bits bits = 0;
    for (unsigned k = 0; k < sizeof(T); k++) bits = bits << 8 | bytes.items[BigEndian ? k : sizeof(T) - 1 - k].raw;
    if constexpr (is_float<T>) return from_bits(Whole(bits));
    else return T(bits);
}
template <class T> GPU_FN T from_le_bytes(Array<u8, sizeof(T)> bytes) { return from_bytes<T, false>(bytes); }
template <class T> GPU_FN T from_be_bytes(Array<u8, sizeof(T)> bytes) { return from_bytes<T, true>(bytes); }
