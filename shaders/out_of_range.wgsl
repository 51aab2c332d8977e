// Indexes every kind of thing with a number from outside, which may be anything.

struct Found {
    in_buffer: i32,
    in_uniform: i32,
    in_constant: i32,
    in_local: i32,
    in_workgroup: i32,
    in_vector: i32,
    in_matrix: i32,
}

@group(0) @binding(0) var<uniform> index: i32;
@group(0) @binding(1) var<uniform> rows: array<vec4i, 2>;
@group(0) @binding(2) var<storage, read_write> numbers: array<i32>;
@group(0) @binding(3) var<storage, read_write> found: Found;

const PRIMES = array(2, 3, 5, 7);

var<workgroup> scratch: array<i32, 2>;

@compute @workgroup_size(1)
fn main() {
    var local = array(10, 20, 30);
    local[index] += 1;
    scratch = array(40, 50);
    found = Found(
        numbers[index],
        rows[index].x,
        PRIMES[index],
        local[index],
        scratch[index],
        rows[0][index],
        i32(mat2x2f(1, 2, 3, 4)[index][index]),
    );
    numbers[index] = -1;
}
