#include "common.wgsl"

struct Light { color: vec3f; power: f32; }

let gravity = 9.8;

@locaton(0) var<private> tint: f32;

fn statements(a: i32) {
    let b = 1
    let c = a +;
    float d = 2;
    if a > 1 return;
    let e = a > 0 ? 1 : 2;
    for (var i = 0 i < 3; i++) { statements(i); }
    let f = a & 1 == 0;
    let filter = max(a, 1;
}

fn unclosed() {
    if true {

fn last() { _ = 1 $ 2; }
