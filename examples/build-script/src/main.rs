//! Runs a shader that `build.rs` compiled, on structs that it generated.

use anyhow::Result;
use sinopia_harness::vulkan::{Device, Shader};

mod particles {
    include!(concat!(env!("OUT_DIR"), "/particles.rs"));
}

use particles::{Particle, SPIRV, Step};

fn advance(device: &'static Device) -> Result<Vec<Particle>> {
    let step = Step {
        dt: 0.5,
        // A quarter turn. Each column, like each wind, has a fourth number for padding.
        turn: [[0.0, 1.0, 0.0, 0.0], [-1.0, 0.0, 0.0, 0.0], [0.0, 0.0, 1.0, 0.0]],
        winds: [[0.0; 4], [0.0, 0.0, 8.0, 0.0]],
        ..Default::default()
    };
    let first = Particle { position: [1.0, 2.0, 3.0], größe: 1.5, ..Default::default() };
    let second = Particle { r#box: 1, velocity: [2.0, 4.0], ..first };

    let (step, particles) = (device.buffer(&[step]), device.buffer(&[first, second]));
    let dispatch = device.dispatch(Shader::new(SPIRV, "main"), [2, 1, 1]);
    dispatch.bind(0, 0, step.uniform()).bind(0, 1, particles.storage()).run()?;
    Ok(particles.read())
}

fn main() -> Result<()> {
    for Particle { position, größe, .. } in advance(Device::get()?)? {
        println!("at {position:?}, of size {größe}");
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::process::Command;

    use super::*;

    #[test]
    fn the_structs_make_the_round_trip() {
        let particles = advance(sinopia_harness::or_skip!(Device::get())).unwrap();
        let first = Particle { position: [-2.0, 1.0, 3.0], größe: 3.0, ..Default::default() };
        let second =
            Particle { position: [-1.0, 3.0, 7.0], r#box: 1, velocity: [2.0, 4.0], ..first };
        assert_eq!(particles, [first, second]);
    }

    #[test]
    fn a_bad_shader_is_an_error_in_cargo() {
        let package = tempfile::tempdir().unwrap();
        fs::create_dir(package.path().join("shaders")).unwrap();
        fs::write(package.path().join("shaders/bad.wgsl"), "const a = 1;\nconst b = c;").unwrap();
        let mut script = Command::new(env!("BUILD_SCRIPT"));
        let output = script.current_dir(&package).env("OUT_DIR", package.path()).output().unwrap();

        let said = String::from_utf8(output.stdout).unwrap();
        let errors: Vec<_> =
            said.lines().filter_map(|line| line.strip_prefix("cargo::error=")).collect();
        assert!(errors[0].contains("`c`") && errors[1].ends_with("bad.wgsl:2:11"), "{said}");
        assert!(!package.path().join("bad.rs").exists());
    }
}
