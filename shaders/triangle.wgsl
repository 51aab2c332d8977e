// A triangle with a red, a green and a blue corner.

struct Varyings {
    @builtin(position) position: vec4f,
    @location(0) color: vec3f,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Varyings {
    let corners = array(vec2f(0, -0.5), vec2f(-0.5, 0.5), vec2f(0.5, 0.5));
    var color = vec3f();
    color[index] = 1;
    return Varyings(vec4f(corners[index], 0, 1), color);
}

@fragment
fn fragment(in: Varyings) -> @location(0) vec4f {
    return vec4f(in.color, 1);
}
