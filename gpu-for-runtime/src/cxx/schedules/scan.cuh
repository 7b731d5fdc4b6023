// `gpu_scan!` in one pass, by decoupled look-back (Merrill and Garland). A block folds its tile's values
// and publishes their sum, looks back over earlier tiles for all that comes before it, publishes the
// total so far, and then runs the bodies.

namespace schedule {

constexpr unsigned tile_size = threads * rounds * vector_width;

enum TileState : unsigned { empty, own_sum, total_so_far };

// What the tiles have published. Each 32 bits of a value share an atomic word with the tile's
// state, so a reader that finds the same state in every word has one whole value, with no fence.
template <class M, class V> struct Tiles {
    static constexpr unsigned words = Words<V>::count;
    // A fold from left to right falls further behind, and so looks further back at once.
    static constexpr int rows = !M::exact && words <= 2 ? 2 : 1;
    Report* report;
    volatile U64* cells;

    GPU_FN void publish(unsigned tile, TileState state, const V& value) const {
        Words<V> parts(value);
#pragma unroll(words <= 16 ? words : 1)
        for (unsigned k = 0; k < words; k++) cells[U64(tile) * words + k] = U64(state) << 32 | parts.at[k];
    }

    GPU_FN TileState read(unsigned tile, V& value) const {
        Words<V> parts;
        unsigned states = 3;
#pragma unroll(words <= 16 ? words : 1)
        for (unsigned k = 0; k < words; k++) {
            U64 word = cells[U64(tile) * words + k];
            parts.at[k] = unsigned(word), states &= word >> 32;
        }
        if (states) parts.copy_to(value);
        return TileState(states);
    }

    // `rows` of 32 tiles, of which each lane has one.
    struct Window {
        V values[rows];
        // The lanes whose value is a total.
        unsigned totals[rows];
    };

    // The tiles before `end`, once all have published. The seed is the total of those before the first.
    GPU_FN Window read_window(int end, const V& seed) const {
        Window window;
        TileState states[rows];
        for (unsigned turn = 1;; turn++) {
            bool waiting = false;
#pragma unroll
            for (int row = 0; row < rows; row++) {
                int tile = end - 32 * (rows - row) + int(threadIdx.x);
                states[row] = read(tile < 0 ? 0 : tile, window.values[row]);
                if (tile < 0) states[row] = total_so_far, window.values[row] = seed;
                waiting |= states[row] == empty;
            }
            if (!__any_sync(~0u, waiting)) break;
            // A tile that has panicked never publishes.
            if (turn % 64 == 0 && *(volatile unsigned*)&report->failed) leave();
            back_off();
        }
        warp_barrier();
#pragma unroll
        for (int row = 0; row < rows; row++) window.totals[row] = __ballot_sync(~0u, states[row] == total_so_far);
        return window;
    }
};

// The fold of the seed and every earlier tile. The block's first warp runs this.
template <class M, class V> GPU_FN auto look_back(const M& monoid, Tiles<M, V> tiles, int tile, const V& seed) {
    constexpr int rows = Tiles<M, V>::rows;
    auto sum = monoid.none();
    int end = tile;
    typename Tiles<M, V>::Window window;
    for (bool found = false;; end -= 32 * rows) {
        window = tiles.read_window(end, seed);
#pragma unroll
        for (int row = rows - 1; row >= 0; row--) {
            if constexpr (M::exact)
                if (!found && window.totals[row] >> threadIdx.x <= 1) sum = monoid.join(sum, window.values[row]);
            found |= window.totals[row] != 0;
        }
        if (found) break;
    }
    if constexpr (M::exact) return schedule::fold_warp(monoid, sum);

    // Every total is the fold of the tiles' sums from left to right, so its bits do not depend on
    // which total it was continued from.
    for (;; window = tiles.read_window(end += 32 * rows, seed)) {
        int from = -1;
#pragma unroll
        for (int row = 0; row < rows; row++)
            if (window.totals[row]) from = 32 * row + 31 - __clz(window.totals[row]);
        if (from >= 0) sum = monoid.none();
#pragma unroll
        for (int row = 0; row < rows; row++) {
            if (from >= 32 * row + 32) continue;
#pragma unroll(M::commutes ? 32 : rows > 1 ? 4 : 1)
            for (int lane = 0; lane < 32; lane++) {
                V value = schedule::from_lane(window.values[row], lane);
                if (32 * row + lane >= from) sum = monoid.join(sum, monoid.of(value));
            }
        }
        if (end == tile) return sum;
    }
}

// Turns each lane's item into the fold of the earlier lanes', and returns the fold of them all.
template <class M> GPU_FN auto scan_warp(const M& monoid, typename M::Item& item) {
    auto from_below = [&](unsigned distance) GPU_LAMBDA {
        if constexpr (!M::commutes) warp_barrier();
        return schedule::shuffled(item, [=](unsigned word) { return __shfl_up_sync(~0u, word, distance); });
    };
#pragma unroll(M::commutes ? 5 : 1)
    for (unsigned distance = 1; distance < 32; distance *= 2) {
        auto below = from_below(distance);
        if (threadIdx.x % 32 >= distance) item = monoid.join(below, item);
    }
    auto before = from_below(1), all = schedule::from_lane(item, 31);
    item = threadIdx.x % 32 ? before : monoid.none();
    return all;
}

// Publishes the tile, and returns the fold of everything before the calling warp.
template <class M, class V> GPU_FN auto before_warp(const M& monoid, Tiles<M, V> tiles, unsigned tile, const V& seed, typename M::Item sum) {
    using Item = typename M::Item;
    auto before_tile = [&](const Item& own) GPU_LAMBDA {
        if (threadIdx.x == 0) tiles.publish(tile, own_sum, monoid.value(own));
        Item before = schedule::look_back(monoid, tiles, tile, seed), through = monoid.join(before, own);
        if (threadIdx.x == 0) tiles.publish(tile, total_so_far, monoid.value(through));
        return before;
    };
    if constexpr (threads == 32) {
        return before_tile(sum);
    } else {
        Item* cells = warp_cells<Item>();
        if (threadIdx.x % 32 == 0) cells[threadIdx.x / 32] = sum;
        block_barrier();
        if (threadIdx.x < 32) {
            Item within = threadIdx.x < threads / 32 ? cells[threadIdx.x] : monoid.none();
            Item before = before_tile(schedule::scan_warp(monoid, within));
            if (threadIdx.x < threads / 32) cells[threadIdx.x] = monoid.join(before, within);
        }
        block_barrier();
        Item before = cells[threadIdx.x / 32];
        // A tally may use the cells next.
        if constexpr (has_tallies) __syncthreads();
        return before;
    }
}

// Tiles are taken in order, so a block only ever waits for blocks that are already running.
GPU_FN unsigned take_tile(Report* report) {
    __shared__ unsigned tile;
    if (threadIdx.x == 0) tile = atomicAdd(&report->next_tile, 1u);
    __syncthreads();
    return tile;
}

template <class M, class V, class I, class Value, class Combine, class Body, class... L>
GPU_FN void scan(M monoid, Report* report, void* cells, const V& seed, V* total, Axis<I> axis, Value value, Combine combine, Body body, L... arrays) {
    struct Share {
        V values[rounds][vector_width];
        typename M::Item sums[rounds];
        V last;
    } share{};
    // A block's loads stop while it waits for others, so it first sets a later tile on its way to the cache.
    (arrays.prefetch((Position(blockIdx.x) + prefetch_distance) * tile_size, tile_size, axis.count), ...);
    unsigned tile = take_tile(report);
    Position first = first_position(tile);
    auto each_iteration = [&](auto step) GPU_LAMBDA {
        auto on = [&](Share& kept) { return [&](unsigned round, unsigned k, auto... rest) GPU_LAMBDA { step(kept, round, k, rest...); }; };
        if (rounds * vector_width == 1 || is_whole(first, axis.count)) return schedule::visit_share(axis, first, on(share), arrays...);
        // The edge indexes at run time, which would move the share itself out of registers.
        Share copy = share;
        schedule::visit_edge(axis, first, on(copy), arrays...);
        share = copy;
    };

#pragma unroll
    for (unsigned round = 0; round < rounds; round++) share.sums[round] = monoid.none();
    each_iteration([&](Share& kept, unsigned round, unsigned k, I index, auto... partition) GPU_LAMBDA {
        kept.values[round][k] = value(index, partition...);
        kept.sums[round] = monoid.join(kept.sums[round], monoid.of(kept.values[round][k]));
    });

    warp_barrier();
    auto sum = monoid.none();
#pragma unroll
    for (unsigned round = 0; round < rounds; round++) {
        auto all = schedule::scan_warp(monoid, share.sums[round]);
        share.sums[round] = monoid.join(sum, share.sums[round]);
        sum = monoid.join(sum, all);
    }
    if constexpr (!M::commutes) warp_barrier();
    auto start = schedule::before_warp(monoid, Tiles<M, V>{report, (U64*)cells}, tile, seed, sum);

    // The trees wrap, and this step is the user's own combine, so a sum panics just where a serial one would.
    each_iteration([&](Share& kept, unsigned round, unsigned k, I index, auto... partition) GPU_LAMBDA {
        V before = k == 0 ? monoid.value(monoid.join(start, kept.sums[round])) : kept.last;
        kept.last = combine(before, kept.values[round][k]);
        body(index, before, kept.last, partition...);
    });
    Position to_end = axis.count - 1 - first;
    if (to_end < warp_share && to_end % stretch < vector_width) *total = share.last;
}

}  // namespace schedule
