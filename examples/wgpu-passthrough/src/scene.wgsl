// The bindings have gaps, which wgpu closes.
@group(0) @binding(7) var<uniform> tint: vec4f;
@group(0) @binding(2) var<uniform> corners: array<vec4f, 3>;
@group(1) @binding(4) var picture: texture_2d<f32>;
@group(1) @binding(9) var nearest: sampler;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corner = corners[index];
    return Varyings(corner, corner.xy * vec2(0.5, -0.5) + 0.5);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return textureSample(picture, nearest, in.uv) * tint;
}
