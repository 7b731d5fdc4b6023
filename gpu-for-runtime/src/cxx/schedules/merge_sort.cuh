// A stable merge sort. The first step sorts each tile. Each pass then doubles the sorted runs in two steps: one finds
// where the merge's path crosses the start of each tile, and one merges. The last step copies the elements back if they
// have ended in the spare array. Neighbours share their crossings, so any comparison gives a permutation or a panic.

namespace schedule {

// How many of the first `wanted` elements of the merge of `start..middle` and `middle..end` come from the first run.
template <class N, class Less> GPU_FN N split_of_merge(N start, N middle, N end, N wanted, Less is_less) {
    N low = wanted > end - middle ? wanted - (end - middle) : 0, high = wanted < middle - start ? wanted : middle - start;
    while (low < high) {
        N guess = (low + high) / 2;
        if (is_less(middle + (wanted - guess - 1), start + guess)) high = guess;
        else low = guess + 1;
    }
    return low;
}


template <class N> GPU_FN void check_splits(N first, N next, N between) {
    if (next - first > between) fail(0, "user-provided comparison function does not correctly implement a total order");
}

// The block merges runs of places, and `from` gives the number of the element at each. This thread fills its own places of
// `to`, which lie in `start..end` unless they are past the tile's end.
template <class From, class Less> GPU_FN void merge_in_block(From from, unsigned short* to, unsigned start, unsigned middle, unsigned end, Less is_less) {
    __shared__ unsigned short splits[threads];
    auto is_less_at = [&](unsigned a, unsigned b) GPU_LAMBDA { return is_less(from(a), from(b)); };
    unsigned first = threadIdx.x * rounds, last = first + rounds < end ? first + rounds : end;
    unsigned split = first < end ? schedule::split_of_merge(start, middle, end, first - start, is_less_at) : 0;
    splits[threadIdx.x] = split;
    block_barrier();
    if (first < end) {
        unsigned next = last == end ? middle - start : splits[threadIdx.x + 1];
        schedule::check_splits(split, next, last - first);
        unsigned a = start + split, b = middle + (first - a), a_end = start + next, b_end = middle + (last - a_end);
#pragma unroll 1
        for (unsigned k = first; k < last; k++) {
            bool takes_b = a == a_end || (b < b_end && is_less_at(b, a));
            to[k] = from(takes_b ? b : a);
            a += !takes_b, b += takes_b;
        }
    }
    block_barrier();
}

// Sorts the elements of `left` and then `right` into `to`. Each of the two is in order already if `are_runs`.
template <class T, class Less>
GPU_FN void sort_tile(Cell<T>* left, unsigned middle, Cell<T>* right, unsigned count, bool are_runs, Cell<T>* to, Less is_less) {
    __shared__ unsigned short orders[2][tile_size];
    __shared__ __align__(16) unsigned char room[is_held<T> ? tile_size * sizeof(T) : 1];
    auto given = [&](unsigned k) GPU_LAMBDA -> Cell<T>& { return k < middle ? left[k] : right[k - middle]; };
    auto cell = [&](unsigned k) GPU_LAMBDA -> Cell<T>& { return is_held<T> ? ((Cell<T>*)room)[k] : given(k); };
    auto is_less_at = [&](unsigned a, unsigned b) GPU_LAMBDA { return is_less(cell(a), cell(b)); };
    unsigned short *order = orders[0], *other = orders[1];
#pragma unroll
    for (unsigned round = 0, k = threadIdx.x; round < rounds; round++, k += threads) {
        if (!are_runs) order[k] = k;
        if constexpr (is_held<T>)
            if (k < count) cell(k) = given(k);
    }
    __syncthreads();

    unsigned first = threadIdx.x * rounds;
    if (are_runs) {
        schedule::merge_in_block([](unsigned place) GPU_LAMBDA { return place; }, order, 0, middle, count, is_less_at);
    } else {
#pragma unroll 1
        for (unsigned k = first + 1; k < first + rounds && k < count; k++) {
            unsigned place = k;
            for (; place > first && is_less_at(k, order[place - 1]); place--) order[place] = order[place - 1];
            order[place] = k;
        }
        block_barrier();
        auto within = [&](unsigned k) GPU_LAMBDA { return k < count ? k : count; };
#pragma unroll 1
        for (unsigned group = 2; group <= threads; group *= 2) {
            unsigned start = (threadIdx.x & -group) * rounds, end = start + group * rounds;
            auto from = [order](unsigned place) GPU_LAMBDA -> unsigned { return order[place]; };
            schedule::merge_in_block(from, other, start, within((start + end) / 2), within(end), is_less_at);
            unsigned short* merged = other;
            other = order, order = merged;
        }
    }
#pragma unroll(is_held<T> ? rounds : 1)
    for (unsigned round = 0, k = threadIdx.x; round < rounds; round++, k += threads)
        if (k < count) to[k] = cell(order[k]);
}

// `closure` is a comparison if `Compares`, and else it gives a key.
template <bool Compares, class T, class I, class F>
GPU_FN void merge_sort(Report* report, void* workspace, unsigned step, T* data, Axis<I> axis, F closure) {
    auto is_less = [&](Cell<T>& a, Cell<T>& b) GPU_LAMBDA -> bool {
        if constexpr (Compares) return closure(a.element, b.element).tag < 0;
        else return order(closure(a.element), closure(b.element)) == less;
    };
    Sorted<T> sorted(data, axis, workspace);
    U64 &latest_pass = *sorted.rest(), *splits = sorted.rest() + 1, tiles = (sorted.count + tile_size - 1) / tile_size;
    // Pass 0 sorts the tiles, and each later one merges runs of `half` tiles.
    unsigned pass = (step + 1) / 2;
    U64 half = U64(1) << pass >> 1, tile = step % 2 ? U64(blockIdx.x) * threads + threadIdx.x : blockIdx.x;
    if (half >= tiles) {
        if ((report->failed ? latest_pass : pass) % 2) sorted.copy_back();
        return;
    }
    if (has_failed(report) || tile >= tiles) return;
    if (threadIdx.x == 0) *(volatile U64*)&latest_pass = pass;

    Cell<T>* from = sorted.side(pass % 2);
    auto within = [&](U64 tile) GPU_LAMBDA { return tile < tiles ? tile * tile_size : sorted.count; };
    U64 pair = pass ? tile & -(2 * half) : tile, start = within(pair), middle = within(pair + (pass ? half : 1)), end = pass ? within(pair + 2 * half) : middle;
    U64 first = within(tile), last = within(tile + 1);
    if (step % 2) {
        splits[tile] = schedule::split_of_merge(start, middle, end, first - start, [&](U64 a, U64 b) GPU_LAMBDA { return is_less(from[a], from[b]); });
        return;
    }
    U64 split = pass ? splits[tile] : 0, next = last == end ? middle - start : splits[tile + 1];
    schedule::check_splits(split, next, last - first);
    schedule::sort_tile(from + start + split, next - split, from + middle + (first - start - split), last - first, pass > 0, sorted.side(pass % 2 == 0) + first, is_less);
}

}  // namespace schedule
