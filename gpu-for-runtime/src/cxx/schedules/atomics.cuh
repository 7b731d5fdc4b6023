// Atomic changes of values that iterations share.

namespace schedule {

template <class To, class From> GPU_FN To same_bits(From value) {
    To bits{};
    ::memcpy(&bits, &value, sizeof(To) < sizeof(From) ? sizeof(To) : sizeof(From));
    return bits;
}

// Without the mask, NVRTC 12.0 and 13.0 abort on a pointer that a function has returned inside a struct.
GPU_FN const void* masked(const void* place) { return (const void*)(U64(place) & ~U64(3)); }
GPU_FN bool is_global(const void* place) { return __isGlobal(masked(place)); }
GPU_FN bool is_private(const void* place) { return __isLocal(masked(place)); }

// Exponential back-off. Without it, thousands of threads that retry on one address starve each other.
struct Retries {
    unsigned waiting = 0, failures = 0;

    // Says whether it slept. A warp starts afresh whenever one of its threads has succeeded.
    GPU_FN bool back_off() {
        unsigned now = __activemask();
        failures = now == waiting ? failures + (failures < 16) : 0;
        waiting = now;
        if (failures > 1) schedule::back_off(16u << failures);
        return failures > 1;
    }
};

// The word of at least 32 bits that holds a value of one, two, four or eight bytes.
template <class T> struct WordAround {
    using Word = typename BitsOf<sizeof(T)>::Type;
    Word* word;
    unsigned shift;

    GPU_FN explicit WordAround(T* place) : shift(sizeof(T) < 4 ? U64(place) % 4 * 8 : 0) { word = (Word*)((char*)place - shift / 8); }
    GPU_FN Word load() const { return *(volatile Word*)word; }
    GPU_FN T part(Word whole) const { return schedule::same_bits<T>(whole >> shift); }
    GPU_FN Word with(Word whole, T value) const {
        return (whole & ~(~Word(0) >> 8 * (sizeof(Word) - sizeof(T)) << shift)) | schedule::same_bits<Word>(value) << shift;
    }
};

// A compare-and-swap loop. Returns the old value.
template <class T, class F> GPU_FN T change_by_swapping(T* place, F change) {
    WordAround<T> around(place);
    Retries retries;
    for (auto seen = around.load();;) {
        T old = around.part(seen);
        auto wanted = around.with(seen, change(old));
        if (wanted == seen) return old;
        auto found = atomicCAS(around.word, seen, wanted);
        if (found == seen) return old;
        seen = retries.back_off() ? around.load() : found;
    }
}

template <Op How, class T> GPU_FN T apply_by_swapping(T* place, T operand) {
    return schedule::change_by_swapping(place, [&](T old) { return schedule::apply<How>(old, operand); });
}

template <unsigned Align> struct PieceOf { using Type = U64; };
template <> struct PieceOf<4> { using Type = unsigned; };
template <> struct PieceOf<2> { using Type = unsigned short; };
template <> struct PieceOf<1> { using Type = unsigned char; };

// Updates of single fields take no lock, so each piece is swapped in. If such an update has come between,
// the change is made again for that piece, which is right whenever the two commute.
template <class T, class F> GPU_FN T change_in_pieces(T* place, F change) {
    using Piece = typename PieceOf<alignof(T)>::Type;
    constexpr unsigned count = sizeof(T) / sizeof(Piece);
    Piece seen[count], wanted[count];
    for (unsigned k = 0; k < count; k++) seen[k] = ((volatile Piece*)place)[k];
    T old;
    for (unsigned k = 0; k < count;) {
        ::memcpy(&old, seen, sizeof old);
        T changed = change(old);
        ::memcpy(wanted, &changed, sizeof changed);
        for (; k < count; k++) {
            if (wanted[k] == seen[k]) continue;
            Piece expected = seen[k], found;
            if constexpr (sizeof(Piece) >= 4) found = atomicCAS((Piece*)place + k, expected, wanted[k]);
            else found = schedule::change_by_swapping((Piece*)place + k, [&](Piece now) { return now == expected ? wanted[k] : now; });
            if ((seen[k] = found) != expected) break;
        }
    }
    return old;
}

constexpr unsigned lock_count = 1 << 16;
template <class> __device__ unsigned locks[lock_count];

// For a value that no atomic instruction covers. Returns the old value.
template <class T, class F> GPU_FN T change_under_lock(T* place, F change) {
    unsigned* lock = &locks<T>[U64(place) / sizeof(T) % lock_count];
    T old{};
    Retries retries;
    // The holder unlocks inside the loop, so a warp that runs in lockstep cannot wait for itself.
    for (bool done = false; !done;) {
        if (atomicExch(lock, 1u) == 0) {
            if (shares_references) held_lock() = lock;
            __threadfence();
            old = schedule::change_in_pieces(place, change);
            __threadfence();
            if (shares_references) held_lock() = nullptr;
            atomicExch(lock, 0u);
            done = true;
        }
        if (!done) retries.back_off();
    }
    return old;
}

template <class T, class F> GPU_FN T change_atomically(T* place, F change) {
    if constexpr (sizeof(T) <= 8 && sizeof(T) == alignof(T)) return schedule::change_by_swapping(place, change);
    else return schedule::change_under_lock(place, change);
}

// Returns the old value.
template <Op Given, bool InSharedMemory = false, class T> GPU_FN T apply_atomically(T* place, T operand) {
    constexpr Op How = operator_of<Given>;
    constexpr bool sums = How == Op::Add || How == Op::Sub;
    if constexpr (sizeof(T) == 16) {
        return schedule::change_under_lock(place, [&](T old) { return schedule::apply<How>(old, operand); });
    } else if constexpr (is_int<T> && sizeof(T) >= 4 && How != Op::Mul) {
        auto* bits = (typename T::Bits*)place;
        if constexpr (sums) return T(atomicAdd(bits, How == Op::Add ? operand.bits() : 0 - operand.bits()));
        else if constexpr (How == Op::And) return T(atomicAnd(bits, operand.bits()));
        else if constexpr (How == Op::Or) return T(atomicOr(bits, operand.bits()));
        else if constexpr (How == Op::Xor) return T(atomicXor(bits, operand.bits()));
        else if constexpr (How == Op::Min) return T(atomicMin(&place->raw, operand.raw));
        else return T(atomicMax(&place->raw, operand.raw));
    } else if constexpr (is_float<T> && sums && (sizeof(T) == 4 || has_atomic_double)) {
        // In global memory this flushes subnormal `f32`s to zero, which beside a larger operand changes nothing.
        if (sizeof(T) == 4 && !fast_math && !InSharedMemory && ::fabs(operand.raw) < 0x1p-100f) return schedule::apply_by_swapping<How>(place, operand);
        return T(atomicAdd(&place->raw, How == Op::Add ? operand.raw : -operand.raw));
    } else {
        return schedule::apply_by_swapping<How>(place, operand);
    }
}

// An array has no room to count each element's wraps. So a wrap up adds a hash of its target to the
// array's checksum, and a wrap down takes it away: the checksum ends at zero if all wraps cancel.
static __device__ __noinline__ void record_wrap(unsigned array, U64 offset, bool up, unsigned site) {
    U64 hash = (offset + (U64(array) << 48) + 1) * 0x9E3779B97F4A7C15ull;
    hash = (hash ^ hash >> 29) * 0xBF58476D1CE4E5B9ull;
    hash ^= hash >> 32;
    unsigned entry = array % (sizeof(Header::checksums) / sizeof(U64));
    atomicAdd(&own_report()->checksums[entry], up ? hash : 0 - hash);
    atomicMax(&own_report()->wrap_sites[entry], site);
}

template <Op How, class T> constexpr bool watches_wraps = checks_overflow && is_int<T> && (How == Op::Add || How == Op::Sub);

template <Op How> GPU_FN unsigned site_of(int line) { return 2 * line + (How == Op::Sub); }

// `offset()` is that of the target from the start of its array, in bytes.
template <Op How, class T, class F> GPU_FN void watch_wrap(T old, T operand, unsigned array, F offset, unsigned site) {
    if constexpr (watches_wraps<How, T>)
        if (int wrap = schedule::wrap_of<How>(old, operand)) record_wrap(array, offset(), wrap > 0, site);
}

template <Op How, class A, class T> GPU_FN void accumulate_shared(const A& array, T& place, T operand, unsigned site) {
    // A reference does not know its array, and all wraps of one element must hash alike.
    constexpr bool by_address = (shares_references && !requires { A::is_private; }) || !requires { array.data; };
    unsigned id = 0;
    if constexpr (!by_address && requires { A::id; }) id = A::id;
    auto offset = [&] {
        if constexpr (by_address) return U64(&place);
        else if constexpr (requires { array.packed; }) return array.offset_of(&place);
        else return U64(&place) - U64(array.data);
    };
    T old = schedule::apply_atomically<How>(&place, operand);
    schedule::watch_wrap<How>(old, operand, id, offset, site);
}

}  // namespace schedule
