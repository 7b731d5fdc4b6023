// The ASCII methods that `char` and `u8` share, and digits.

GPU_FN bool lies_in(auto c, unsigned first, unsigned last) { return c.raw - first <= last - first; }

GPU_FN bool is_ascii(auto c) { return c.raw < 128; }
GPU_FN bool is_ascii_digit(auto c) { return lies_in(c, '0', '9'); }
GPU_FN bool is_ascii_lowercase(auto c) { return lies_in(c, 'a', 'z'); }
GPU_FN bool is_ascii_uppercase(auto c) { return lies_in(c, 'A', 'Z'); }
GPU_FN bool is_ascii_alphabetic(auto c) { return is_ascii_lowercase(c) || is_ascii_uppercase(c); }
GPU_FN bool is_ascii_alphanumeric(auto c) { return is_ascii_alphabetic(c) || is_ascii_digit(c); }
GPU_FN bool is_ascii_hexdigit(auto c) { return is_ascii_digit(c) || lies_in(c, 'a', 'f') || lies_in(c, 'A', 'F'); }
GPU_FN bool is_ascii_graphic(auto c) { return lies_in(c, '!', '~'); }
GPU_FN bool is_ascii_punctuation(auto c) { return is_ascii_graphic(c) && !is_ascii_alphanumeric(c); }
GPU_FN bool is_ascii_control(auto c) { return c.raw < 32 || c.raw == 127; }
GPU_FN bool is_ascii_whitespace(auto c) { return c.raw == ' ' || (lies_in(c, '\t', '\r') && c.raw != '\v'); }

template <class T> GPU_FN T with_case_flipped(T c, bool flip) {
    c.raw ^= flip ? 32 : 0;
    return c;
}
GPU_FN auto to_ascii_lowercase(auto c) { return with_case_flipped(c, is_ascii_uppercase(c)); }
GPU_FN auto to_ascii_uppercase(auto c) { return with_case_flipped(c, is_ascii_lowercase(c)); }
GPU_FN bool eq_ignore_ascii_case(auto a, auto b) { return to_ascii_lowercase(a) == to_ascii_lowercase(peel(b)); }

GPU_FN usize len_utf8(Char c) { return usize(1 + (c.raw >= 0x80) + (c.raw >= 0x800) + (c.raw >= 0x10000)); }

GPU_FN Option<u32> to_digit(Char c, u32 radix, int line) {
    if (!lies_in(radix, 2, 36)) fail(line, "to_digit: invalid radix -- radix must be in the range 2 to 36 inclusive");
    unsigned digit = is_ascii_digit(c) ? c.raw - '0' : is_ascii_alphabetic(c) ? (c.raw | 32) - 'a' + 10 : 36;
    return {digit < radix.raw, u32(digit)};
}
GPU_FN bool is_digit(Char c, u32 radix, int line) { return to_digit(c, radix, line).tag; }

GPU_FN Option<Char> from_digit(u32 digit, u32 radix, int line) {
    if (radix.raw > 36) fail(line, "from_digit: radix is too high (maximum 36)");
    return digit < radix ? some(Char{digit.raw < 10 ? '0' + digit.raw : 'a' + digit.raw - 10}) : none<Char>();
}
