const WIDTH = 12;
override height = 4;

const_assert WIDTH % 8 == 0;
const area = WIDTH * height;
const negative: u32 = 4 - WIDTH;
const huge = 1e38f * 100;
const octal = 0755;

fn at_run_time(x: i32) {
    var values: array<i32, WIDTH>;
    values[WIDTH] = x / (WIDTH - 12);
}
