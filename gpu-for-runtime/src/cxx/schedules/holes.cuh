// An array of which a batch has only some pieces, with the holes between them closed up.

namespace schedule {

// Its own `data` is null, so that code which took it for a plain slice would fault, and not get another element.
template <class T, Indices How, Sharing Who, unsigned Id, unsigned Holes> struct Holed : View<T, How, Who, Id> {
    View<T, Indices::proven, Who, Id> packed;
    // The start and the end of each hole, in order. Spare ones are empty.
    U64 bounds[2 * Holes];

    GPU_FN T& operator[](At<usize> index) const {
        if constexpr (How == Indices::checked) check_index(index, this->len);
        GPU_AUDIT(audit_piece(index.value.raw, index.value.raw + 1));
        return packed[At<usize>(usize(place_of(index.value.raw)), index.line)];
    }

    // All that is used of a sub-slice lies in one piece.
    GPU_FN Slice<T> operator[](RangeAt range) const {
        if constexpr (How == Indices::checked) range.within(this->len);
        Count start = range.asked.start, end = range.to_the_end ? this->len.raw : range.asked.end + range.asked.inclusive;
        Count place = place_of(start);
        GPU_AUDIT(audit_piece(start, range.to_the_end ? start : end));
        GPU_AUDIT(range.to_the_end ? audit_tail(Id, place, end) : audit_use(Id, place, place + (end - start), this->len.raw));
        return {packed.data + place, usize(end - start)};
    }

    GPU_FN U64 place_of(U64 index) const {
        U64 place = index;
#pragma unroll
        for (unsigned k = 0; k < 2 * Holes; k += 2) place -= index >= bounds[k + 1] ? bounds[k + 1] - bounds[k] : 0;
        return place;
    }

    // The bytes from the start of the whole array to a part of an element, which are the same in every batch.
    GPU_FN U64 offset_of(const void* part) const {
        U64 offset = U64(part) - U64(packed.data);
#pragma unroll
        for (unsigned k = 0; k < 2 * Holes; k += 2) offset += offset >= bounds[k] * sizeof(T) ? (bounds[k + 1] - bounds[k]) * sizeof(T) : 0;
        return offset;
    }

    GPU_FN void audit_piece(U64 start, U64 end) const {
        GPU_AUDIT(audit_that(start <= end && end <= this->len.raw, "an array with holes is used in bounds"));
        GPU_AUDIT(for (unsigned k = 0; k < 2 * Holes; k += 2) audit_that(start == end || end <= bounds[k] || start >= bounds[k + 1], "no element in a hole is used"));
    }
};

}  // namespace schedule
