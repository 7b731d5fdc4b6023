// A `str` is a slice of bytes of UTF-8.

struct Utf8 {
    unsigned char byte;
    friend GPU_FN bool equal(Utf8 a, Utf8 b) { return a.byte == b.byte; }
    friend GPU_FN Order order(Utf8 a, Utf8 b) { return order(u8(a.byte), u8(b.byte)); }
    static GPU_FN void check_cut(const Utf8* text, Count len, Count at, int line) {
        if (at < len && text[at].byte >> 6 == 2) fail(line, "byte index {} is not a char boundary", at);
    }
};

using Str = Slice<Utf8>;

template <int N> GPU_FN Ref<Str> str_literal(const char (&text)[N]) { return Ref<Str>(Str{(Utf8*)text, usize(N - 1)}); }

// For a `{s}` of `fail`.
GPU_FN schedule::Text failure_text(Str text) { return {text.data, text.len.raw}; }
