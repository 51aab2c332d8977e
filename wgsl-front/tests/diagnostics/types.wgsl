@group(0) @binding(0) var<storage> counts: array<u32>;
@group(0) @binding(1) var image: texture_2d<f32>;

fn bump(p: ptr<function, i32>) {}

fn mistakes(scale: f32, index: i32) -> vec3f {
    let a: f32 = index;
    let b = scale * index;
    let c = vec2f() + vec3f();
    let d = textureLoad(image, vec2f(), 0);
    let e = vec3(scale, index, 0);
    var f = 0;
    bump(f);
    scale = 2;
    counts[0] = 1;
    if vec2(index) == vec2(0) {
        return scale;
    }
}
