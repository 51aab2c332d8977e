// The padding that a host struct gets wrong by hand, and names that Rust does not take as they are.

struct Particle {
    position: vec3f,
    box: u32,
    velocity: vec2f,
    größe: f32,
}

struct Step {
    dt: f32,
    turn: mat3x3f,
    winds: array<vec3f, 2>,
}

@group(0) @binding(0) var<uniform> step: Step;
@group(0) @binding(1) var<storage, read_write> particles: array<Particle>;

@compute @workgroup_size(1)
fn main(@builtin(global_invocation_id) id: vec3u) {
    let p = &particles[id.x];
    p.position = step.turn * p.position + (vec3(p.velocity, 0) + step.winds[p.box]) * step.dt;
    p.größe *= 2;
}
