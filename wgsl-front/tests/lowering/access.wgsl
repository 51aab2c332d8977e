struct Particle {
    position: vec3f,
    weights: array<f32, 4>,
}

@group(0) @binding(0) var<storage, read_write> particles: array<Particle>;
@group(0) @binding(1) var image: texture_2d<f32>;

fn chain(i: u32) -> f32 {
    return particles[i].weights[2];
}

fn through_pointer(i: u32) {
    let particle = &particles[i];
    particle.position.y += 1;
    (*particle).position.zx = particle.position.xy;
}

fn of_values(particle: Particle, i: i32) -> f32 {
    return particle.weights[i] + particle.position.zy.x;
}

fn only_mentioned() {
    _ = &particles;
    _ = image;
}
