// Nested reductions that go down columns, or are too few to fill the device. A block takes a tile of `width`
// iterations, which neighbouring threads run side by side, and one of `pieces` of their terms. The block that
// finishes a tile's last piece folds the pieces in order, and carries on with the body.
//
// A reduction may need the result of an earlier one, so each has blocks of its own, which make a stage. They run the
// body from its start, and read the results of the earlier stages.

namespace schedule {

// What a block is to do.
struct Task {
    unsigned width, pieces, piece, stages, stage;
    // The `Exchange` of its tile in the first stage, and the bytes from there to that in the next.
    unsigned char* exchange;
    U64 stage_bytes;
};

GPU_FN Task& own_task() {
    __shared__ Task task;
    return task;
}

// How many shared reductions the thread has passed in its iteration.
GPU_FN unsigned& reductions_passed() {
    __shared__ unsigned cells[threads];
    return cells[threadIdx.x];
}

// Where the pieces of one tile meet in one stage. An item for each piece and iteration follows, and the results then
// take the place of the first piece's.
struct alignas(exchange_bytes) Exchange {
    unsigned finished, is_complete;
};

// The threads of the block that run the same iteration fold its items.
template <class M, class F> GPU_FN auto fold_in_block(const M& monoid, unsigned width, U64 count, F&& item) {
    if constexpr (!side_by_side) {
        return schedule::fold_among_neighbours<rounds>(monoid, threads, count, item);
    } else {
        unsigned depth = threads / width, rank = threadIdx.x / width;
        U64 each = M::commutes ? 1 : count / depth + 1, begin = rank * each;
        U64 end = rank >= depth ? 0 : M::commutes || begin + each > count ? count : begin + each;
        auto sum = schedule::fold_alone<rounds>(monoid, begin, M::commutes ? depth : 1, end, item);
#pragma unroll 1
        for (unsigned distance = 1; distance < depth; distance *= 2) {
            bool joins = (rank & (2 * distance - 1)) == 0 && rank + distance < depth;
            auto right = schedule::from_thread(sum, threadIdx.x + (joins ? distance * width : 0));
            if (joins) sum = monoid.join(sum, right);
        }
        return schedule::from_thread(sum, threadIdx.x % width);
    }
}

// The exchange's blocks started before this one, so they are running or have finished, unless one has panicked.
GPU_FN void wait_for(const Exchange& exchange) {
    if (threadIdx.x == 0) {
        while (!*(volatile unsigned*)&exchange.is_complete) {
            if (own_report() && *(volatile unsigned*)&own_report()->failed) leave();
            back_off(200);
        }
        __threadfence();
    }
    block_barrier();
}

template <class M, class F> GPU_FN typename M::Item fold_in_any_group(const M& monoid, U64 count, F item) {
    using Item = typename M::Item;
    Task task = own_task();
    unsigned stage = reductions_passed()++, width = task.width, column = threadIdx.x % width;
    // The host does not know the type, so a large one makes do with fewer pieces.
    unsigned pieces = alignof(Item) > exchange_bytes ? 0 : sizeof(Item) > item_bytes ? task.pieces * item_bytes / sizeof(Item) : task.pieces;
    bool is_split = pieces > 1, is_own = stage == task.stage, is_final = stage + 1 == task.stages;
    auto* exchange = (Exchange*)(task.exchange + stage * task.stage_bytes);
    Item* items = (Item*)(exchange + 1) + column;
    if (task.pieces > 1 && !is_own) wait_for(*exchange);
    if (is_split && !is_own) return items[0];
    // Even a block with no piece has run the start of the body, whose stores must come before the final ones.
    auto leave_unless_last = [&]() GPU_LAMBDA {
        block_barrier();
        if (!is_last_block(&exchange->finished, task.pieces)) leave();
    };
    auto end_stage = [&]() GPU_LAMBDA {
        if (threadIdx.x == 0) __threadfence(), atomicExch(&exchange->is_complete, 1u);
        leave();
    };
    if (is_own && !is_split) leave_unless_last();
    if (is_own && !is_split && !is_final) end_stage();

    U64 each = is_split ? (count / pieces / 32 + 1) * 32 : count, begin = is_split ? task.piece * each : 0;
    U64 own = begin >= count ? 0 : count - begin < each ? count - begin : each;
    Item sum = schedule::fold_in_block(monoid, width, own, [&](U64 k) GPU_LAMBDA { return item(begin + k); });
    if (!is_split) return sum;

    if (threadIdx.x < width && task.piece < pieces) items[task.piece * width] = sum;
    leave_unless_last();
    sum = schedule::fold_in_block(monoid, width, pieces, [&](U64 piece) GPU_LAMBDA { return items[piece * width]; });
    if (is_final) return sum;

    if (threadIdx.x < width) items[0] = sum;
    block_barrier();
    end_stage();
    return sum;
}

template <unsigned Reductions, class S, class F> GPU_FN void for_split_groups(S space, void* workspace, unsigned width, unsigned pieces, F body) {
    Position tiles = (space.count() - 1) / width + 1;
    __shared__ unsigned first_tile;
    if (threadIdx.x == 0 && pieces == 1) {
        // With no stage of its own, a block folds every reduction by itself.
        own_task() = {width, 1, 0, 0, ~0u}, first_tile = blockIdx.x;
    } else if (threadIdx.x == 0) {
        // Tasks are taken in order, so a block only ever waits for blocks that are already running.
        unsigned task = Reductions > 1 ? atomicAdd((unsigned*)workspace, 1u) : blockIdx.x, turn = task / unsigned(tiles);
        U64 bytes = exchange_bytes + pieces * width * item_bytes;
        first_tile = task % unsigned(tiles);
        own_task() = {width, pieces, turn % pieces, Reductions, turn / pieces, (unsigned char*)workspace + exchange_bytes + first_tile * bytes, tiles * bytes};
    }
    __syncthreads();
    for (Position tile = first_tile; tile < tiles; tile += gridDim.x) {
        // Barriers need the whole block, so threads past the end repeat the last iteration, and have no leader.
        Position position = tile * width + threadIdx.x % width;
        bool exists = position < space.count();
        reductions_passed() = 0;
        schedule::join_group(space, exists ? position : space.count() - 1, exists && threadIdx.x < width, body);
    }
}

}  // namespace schedule
