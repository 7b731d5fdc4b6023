//! One small loop for each way in which a translation to C++ is known to go wrong.

mod cpp_names;
mod enums;
mod evaluation_order;
mod float_to_int;
mod int_literals;
mod jumps_through_match;
mod nan_ordering;
mod narrow_widening;
mod no_contraction;
mod padded_struct;
mod same_text_other_kernel;
mod shadowing;
mod shifts;
mod short_circuit;
mod signed_div_rem;
mod wide_integers;
