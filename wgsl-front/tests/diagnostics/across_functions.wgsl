@group(0) @binding(0) var<uniform> scale: f32;
@group(0) @binding(0) var<uniform> offset: f32;
var<private> total: f32;

fn slope(x: f32) -> f32 {
    return dpdx(x * scale);
}

fn edge(x: f32) -> f32 {
    return abs(slope(x));
}

fn add(sum: ptr<function, f32>, term: ptr<function, f32>) {
    *sum += *term;
}

fn double(value: ptr<private, f32>) {
    *value += total;
}

@vertex
fn place() -> @builtin(position) vec4f {
    var x = offset;
    add(&x, &x);
    double(&total);
    return vec4f(edge(x));
}
