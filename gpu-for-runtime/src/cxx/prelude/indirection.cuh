// The steps of a place in a kernel that has a user's `Deref` or `Index`. `Writes` picks the mutable form, where
// the linker has declared one. A `Slice` is returned by value, and any other place by reference.

template <class P> using Peeled = Plain<decltype(peel(*(Plain<P>*)nullptr))>;

template <class T> concept DereferencesMutably = requires(Ref<T> pointer) { user_deref_mut(Exactly<T>(), pointer); };

template <bool Writes, class T> GPU_FN auto dereferenced(T& pointer) {
    if constexpr (Writes && DereferencesMutably<T>) return user_deref_mut(Exactly<T>(), borrow(pointer));
    else return user_deref(Exactly<T>(), borrow(pointer));
}

// The operand of `*`.
template <bool Writes, class P> GPU_FN auto pointer_of(P&& place) {
    if constexpr (is_ref<Plain<P>>) return place;
    else return dereferenced<Writes>(peel(place));
}

// What has a field, which the types `Passed` lack or keep private.
template <bool Writes, class... Passed, class P> GPU_FN auto owner_of(P&& place) {
    if constexpr ((same_type<Peeled<P>, Passed> || ...)) return owner_of<Writes, Passed...>(dereferenced<Writes>(peel(place)));
    else return Ref<Peeled<P>>(&peel(place));
}

// A receiver, after each `Deref` on the way to an `Owner`.
template <bool Writes, class Owner, class P> GPU_FN decltype(auto) followed(P&& place) {
    if constexpr (Dereferences<Peeled<P>> && !same_type<Peeled<P>, Peeled<Owner>>)
        return followed<Writes, Owner>(*dereferenced<Writes>(peel(place)));
    else if constexpr (is_slice<Plain<P>>) return as_slice(place);
    else return const_cast<Plain<P>&>(static_cast<const Plain<P>&>(place));
}

// Coerces to a `&mut`.
template <class T, class P> GPU_FN auto reborrow(P&& given) {
    if constexpr (is_ref<Plain<P>> && !same_type<Plain<P>, T>) return receive<T>(followed<true, T>(given));
    else {
        T converted = given;
        return converted;
    }
}

template <class T, class I> concept IndexedBy = requires(Ref<T> place, I index) { user_index(Exactly<T>(), place, index); };
template <class T, class I> concept IndexedMutablyBy = requires(Ref<T> place, I index) { user_index_mut(Exactly<T>(), place, index); };
template <class I> concept IsRange = requires(I index) { RangeAt(index); };

template <bool Writes, class P, class I> GPU_FN decltype(auto) indexed(P&& place, I index, int line) {
    using T = Plain<decltype(*borrow(place))>;
    if constexpr (is_ref<T>) return indexed<Writes>(*place, index, line);
    else if constexpr (Writes && IndexedMutablyBy<T, I>) return *user_index_mut(Exactly<T>(), borrow(place), index);
    else if constexpr (IndexedBy<T, I>) return *user_index(Exactly<T>(), borrow(place), index);
    else if constexpr (Dereferences<T>) return indexed<Writes>(*dereferenced<Writes>(peel(place)), index, line);
    else if constexpr (HasAxes<T>) return place[typename T::Index(index, line)];
    else if constexpr (same_type<I, usize>) return place[At<usize>(index, line)];
    else if constexpr (IsRange<I>) return place[RangeAt(index, line)];
    else return indexed<Writes>(as_slice(place), index, line);
}
