// Elements that a schedule moves for many iterations at once, and serves to the body from a copy.

namespace schedule {

// An iteration, as the values of its variables after as many zeros as make three.
struct Point {
    unsigned at[3];
    template <int Coordinate> GPU_FN Point moved(unsigned by) const {
        Point point = *this;
        point.at[Coordinate] += by;
        return point;
    }
};

// The iterations of one grid.
struct Box {
    Point first;
    unsigned counts[3];

    // The part that is one block's, if each takes this many values of every coordinate.
    GPU_FN Box of_block(Point block, Point sides) const {
        Box part;
#pragma unroll
        for (int k = 0; k < 3; k++) {
            part.first.at[k] = first.at[k] + block.at[k] * sides.at[k];
            part.counts[k] = ::min(sides.at[k], counts[k] - block.at[k] * sides.at[k]);
        }
        return part;
    }
    GPU_FN Box of_block(Point sides) const { return of_block({blockIdx.z, blockIdx.y, blockIdx.x}, sides); }
};

// Calls `visit(first, lanes)` in each warp, for its runs of up to 32 points along the last coordinate.
template <class F> GPU_FN void for_warps(Box box, F visit) {
    unsigned left = blockIdx.x * blockDim.x + threadIdx.x / 32 * 32;
    schedule::along(box.counts[0], blockIdx.z, gridDim.z, [&](unsigned z) GPU_LAMBDA {
        schedule::along(box.counts[1], blockIdx.y, gridDim.y, [&](unsigned y) GPU_LAMBDA {
            schedule::along(box.counts[2], left, gridDim.x * blockDim.x, [&](unsigned x) GPU_LAMBDA {
                visit(box.first.moved<0>(z).moved<1>(y).moved<2>(x), ::min(32u, box.counts[2] - x));
            });
        });
    });
}

// A barrier for some lanes of a warp, which ends the calling thread if one of the others has panicked.
GPU_FN void meet(unsigned lanes) {
    unsigned mask = ~0u >> (32 - lanes);
    if (__ballot_sync(mask, true) != mask) leave();
    __syncwarp(mask);
}

// The plan's `Operand`. A stride is for a coordinate, or at 3 for a trip. Those of -1, 0 and 1 are known here.
struct Form {
    int loop;
    bool loads, stores;
    int strides[4];
    // Where its copies start, among those of one warp.
    unsigned offset;
};
constexpr int any_stride = 2;

template <class T, Form F, int... Accesses> struct Operand {
    using Item = T;
    static constexpr Form form = F;
    T* origin;
    int strides[4];
    // What the body gets.
    T* served;
    GPU_AUDIT(T* in_memory;)

    static constexpr bool serves(int access) { return ((access == Accesses) || ...); }
    template <int K> GPU_FN int stride() const {
        constexpr int known = F.strides[K];
        return known == any_stride ? strides[K] : known;
    }
    GPU_FN T* at(Point point, unsigned trip = 0) const {
        using Wide = long long;
        return origin + (Wide(int(point.at[0])) * stride<0>() + Wide(int(point.at[1])) * stride<1>() + Wide(int(point.at[2])) * stride<2>() + Wide(int(trip)) * stride<3>());
    }
    // From now on the body gets `place`, which stands for the element of this point and trip.
    GPU_FN void serve(T* place, Point point, unsigned trip = 0) {
        served = place;
        GPU_AUDIT(in_memory = at(point, trip));
    }
};

// Registers for one element of each operand. An operand that pointed into itself would have to stay in memory.
template <class O> struct Copy {
    typename O::Item value;
};
template <class... O> struct Copies : Copy<O>... {
    template <class One> GPU_FN auto& of(const One&) { return Copy<One>::value; }
};

template <class... O> struct Operands : Idle, O... {
    GPU_FN Operands(O... operands) : O(operands)... {}
    static constexpr bool serves(int access) { return (O::serves(access) || ...); }

    // Calls `visit` with each operand.
    template <class F> GPU_FN void each(F visit) { (visit(static_cast<O&>(*this)), ...); }

    template <int Access, class T> GPU_FN T& serve(T& element) {
        T* served;
        each([&]<class One>(One& operand) GPU_LAMBDA {
            if constexpr (One::serves(Access)) {
                GPU_AUDIT(audit_that(&element == operand.in_memory, "an access names the element that its strides say"));
                served = operand.served;
            }
        });
        return *served;
    }

    // Runs a loop with no copies, for a body that may keep a reference to an element past its trip.
    template <int Loop, class F> GPU_FN void run_in_memory(Point point, unsigned trips, F& trip) {
        for (unsigned k = 0; k < trips; k++) {
            each([&]<class One>(One& operand) GPU_LAMBDA {
                if constexpr (One::form.loop == Loop && One::form.strides[3] != 0) operand.serve(operand.at(point, k), point, k);
            });
            trip(k);
        }
    }
};

// Room in shared memory. Each `Owner` gets its own.
template <class Owner, class T, unsigned Bytes> GPU_FN T* shared_room() {
    __shared__ __align__(16) unsigned char room[Bytes];
    return (T*)room;
}

// A row of this many elements is padded so that a warp can go down a column with no conflict between banks.
template <class T> GPU_FN constexpr unsigned padded(unsigned count) { return count + (sizeof(T) < 4 ? 4 / sizeof(T) : 1); }

}  // namespace schedule
