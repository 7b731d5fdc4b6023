// A radix sort with one sweep for each byte of the key (Adinets and Merrill's "Onesweep"). The first step counts the
// digits of all passes. In a pass, a block ranks its tile, looks back over earlier tiles for the start of each digit,
// and scatters. The last step copies the elements back if they have ended in the spare array.

namespace schedule {

constexpr unsigned digits = 256;

template <class K> constexpr bool is_reversed = false;
template <class K> constexpr bool is_reversed<Reversed<K>> = true;

template <int Bytes> struct Unsigned : BitsOf<Bytes> {};
template <> struct Unsigned<1> { using Type = unsigned char; };
template <> struct Unsigned<2> { using Type = unsigned short; };

// An unsigned integer with the key's order.
template <bool Descending, bool Partial, class Given> GPU_FN auto radix_bits(Given given) {
    auto key = peel(given);
    using K = decltype(key);
    if constexpr (is_float<K>) return schedule::radix_bits<Descending, Partial>(total_rank(Partial ? key + K(0) : key));
    else if constexpr (!is_primitive<K>) return schedule::radix_bits<Descending != is_reversed<K>, Partial>(key._0);
    else {
        using Bits = typename Unsigned<sizeof key>::Type;
        Bits bits;
        ::memcpy(&bits, &key, sizeof key);
        if constexpr (is_int<K>) bits ^= Bits(K::is_signed) << (8 * sizeof key - 1);
        return Descending ? Bits(~bits) : bits;
    }
}

// It starts as zeros.
template <unsigned Passes> struct RadixProgress {
    // By pass: the count of each digit.
    U64 counts[Passes][digits];
    unsigned tiles_taken[Passes];
    // A bit for each pass in which the keys differ. The others are skipped.
    unsigned needed;
    unsigned char unused[sizeof(U64) * digits - 4 * (Passes + 1)];

    // By tile and digit: a count, under a byte that says which pass it is of, and whether it includes earlier tiles.
    GPU_FN volatile U64* published(U64 tile) { return (U64*)(this + 1) + tile * digits + threadIdx.x; }
    GPU_FN bool is_in_spare_after(unsigned passes) const { return __popc(needed & ((1u << passes) - 1)) % 2; }
};

template <unsigned Passes, class T, class Key, class Check>
GPU_FN void count_digits(Sorted<T> sorted, RadixProgress<Passes>& progress, unsigned* counts, Key bits_of, Check check) {
    for (unsigned k = threadIdx.x; k < Passes * digits; k += threads) counts[k] = 0;
    __syncthreads();
    decltype(bits_of(sorted.array->element)) first = bits_of(sorted.array->element), differing = 0;
    auto count = [&](Cell<T>& cell) GPU_LAMBDA {
        check(cell.element);
        auto bits = bits_of(cell.element);
        differing |= bits ^ first;
#pragma unroll
        for (unsigned pass = 0; pass < Passes; pass++) atomicAdd(&counts[pass * digits + unsigned(bits >> 8 * pass) % digits], 1u);
    };
    constexpr unsigned together = is_held<T> ? 8 : 1;
    U64 k = U64(blockIdx.x) * threads + threadIdx.x, stride = U64(gridDim.x) * threads;
    // Without these braces, NVRTC 13 discards the next loop too.
    if constexpr (is_held<T>) {
        for (; k + (together - 1) * stride < sorted.count; k += together * stride) {
            Cell<T> cells[together];
#pragma unroll
            for (unsigned n = 0; n < together; n++) cells[n] = sorted.array[k + n * stride];
#pragma unroll
            for (unsigned n = 0; n < together; n++) count(cells[n]);
        }
    }
#pragma unroll 1
    for (; k < sorted.count; k += stride) count(sorted.array[k]);
    block_barrier();
    for (unsigned k = threadIdx.x; k < Passes * digits; k += threads)
        if (counts[k]) atomicAdd(&progress.counts[0][0] + k, U64(counts[k]));
    unsigned needed = 0;
    for (unsigned pass = 0; pass < Passes; pass++) needed |= unsigned(__any_sync(~0u, unsigned(differing >> 8 * pass) % digits) != 0) << pass;
    if (threadIdx.x % 32 == 0 && needed & ~*(volatile unsigned*)&progress.needed) atomicOr(&progress.needed, needed);
}

// The lanes that have the same digit. Eight votes are faster than the instruction for this.
GPU_FN unsigned lanes_with(unsigned digit) {
    unsigned lanes = ~0u;
#pragma unroll
    for (unsigned bit = 1; bit < digits; bit *= 2) {
        bool is_set = digit & bit;
        unsigned votes = __ballot_sync(~0u, is_set);
        lanes &= is_set ? votes : ~votes;
    }
    return lanes;
}

// Each of the first `digits` threads gives a number, and gets the sum of those before it. All threads call this.
template <class N> GPU_FN N sum_of_lower_digits(N own, N* of_warps) {
    N sum = own;
    if (threadIdx.x < digits) {
#pragma unroll
        for (unsigned distance = 1; distance < 32; distance *= 2) {
            N below = schedule::shuffled(sum, [=](unsigned word) { return __shfl_up_sync(~0u, word, distance); });
            if (threadIdx.x % 32 >= distance) sum += below;
        }
        if (threadIdx.x % 32 == 31) of_warps[threadIdx.x / 32] = sum;
    }
    __syncthreads();
    if (threadIdx.x < digits)
        for (unsigned warp = 0; warp < threadIdx.x / 32; warp++) sum += of_warps[warp];
    return sum - own;
}

// The elements with this thread's digit that go before those of the tile.
template <unsigned Passes> GPU_FN U64 look_back_for_digit(RadixProgress<Passes>& progress, unsigned tile, U64 own_tag) {
    for (U64 before = 0, *cell = const_cast<U64*>(progress.published(tile));;) {
        cell -= digits;
        U64 word;
        while ((word = *(volatile U64*)cell) >> 57 != own_tag >> 57) back_off(0);
        before += word << 8 >> 8;
        if (word >> 56 & 1) return before;
    }
}

template <unsigned Passes, class T, class Digit>
GPU_FN void scatter_tile(Sorted<T> sorted, RadixProgress<Passes>& progress, unsigned pass, unsigned* room, Digit digit_of) {
    __shared__ unsigned taken, sums_of_warps[digits / 32];
    // By digit: what takes an element's place in the sorted tile to that in the array.
    __shared__ U64 shifts[digits];
    // By warp and digit: a count, and later the first place in the sorted tile. The elements then take its room.
    unsigned *of_warp = room + threadIdx.x / 32 * digits, lane = threadIdx.x % 32;
    for (unsigned k = lane; k < digits; k += 32) of_warp[k] = 0;
    if (threadIdx.x == 0) taken = atomicAdd(&progress.tiles_taken[pass], 1u);
    __syncthreads();

    unsigned tile = taken, count = sorted.count_of_tile(tile), first = (threadIdx.x - lane) * rounds + lane;
    bool is_from_spare = progress.is_in_spare_after(pass);
    Cell<T> *from = sorted.side(is_from_spare) + U64(tile) * tile_size + first, *to = sorted.side(!is_from_spare);
    Cell<T> held[is_held<T> ? rounds : 1];
    // The digit, above the place. What lies past the end of the array has the last digit, and so the last places.
    unsigned places[rounds];
    auto each_element = [&](auto visit) GPU_LAMBDA {
        if (count == tile_size) {
#pragma unroll
            for (unsigned k = 0; k < rounds; k++) visit(k);
        } else {
#pragma unroll
            for (unsigned k = 0; k < rounds; k++)
                if (first + 32 * k < count) visit(k);
        }
    };
    if constexpr (is_held<T>) each_element([&](unsigned k) GPU_LAMBDA { held[k] = from[32 * k]; });
#pragma unroll
    for (unsigned k = 0; k < rounds; k++) {
        unsigned digit = first + 32 * k >= count ? digits - 1 : digit_of(is_held<T> ? held[k % (sizeof held / sizeof *held)] : from[32 * k]);
        unsigned peers = lanes_with(digit), leader = 31 - __clz(peers), rank = __popc(peers << (31 - lane)), earlier = 0;
        if (lane == leader) earlier = atomicAdd(&of_warp[digit], rank);
        places[k] = (digit << 16) + __shfl_sync(~0u, earlier, leader) + rank - 1;
    }
    __syncthreads();

    bool has_digit = threadIdx.x < digits;
    unsigned total = 0;
    U64 tag = U64(pass + 1) << 57, before = 0;
    if (has_digit) {
        for (unsigned warp = 0; warp < threads / 32; warp++) total += room[warp * digits + threadIdx.x];
        if (tile > 0) *progress.published(tile) = tag | total;
    }
    if (tile == 0) before = schedule::sum_of_lower_digits(has_digit ? progress.counts[pass][threadIdx.x] : 0, shifts);
    unsigned start = schedule::sum_of_lower_digits(total, sums_of_warps);
    if (has_digit)
        for (unsigned warp = 0, next = start; warp < threads / 32; warp++) {
            unsigned own = room[warp * digits + threadIdx.x];
            room[warp * digits + threadIdx.x] = next, next += own;
        }
    __syncthreads();
#pragma unroll
    for (unsigned k = 0; k < rounds; k++) places[k] += of_warp[places[k] >> 16];
    if constexpr (is_held<T>) {
        __syncthreads();
        each_element([&](unsigned k) GPU_LAMBDA { ((Cell<T>*)room)[places[k] & 0xffff] = held[k]; });
    }
    if (has_digit) {
        if (tile > 0) before = schedule::look_back_for_digit(progress, tile, tag);
        *progress.published(tile) = tag | U64(1) << 56 | (before + total);
        shifts[threadIdx.x] = before - start;
    }
    __syncthreads();

    // The bits of a computed NaN may differ between two copies of the key's code, and must not lead outside the array.
    auto store = [&](U64 index, const Cell<T>& cell) GPU_LAMBDA {
        if (index < sorted.count) to[index] = cell;
    };
    if constexpr (is_held<T>) {
#pragma unroll
        for (unsigned k = 0, place = threadIdx.x; k < rounds; k++, place += threads) {
            if (place >= count) break;
            Cell<T> cell = ((Cell<T>*)room)[place];
            store(shifts[digit_of(cell)] + place, cell);
        }
    } else {
        each_element([&](unsigned k) GPU_LAMBDA { store(shifts[places[k] >> 16] + (places[k] & 0xffff), from[32 * k]); });
    }
}

// `check` is called on each element of a partial order, and panics for one that has no place in it.
template <bool Descending, bool Partial, class T, class I, class Key, class Check>
GPU_FN void radix_sort(Report* report, void* workspace, unsigned step, T* data, Axis<I> axis, Key key, Check check) {
    auto bits_of = [&](T& element) GPU_LAMBDA { return schedule::radix_bits<Descending, Partial>(key(element)); };
    constexpr unsigned passes = sizeof bits_of(*data), held_words = is_held<T> ? (tile_size * sizeof(T) + 3) / 4 : 0;
    constexpr unsigned counters = (passes > threads / 32 ? passes : threads / 32) * digits;
    __shared__ __align__(16) unsigned room[held_words > counters ? held_words : counters];
    Sorted<T> sorted(data, axis, workspace);
    auto& progress = *(RadixProgress<passes>*)sorted.rest();
    if (step == 0) return schedule::count_digits(sorted, progress, room, bits_of, [&](T& element) GPU_LAMBDA { if constexpr (Partial) check(element); });
    // The first step has met any key that panics.
    if (report && report->failed) return;
    if (step > passes) {
        if (progress.is_in_spare_after(passes)) sorted.copy_back();
    } else if (progress.needed >> (step - 1) & 1) {
        auto digit_of = [&](Cell<T>& cell) GPU_LAMBDA { return unsigned(bits_of(cell.element) >> 8 * (step - 1)) % digits; };
        schedule::scatter_tile(sorted, progress, step - 1, room, digit_of);
    }
}

}  // namespace schedule
