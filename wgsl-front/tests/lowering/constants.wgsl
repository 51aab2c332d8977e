const TABLE = array(1, 2, LAST);
const LAST = 3.5;

override scale: f32;
override count = 4u;
override has_tail = count > 2 && scale != 0;

var<workgroup> tile: array<f32, count * 2>;
var<private> origin = vec2(scale, 0);

fn folded(i: u32) -> vec2f {
    const half = TABLE[1] / 4;
    return vec2(half, TABLE[i]) * sqrt(4);
}

fn deferred(i: u32) -> f32 {
    let divisor = count - 4;
    return tile[i / divisor] * (scale + 1) + f32(has_tail);
}
