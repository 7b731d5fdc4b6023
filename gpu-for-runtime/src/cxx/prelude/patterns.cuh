// What the macros write for patterns, `?`, blocks and calls.

// A name in a pattern binds by reference if the pattern has looked through one on its way there.
template <class P, class... Through> GPU_FN auto bind_part(P&& place, Through&&...) {
    if constexpr ((is_ref<Plain<Through>> || ...)) return borrow(place);
    else return Plain<P>(place);
}

// A literal in a pattern has the type of the subject.
template <class P, class... N> GPU_FN auto literal_like(P&& subject, N... number) {
    return Plain<decltype(peel(subject))>(number...);
}

// A path in a pattern is a constant, or a variant without fields.
template <Name> struct UnitVariant {};
template <class P, class C> GPU_FN bool matches_constant(P&& subject, C constant) { return peel(subject) == peel(constant); }
template <class P, Name Variant> GPU_FN bool matches_constant(P&& subject, UnitVariant<Variant>) { return is<Variant>(subject); }

template <class T> GPU_FN bool is_residual(const Option<T>& tried) { return !tried.tag; }
template <class T, class E> GPU_FN bool is_residual(const Result<T, E>& tried) { return tried.tag; }

template <class T> GPU_FN T try_output(const Option<T>& tried) { return tried._0; }
template <class T, class E> GPU_FN T try_output(const Result<T, E>& tried) { return tried.ok._0; }

template <class R, class T> GPU_FN R propagate(const Option<T>&) { return {}; }
template <class R, class T, class E> GPU_FN R propagate(const Result<T, E>& tried) {
    using Error = decltype(R().err._0);
    if constexpr (same_type<Error, E>) return {true, {}, {tried.err._0}};
    else return {true, {}, {converted_error(Exactly<Error>(), tried.err._0)}};
}

// The place of a compound assignment. Where iterations may share it, the kernel has an overload that is atomic.
template <class P> GPU_FN P&& shareable(P&& place) { return static_cast<P&&>(place); }

// An operator, as a type.
template <char> struct Symbol {};

template <class T> GPU_FN T copy_of(T value) { return value; }

// Follows or takes references, as Rust does to reach a method whose `self` is a `T`. A view stays one, by reference.
template <class T, class P> GPU_FN auto receive(P&& place) {
    using Given = Plain<P>;
    if constexpr (same_type<T, Given>) return place;
    else if constexpr (same_type<Given, Never>) return place.operator T();
    else if constexpr (is_apart<Given> && !is_ref<T>) return place;
    else if constexpr (same_type<T, Ref<Given>> || is_view<Given> || is_apart<Given>) return borrow(place);
    else if constexpr (is_ref<Given>) return receive<T>(*place);
    else return T(borrow(place));
}

template <class F, class... A> GPU_FN auto call_value(F&& function, A... arguments) { return function(arguments...); }

// `swap` on a captured array, through whatever view the kernel has given it.
template <class V> GPU_FN void swap_elements(V& array, At<usize> a, At<usize> b) {
    auto& first = array[a];
    auto& second = array[b];
    auto held = first;
    first = second;
    second = held;
}
