//! Numbers, `bool` and `char`.

macro_rules! primitives {
    ($($variant:ident: $host:ty => $cuda:literal,)*) => {
        /// A type that the language provides.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Primitive {
            $($variant,)*
        }

        impl Primitive {
            /// The size in bytes, on the host and on the device.
            pub const fn size(self) -> usize {
                match self {
                    $(Self::$variant => size_of::<$host>(),)*
                }
            }

            /// Its name in the prelude.
            pub const fn cuda_name(self) -> &'static str {
                match self {
                    $(Self::$variant => $cuda,)*
                }
            }
        }
    };
}

primitives! {
    I8: i8 => "i8",
    I16: i16 => "i16",
    I32: i32 => "i32",
    I64: i64 => "i64",
    I128: i128 => "i128",
    Isize: isize => "isize",
    U8: u8 => "u8",
    U16: u16 => "u16",
    U32: u32 => "u32",
    U64: u64 => "u64",
    U128: u128 => "u128",
    Usize: usize => "usize",
    F32: f32 => "f32",
    F64: f64 => "f64",
    Bool: bool => "bool",
    Char: char => "Char",
}

impl Primitive {
    /// Whether it is one of the twelve integer types.
    pub const fn is_integer(self) -> bool {
        !matches!(self, Self::F32 | Self::F64 | Self::Bool | Self::Char)
    }

    /// Whether it is a signed integer.
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64 | Self::I128 | Self::Isize)
    }

    /// The integer in these bytes, unless it is no integer or is a `u128` past `i128::MAX`.
    #[inline]
    pub fn integer_value(self, bytes: &[u8]) -> Option<i128> {
        let unused = 128 - 8 * self.size();
        let top = bytes[..self.size()].iter().rev().fold(0u128, |bits, &byte| bits << 8 | u128::from(byte))
            << unused;
        match (self.is_integer(), self.is_signed()) {
            (false, _) => None,
            (true, true) => Some(top as i128 >> unused),
            (true, false) => i128::try_from(top >> unused).ok(),
        }
    }
}
