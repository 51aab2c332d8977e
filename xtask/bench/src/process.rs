//! The command line as a whole process, beside naga's and spirv-val, on one tiny file and on many.

use std::ffi::OsStr;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use sinopia_harness::{kernels, tools};

use crate::timing::{best_of, millis, wall_time};
use crate::{Args, ours};

const MANY: usize = 1000;

/// Processes that run one after another.
type Job = Vec<Command>;

pub fn run(args: &Args) -> Result<()> {
    let sinopia = args.binary.as_deref().context("give the path of the binary with --binary")?;
    let folder = tempfile::tempdir()?;
    let (sources, modules) = write_inputs(args, folder.path())?;
    let (output, module_folder) = (folder.path().join("out"), folder.path().join("modules"));
    let ours = |verb: &str, files: &[PathBuf]| {
        let mut command = command(sinopia, [verb]);
        command.args(files);
        if verb == "compile" {
            command.arg("--out-dir").arg(&output);
        }
        vec![command]
    };

    fs::create_dir(&output)?;
    let race = |name, ours, peer| race(name, ours, peer, &output);

    println!("{:<32} {:>9} {:>9} {:>7}", "whole processes, in ms", "ours", "peer", "ratio");
    let spirv_val = tools::find("spirv-val")?;
    race("val, 1 tiny file", ours("val", &modules[..1]), vec![command(&spirv_val, &modules[..1])])?;
    race("val, 1,000 files", ours("val", &modules), vec![command(&spirv_val, [&module_folder])])?;

    let naga = tools::find("naga").context("to compare with it: cargo install naga-cli")?;
    let naga_output = output.join("naga.spv");
    // naga compiles one file a process, and only checks them in bulk.
    let each =
        |files: &[PathBuf]| files.iter().map(|file| command(&naga, [file, &naga_output])).collect();
    race("compile, 1 tiny file", ours("compile", &sources[..1]), each(&sources[..1]))?;
    race("compile, 1,000 files", ours("compile", &sources), each(&sources))?;
    let mut bulk = command(&naga, ["--bulk-validate"]);
    bulk.args(&sources);
    race("check, 1,000 files", ours("check", &sources), vec![bulk])
}

/// Writes a tiny shader and then the applications, over and over, as WGSL and as SPIR-V.
fn write_inputs(args: &Args, folder: &Path) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let mut shaders = vec![ours::shader(kernels::source("triangle"))];
    shaders.extend(args.corpus().applications()?.into_iter().map(|case| case.data));
    fs::create_dir(folder.join("modules"))?;
    let write = |(number, shader): (usize, &sinopia_harness::corpus::Shader)| {
        let paths =
            (folder.join(format!("{number}.wgsl")), folder.join(format!("modules/{number}.spv")));
        fs::write(&paths.0, &shader.wgsl)?;
        fs::write(
            &paths.1,
            ours::compile(shader)?.iter().flat_map(|word| word.to_le_bytes()).collect::<Vec<_>>(),
        )?;
        Ok(paths)
    };
    shaders.iter().cycle().take(MANY).enumerate().map(write).collect()
}

fn command(program: &Path, args: impl IntoIterator<Item = impl AsRef<OsStr>>) -> Command {
    let mut command = Command::new(program);
    command.args(args).stdout(Stdio::null()).stderr(Stdio::null());
    command
}

/// Times both jobs, each with the folder `output` empty, since an output that is already right is
/// not written again.
fn race(name: &str, mut ours: Job, mut peer: Job, output: &Path) -> Result<()> {
    let run =
        |job: &mut Job| job.iter_mut().all(|it| it.status().is_ok_and(|status| status.success()));
    ensure!(run(&mut ours), "{name}: we failed");
    ensure!(run(&mut peer), "{name}: the peer failed");
    let [ours, peer] = best_of(Duration::from_secs(1), || {
        [&mut ours, &mut peer].map(|job| {
            fs::remove_dir_all(output).and_then(|()| fs::create_dir(output)).expect("it is ours");
            wall_time(|| run(job))
        })
    });
    println!("{name:<32} {:>9.2} {:>9.2} {:>6.1}x", millis(ours), millis(peer), peer / ours);
    Ok(())
}
