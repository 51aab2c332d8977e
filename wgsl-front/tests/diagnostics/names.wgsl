struct Light { color: vec3f, intensity: f32 }

fn shade(light: Light, normal: vec3f) {
    let a = normalise(normal);
    let b = light.intensty;
    let c = light.power;
    let d = normal.w;
    let e: float = later;
    let later = 1h;
    let min = 1;
    let f = min(1, 2);
    let g = vec3f;
}
