//! The checks on SPIR-V modules: the validator's verdict, and the trip through assembly.

use anyhow::{Context, Result, bail, ensure};
use sinopia::val;
use sinopia_spirv_grammar::{
    AssembleOptions, DisassembleOptions, Header, assemble_with, disassemble_with,
};

use super::sets::Remark;
use crate::corpus::SpirvModule;
use crate::khronos::SpirvTools;

pub fn check(case: &SpirvModule) -> Result<Remark> {
    let options = val::Options::from_flags(&case.env, &case.flags)?;
    let errors = match val::validate_bytes(&case.spirv.0, &options) {
        Ok(()) if case.valid => return round_trip(case).map(|()| None),
        Ok(()) => bail!("accepted, though the reference says: {}", reference(case)),
        Err(errors) if case.valid => return Err(errors).context("refused"),
        Err(errors) => errors,
    };
    if let Some(vuid) = &case.vuid {
        let is_named = errors.iter().any(|error| error.vuid.as_deref() == Some(vuid));
        ensure!(is_named, "{vuid} is not named\n{errors}");
    }
    Ok(case.instruction.map(|at| match errors.iter().any(|error| error.instruction == Some(at)) {
        true => "point at the reference's instruction",
        false => "point only at other instructions",
    }))
}

/// Our text gives back the same instructions, and the Khronos assembler takes it too.
fn round_trip(case: &SpirvModule) -> Result<()> {
    let words = sinopia_spirv_grammar::native_order(&case.words()).into_owned();
    let numbered = DisassembleOptions { friendly_names: false, ..Default::default() };
    let text = disassemble_with(&words, numbered).context("dis")?;
    let keep_ids = AssembleOptions { preserve_numeric_ids: true, ..Default::default() };
    let again = assemble_with(&text, keep_ids).context("as")?;
    ensure!(again[Header::WORDS..] == words[Header::WORDS..], "dis then as changes the module");

    let named = sinopia_spirv_grammar::disassemble(&words).context("dis")?;
    let ours = assemble_with(&named, keep_ids).context("as")?;
    let theirs = SpirvTools::get()?.assemble(&named, "spv1.6").context("spirv-as")?;
    ensure!(
        ours[Header::WORDS..] == theirs[Header::WORDS..],
        "spirv-as reads our text differently"
    );
    Ok(())
}

fn reference(case: &SpirvModule) -> String {
    let verdict = || {
        anyhow::Ok(SpirvTools::get()?.validator(&case.env, &case.flags)?.validate(&case.words())?)
    };
    verdict().err().map(|error| error.to_string()).unwrap_or_default()
}

pub fn show(case: &SpirvModule) -> String {
    let text = sinopia_spirv_grammar::disassemble(&case.words()).unwrap_or_default();
    format!("; {} {}\n{text}", case.env, case.flags.join(" "))
}
