fn sign_of(x: i32) -> i32 {
    if x < 0 {
        return -1;
    } else if x == 0 {
        return 0;
    } else {
        return 1;
    }
}

fn short_circuits(x: i32, values: array<i32, 4>) -> bool {
    let in_range = x >= 0 && x < 4;
    return !in_range || values[x] == sign_of(x);
}

fn loops(limit: i32) -> i32 {
    var total = 0;
    for (var i = 0; i < limit; i++) {
        switch i {
            case 1, 2 { continue; }
            default { total += i; }
        }
    }
    loop {
        total /= 2;
        continuing { break if total < 10; }
    }
    return total;
}

fn dead_code(x: i32) -> i32 {
    return x;
    return sign_of(x);
}
