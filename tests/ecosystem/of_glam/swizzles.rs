//! Each swizzle has a twin of its own, and all share one body, which takes its lanes from the name.

use glam::*;

use crate::compare::inputs;

macro_rules! swizzles {
    ($vector:ident, $inputs:expr, $([$($word:ident)*])*) => {
        compare!($inputs, |$vector| [$([$($vector.$word()),*]),*])
    };
}

#[test]
fn every_one_of_two_lanes() {
    let all = inputs(|from| IVec2::new(from.integer(0), from.integer(0)));
    swizzles!(v, all, [xx xy yx yy] [xxx xxy xyx xyy yxx yxy yyx yyy] [
        xxxx xxxy xxyx xxyy xyxx xyxy xyyx xyyy yxxx yxxy yxyx yxyy yyxx yyxy yyyx yyyy
    ]);
}

#[test]
fn every_short_one_of_three_lanes_and_some_long_ones() {
    let all = inputs(|from| Vec3A::from_array([(); 3].map(|()| from.number() as f32)));
    swizzles!(v, all, [xx xy xz yx yy yz zx zy zz] [
        xxx xxy xxz xyx xyy xyz xzx xzy xzz yxx yxy yxz yyx yyy yyz yzx yzy yzz zxx zxy zxz zyx zyy zyz
        zzx zzy zzz
    ] [xyzx zzzz zyxy yxzz xxyz]);
}

#[test]
fn every_lane_of_four_in_every_place() {
    let all = inputs(|from| DVec4::from_array([(); 4].map(|()| from.number())));
    swizzles!(v, all, [
        xx xy xz xw yx yy yz yw zx zy zz zw wx wy wz ww
    ] [xyz yzw zwx wxy www] [xyzw yzwx zwxy wxyz wzyx wwww xxww]);
}
