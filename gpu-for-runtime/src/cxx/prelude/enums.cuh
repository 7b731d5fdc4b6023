// The standard enums, and how patterns and constructors reach the variants of any enum.

// A variant's name, as a template argument.
struct Name {
    unsigned long long hash;
    template <int N> constexpr Name(const char (&text)[N]) : hash(14695981039346656037ull) {
        for (int k = 0; k < N; k++) hash = (hash ^ (unsigned char)text[k]) * 1099511628211ull;
    }
    constexpr bool is(Name other) const { return hash == other.hash; }
};

template <class T> struct Option {
    static constexpr int tag_of(Name name) { return name.is("Some") ? 1 : name.is("None") ? 0 : -1; }
    static constexpr bool IsData = is_data<T>;
    bool tag;
    T _0;
    template <int> GPU_FN Option& fields() { return *this; }
    friend GPU_FN bool equal(const Option& a, const Option& b) { return a.tag == b.tag && (!a.tag || equal(a._0, b._0)); }
    friend GPU_FN Order order(const Option& a, const Option& b) { return a.tag && b.tag ? order(a._0, b._0) : order(a.tag, b.tag); }
};

template <class T> GPU_FN Option<T> some(T value) { return {true, value}; }

template <class T> GPU_FN Option<T> none() { return {}; }

template <class T, class E> struct Result {
    static constexpr int tag_of(Name name) { return name.is("Ok") ? 0 : name.is("Err") ? 1 : -1; }
    bool tag;
    struct { T _0; } ok;
    struct { E _0; } err;
    template <int Tag> GPU_FN auto& fields() {
        if constexpr (Tag == 0) return ok;
        else return err;
    }
    friend GPU_FN bool equal(const Result& a, const Result& b) {
        return a.tag == b.tag && (a.tag ? equal(a.err._0, b.err._0) : equal(a.ok._0, b.ok._0));
    }
    friend GPU_FN Order order(const Result& a, const Result& b) {
        return a.tag != b.tag ? order(a.tag, b.tag) : a.tag ? order(a.err._0, b.err._0) : order(a.ok._0, b.ok._0);
    }
};

struct Ordering {
    static constexpr int tag_of(Name name) { return name.is("Less") ? -1 : name.is("Equal") ? 0 : 1; }
    signed char tag;
    GPU_FN isize discriminant() const { return isize(tag); }
    friend GPU_FN bool equal(Ordering a, Ordering b) { return a.tag == b.tag; }
    friend GPU_FN Order order(Ordering a, Ordering b) { return order(i8(a.tag), i8(b.tag)); }
};

template <class T> concept Enum = requires { T::tag_of("Some"); };

// Whether a pattern with this path matches. The tokens cannot tell a struct from a variant.
template <Name Variant, class P> GPU_FN bool is(P&& place) {
    using T = Plain<decltype(peel(place))>;
    if constexpr (Enum<T>) {
        static_assert(same_type<T, Ordering> || T::tag_of(Variant) >= 0, "gpu-for: write this variant as `Enum::Variant`");
        return peel(place).tag == T::tag_of(Variant);
    } else return true;
}

// The fields that a pattern or constructor with this path names.
template <Name Variant, class P> GPU_FN auto& as(P&& place) {
    using T = Plain<decltype(peel(place))>;
    if constexpr (Enum<T>) return peel(place).template fields<T::tag_of(Variant)>();
    else return peel(place);
}

// A struct or variant whose fields are yet to be assigned.
template <class T, Name Variant> GPU_FN T blank() {
    T value{};
    if constexpr (Enum<T>) value.tag = T::tag_of(Variant);
    return value;
}
