// A 5x5 binomial blur of a square image, which repeats its edge.

const SIDE = 512;
const WEIGHTS = array(1.0, 4.0, 6.0, 4.0, 1.0);

@group(0) @binding(0) var<storage> sharp: array<array<f32, SIDE>, SIDE>;
@group(0) @binding(1) var<storage, read_write> blurred: array<array<f32, SIDE>, SIDE>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= SIDE || id.y >= SIDE {
        return;
    }
    var sum = 0.0;
    for (var row = 0; row < 5; row++) {
        let y = clamp(i32(id.y) + row - 2, 0, SIDE - 1);
        for (var column = 0; column < 5; column++) {
            let x = clamp(i32(id.x) + column - 2, 0, SIDE - 1);
            sum += WEIGHTS[row] * WEIGHTS[column] * sharp[y][x];
        }
    }
    blurred[id.y][id.x] = sum / 256;
}
