//! Makes every buffer a struct, as SPIR-V's `Block` decoration requires.

use sinopia_ir_core::{Body, Member, Module, Name, Op, OpSet, Pointer};

use crate::{Options, Pass, RaiseError};

/// Wraps the type of each uniform, storage and push-constant variable in a struct, unless it is
/// one.
pub const PASS: Pass = Pass::new("wrap_buffers", run);

fn run(module: &mut Module, _: &Options) -> Result<(), RaiseError> {
    // For each variable that is wrapped, where among an access's operands the new index goes.
    let (mut positions, globals) = (Vec::new(), module.globals.bound());
    for (id, global) in module.globals.iter_mut() {
        let types = &mut module.types;
        let Some(pointer @ Pointer { space, pointee, .. }) = types.as_pointer(global.ty) else {
            continue;
        };
        let (buffer, count) = types.descriptors(pointee);
        if space.is_host_shared() && types.as_struct(buffer).is_none() {
            let wrapper = types.structure(
                global.name.clone(),
                vec![Member::new(Name::new_static("inner"), buffer)],
            );
            let element =
                wrapper.map_err(|error| RaiseError::BadType { error, span: global.span })?;
            let whole = count.map_or(element, |length| types.binding_array(element, length));
            global.ty = types.repoint(pointer, whole);
            positions.resize(globals, None);
            positions[id.index()] = Some(1 + u8::from(count.is_some()));
        }
    }
    if positions.is_empty() {
        return Ok(());
    }
    // Pointer parameters are gone, so a buffer can only be the first operand.
    let position = |body: &Body, inst| positions[body.operands(inst).first()?.as_global()?.index()];
    module.rewrite_if(
        OpSet::TAKE_POINTERS,
        |_, body, inst| position(body, inst).is_some(),
        |b, inst| {
            let mut operands = b.operands(inst);
            if b.body.op(inst) == Op::Access {
                operands.insert(position(&b.body, inst).unwrap_or(1).into(), b.value(0u32));
            } else {
                operands[0] = b.index(operands[0], 0u32);
            }
            b.body.set_operands(inst, &operands);
        },
    );
    Ok(())
}
