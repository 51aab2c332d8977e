fn jumps(x: i32) {
    switch x {
        case 1, 2 {}
        case 1 + 1, default {}
    }
    loop {
        if x > 0 { continue; }
        let done = x == 0;
        continuing { break if done; }
    }
    break;
}

fn forever() {
    for (var i = 0; ; i++) {}
}
