// The steps that take each number to 1: a loop whose end no compiler can prove.

@group(0) @binding(0) var<storage> starts: array<u32>;
@group(0) @binding(1) var<storage, read_write> steps: array<u32>;

@compute @workgroup_size(64)
fn main(@builtin(global_invocation_id) id: vec3u) {
    if id.x >= arrayLength(&starts) {
        return;
    }
    var number = starts[id.x];
    var count = 0u;
    while number > 1 {
        number = select(number / 2, 3 * number + 1, number % 2 == 1);
        count++;
    }
    steps[id.x] = count;
}
