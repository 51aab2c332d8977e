//! The results of entry points.

use sinopia_ir_core::{
    AddressSpace, Body, Builder, BuiltinValue, GlobalId, Io, Name, OpKind, OpSet, Operands, Stage,
    Type, Value,
};
use smallvec::SmallVec;

use super::{Interface, Port, ports};
use crate::support::builtin_inputs::{stored_type, value_in};
use crate::support::values::{constant, take_returned_members};

/// Stores to the outputs before each `return` of an entry point, in place of its result.
pub fn replace_result(b: &mut Builder<'_>, interface: Interface<'_>) {
    let function = &mut b.module.functions[b.function];
    let result = std::mem::replace(&mut function.result, Type::VOID);
    let (io, span) = (std::mem::take(&mut function.result_io), function.span);
    let name = Name::new_static(io.builtin.map_or("output", BuiltinValue::name));
    let ports: SmallVec<[Port; 8]> = ports(&b.module.types, &name, result, io).collect();
    let globals: SmallVec<[GlobalId; 8]> =
        ports.iter().map(|port| declare(b, interface, port)).collect();
    let is_struct = b.module.types.as_struct(result).is_some();
    b.rewrite(OpSet::of(&[OpKind::Return]), |b, ret| {
        let values: Operands =
            if is_struct { take_returned_members(b, ret) } else { b.operands(ret) };
        for ((port, &global), value) in ports.iter().zip(&globals).zip(values) {
            store(b, interface, port, global, value);
        }
        b.body.set_operands(ret, &[]);
    });
    let has_point_size = ports.iter().any(|port| port.io.builtin == Some(BuiltinValue::PointSize));
    if interface.stage == Stage::Vertex && interface.options.point_size && !has_point_size {
        let builtin = BuiltinValue::PointSize;
        let port = Port {
            name: Name::new_static(builtin.name()),
            ty: Type::F32,
            io: Io::builtin(builtin),
        };
        let global = declare(b, interface, &port);
        (b.position, b.span) = (b.body.start_of(Body::ENTRY), span);
        b.store(global, 1f32);
    }
}

fn declare(b: &mut Builder<'_>, interface: Interface<'_>, port: &Port) -> GlobalId {
    let stored = match port.io.builtin {
        Some(builtin) => stored_type(b.module, builtin, port.ty),
        None => interface.carried(port.ty),
    };
    interface.declare(b, AddressSpace::Output, port, stored)
}

fn store(
    b: &mut Builder<'_>,
    interface: Interface<'_>,
    port: &Port,
    global: GlobalId,
    value: Value,
) {
    let value = match (port.io.builtin, interface.carried(port.ty).scalar()) {
        (Some(BuiltinValue::Position), _) if interface.options.flip_y => {
            let mirror = constant(b, [1f32, -1.0, 1.0, 1.0]);
            b.mul(value, mirror)
        }
        (_, Some(scalar)) => b.convert(scalar, value),
        _ => value,
    };
    let pointer = port.io.builtin.map_or(global.into(), |builtin| value_in(b, global, builtin));
    b.store(pointer, value);
}
