//! A scatter chart of our speed over naga's against the size of the shader, as SVG.

use std::fmt::Write;

const LEFT: f64 = 50.0;
const RIGHT: f64 = 700.0;
const TOP: f64 = 40.0;
const BOTTOM: f64 = 300.0;
const SIZES: [(f64, &str); 4] = [(1e2, "100 B"), (1e3, "1 kB"), (1e4, "10 kB"), (1e5, "100 kB")];
/// The ends of the size axis, as powers of ten.
const DECADES: (f64, f64) = (1.7, 5.5);

/// Each point is a file's name, its bytes and its ratio.
pub fn speed_by_size(points: &[(&str, usize, f64)]) -> String {
    let highest = points.iter().map(|point| point.2).fold(1.0, f64::max).ceil();
    let x =
        |bytes: f64| LEFT + (RIGHT - LEFT) * (bytes.log10() - DECADES.0) / (DECADES.1 - DECADES.0);
    let y = |ratio: f64| BOTTOM - (BOTTOM - TOP) * ratio / highest;
    let mut svg = String::new();
    let mut put = |element: String| writeln!(svg, "{element}").expect("a string takes any text");
    let text = |x: f64, y: f64, anchor: &str, words: &str| {
        format!(r#"<text x="{x:.0}" y="{y:.0}" text-anchor="{anchor}">{words}</text>"#)
    };
    put(r#"<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 720 335" font-family="sans-serif" font-size="12">"#.into());
    put(r#"<rect width="720" height="335" fill="white"/>"#.into());
    put(text(LEFT, 22.0, "start", "WGSL to SPIR-V: times naga's speed, by the size of the shader"));
    for ratio in (0..=highest as u32).step_by((highest as usize).div_ceil(10)) {
        let level = y(ratio.into());
        put(format!(r#"<path d="M{LEFT} {level:.0}H{RIGHT}" stroke="gainsboro"/>"#));
        put(text(LEFT - 8.0, level + 4.0, "end", &format!("{ratio}x")));
    }
    put(format!(r#"<path d="M{LEFT} {:.0}H{RIGHT}" stroke="black"/>"#, y(1.0)));
    put(text(RIGHT, y(1.0) - 5.0, "end", "naga"));
    for (bytes, label) in SIZES {
        put(text(x(bytes), BOTTOM + 20.0, "middle", label));
    }
    for &(name, bytes, ratio) in points {
        let (x, y, name) =
            (x(bytes as f64), y(ratio), name.replace('&', "&amp;").replace('<', "&lt;"));
        put(format!(
            r#"<circle cx="{x:.0}" cy="{y:.0}" r="4" fill="sienna" fill-opacity="0.7"><title>{name}: {ratio:.1}x</title></circle>"#
        ));
    }
    put("</svg>".into());
    svg
}
