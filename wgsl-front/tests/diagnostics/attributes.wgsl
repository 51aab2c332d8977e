diagnostic(off, derivative_uniformty);

struct Light {
    @align(4) direction: vec3f,
    @location(0) @interpolate(flat, centroid) kind: u32,
}

struct Flags {
    visible: bool,
}

struct Scene {
    flags: array<Flags, 4>,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage> counter: atomic<u32>;
@binding(2) var image: texture_2d<f32>;

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) material: u32,
}

@vertex
fn place(@builtin(vertex_idex) index: u32) -> Varyings {
    return Varyings();
}

fn shade(@location(0) color: vec4f) {}

@compute
fn run(@builtin(subgroup_size) size: u32) {}
