// The acceleration of each body under the softened gravity of all.

const SOFTENING = 0.25;

struct Body {
    position: vec3f,
    mass: f32,
}

@group(0) @binding(0) var<storage> bodies: array<Body>;
@group(0) @binding(1) var<storage, read_write> accelerations: array<vec4f>;

fn pull(source: Body, position: vec3f) -> vec3f {
    let offset = source.position - position;
    let inverse = inverseSqrt(dot(offset, offset) + SOFTENING);
    return offset * (source.mass * inverse * inverse * inverse);
}

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&bodies) {
        return;
    }
    let position = bodies[id.x].position;
    var sum = vec3f();
    for (var other = 0u; other < arrayLength(&bodies); other++) {
        sum += pull(bodies[other], position);
    }
    accelerations[id.x] = vec4f(sum, 0);
}
