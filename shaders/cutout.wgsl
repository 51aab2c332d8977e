// Draws a textured sprite, leaving out its transparent texels.

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
}

@group(0) @binding(0) var sprite: texture_2d<f32>;
@group(0) @binding(1) var filtering: sampler;

@vertex
fn vertex(@location(0) position: vec3f, @location(1) uv: vec2f) -> Varyings {
    return Varyings(vec4f(position, 1), uv);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    let color = textureSample(sprite, filtering, in.uv);
    if color.a < 0.5 {
        discard;
    }
    return color;
}
