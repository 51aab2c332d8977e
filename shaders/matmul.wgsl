// product = left * right, all in rows, a tile at a time through workgroup memory.

const TILE = 8u;

struct Sizes {
    rows: u32,
    inner: u32,
    columns: u32,
}

@group(0) @binding(0) var<uniform> sizes: Sizes;
@group(0) @binding(1) var<storage> left: array<f32>;
@group(0) @binding(2) var<storage> right: array<f32>;
@group(0) @binding(3) var<storage, read_write> product: array<f32>;

var<workgroup> left_tile: array<array<f32, TILE>, TILE>;
var<workgroup> right_tile: array<array<f32, TILE>, TILE>;

@compute @workgroup_size(TILE, TILE)
fn main(@builtin(global_invocation_id) cell: vec3u, @builtin(local_invocation_id) local: vec3u) {
    var sum = 0.0;
    for (var start = 0u; start < sizes.inner; start += TILE) {
        var pair = vec2f();
        if cell.y < sizes.rows && start + local.x < sizes.inner {
            pair.x = left[cell.y * sizes.inner + start + local.x];
        }
        if cell.x < sizes.columns && start + local.y < sizes.inner {
            pair.y = right[(start + local.y) * sizes.columns + cell.x];
        }
        left_tile[local.y][local.x] = pair.x;
        right_tile[local.y][local.x] = pair.y;
        workgroupBarrier();
        for (var k = 0u; k < TILE; k++) {
            sum += left_tile[local.y][k] * right_tile[k][local.x];
        }
        workgroupBarrier();
    }
    if cell.y < sizes.rows && cell.x < sizes.columns {
        product[cell.y * sizes.columns + cell.x] = sum;
    }
}
