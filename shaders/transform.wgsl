// Moves and tints points. WGSL packs the uniform buffer's `mat3x2f` tighter than std140 allows.

struct Transform {
    gain: f32,
    affine: mat3x2f,
    tint: vec3f,
    alpha: f32,
    shifts: array<vec3f, 2>,
}

struct Point {
    position: vec2f,
    color: vec3f,
}

@group(0) @binding(0) var<uniform> transform: Transform;
@group(0) @binding(1) var<storage, read_write> points: array<Point>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let point = points[id.x];
    let moved = transform.affine * vec3f(point.position, 1) + transform.affine[id.x % 3];
    let tinted = mix(point.color, transform.tint, transform.alpha) * transform.gain;
    points[id.x] = Point(moved, tinted + transform.shifts[id.x % 2]);
}
