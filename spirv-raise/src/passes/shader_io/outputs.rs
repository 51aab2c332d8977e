//! The results of entry points.

use sinopia_ir_core::{
    AddressSpace, Body, Builder, BuiltinValue, GlobalId, Io, Name, OpKind, OpSet, Operands, Param,
    Scalar, Stage, Type, Value,
};
use smallvec::SmallVec;

use super::{Interface, Port};
use crate::support::builtin_inputs::{stored_type, value_in};
use crate::support::values::{constant, take_returned_members};

/// Stores to the outputs before each `return` of an entry point, in place of its result.
pub fn replace_result(b: &mut Builder<'_>, interface: Interface<'_>) {
    let function = &mut b.module.functions[b.function];
    let result = std::mem::replace(&mut function.result, Type::VOID);
    let (io, span) = (std::mem::take(&mut function.result_io), function.span);
    let name = Name::new_static(io.builtin.map_or("output", BuiltinValue::name));
    let whole = Param { name, ty: result, io };
    let mut outputs = SmallVec::<[Output; 8]>::new();
    for index in 0..Port::count(&b.module.types, result) {
        outputs.push(declare(b, interface, Port::of(&b.module.types, &whole, index)));
    }
    let is_struct = b.module.types.as_struct(result).is_some();
    b.rewrite(const { OpSet::of(&[OpKind::Return]) }, |b, ret| {
        let values: Operands =
            if is_struct { take_returned_members(b, ret) } else { b.operands(ret) };
        for (&output, &value) in outputs.iter().zip(&values) {
            store(b, interface, output, value);
        }
        b.body.set_operands(ret, &[]);
    });
    let has_point_size = outputs.iter().any(|it| it.builtin == Some(BuiltinValue::PointSize));
    if interface.stage == Stage::Vertex && interface.options.point_size && !has_point_size {
        let builtin = BuiltinValue::PointSize;
        let port = Port {
            name: Name::new_static(builtin.name()),
            ty: Type::F32,
            io: Io::builtin(builtin),
        };
        let global = declare(b, interface, port).global;
        (b.position, b.span) = (b.body.start_of(Body::ENTRY), span);
        b.store(global, 1f32);
    }
}

#[derive(Clone, Copy)]
struct Output {
    global: GlobalId,
    builtin: Option<BuiltinValue>,
    /// The scalar that the value is converted to, if that is not its own.
    widened: Option<Scalar>,
}

fn declare(b: &mut Builder<'_>, interface: Interface<'_>, port: Port) -> Output {
    let (builtin, carried) = (port.io.builtin, interface.carried(port.ty));
    let widened = carried.scalar().filter(|_| carried != port.ty);
    let stored = builtin.map_or(carried, |builtin| stored_type(b.module, builtin, port.ty));
    Output { global: interface.declare(b, AddressSpace::Output, port, stored), builtin, widened }
}

#[inline]
fn store(b: &mut Builder<'_>, interface: Interface<'_>, output: Output, mut value: Value) {
    let Output { global, builtin, widened } = output;
    if builtin == Some(BuiltinValue::Position) && interface.options.flip_y {
        let mirror = constant(b, [1f32, -1.0, 1.0, 1.0]);
        value = b.mul(value, mirror);
    } else if let Some(scalar) = widened {
        value = b.convert(scalar, value);
    }
    let pointer = builtin.map_or(global.into(), |builtin| value_in(b, global, builtin));
    b.store(pointer, value);
}
