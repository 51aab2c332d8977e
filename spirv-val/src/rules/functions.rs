//! Functions, their parameters and calls (section 3.3.9).

use sinopia_spirv_grammar::{Capability, Decoration, LinkageType, Op, StorageClass as S};

use super::matching::{Likeness, has_decorations_of, types_match};
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, bail, ensure, fault};
use crate::{Remedy, Rule};

pub(super) fn function(cx: &Context, inst: Inst) -> Check {
    let signature = cx.def(inst.id(1));
    ensure!(
        signature.op == Op::TypeFunction,
        "a function's type must be an OpTypeFunction, but {} is not",
        inst.id(1)
    );
    cx.result_is(inst, signature.id(0))?;

    let mut expected = signature.ids(1);
    let mut rest = cx
        .instructions_from(inst.offset)
        .skip(1)
        .filter(|inst| !matches!(inst.op, Op::Line | Op::NoLine));
    let mut next = rest.next();
    while let Some(parameter) = next.filter(|next| next.op == Op::FunctionParameter) {
        let Some(ty) = expected.next() else {
            return Err(fault!(
                "{} has more parameters than its type, {}",
                inst.result,
                signature.result
            )
            .at(parameter));
        };
        cx.reject(parameter, Rule::Function, cx.result_is(parameter, ty));
        next = rest.next();
    }

    let has_body = next.is_some_and(|next| next.op != Op::FunctionEnd);
    match (has_body, is_imported(cx, inst.result)) {
        (true, true) => bail!("{} has a body, so it cannot be imported", inst.result),
        (false, false) => {
            bail!("{} has no body, so it needs LinkageAttributes with Import", inst.result)
        }
        _ => Ok(()),
    }
}

pub(super) fn is_imported(cx: &Context, id: Id) -> bool {
    cx.decoration(id, Decoration::LinkageAttributes)
        .is_some_and(|linkage| linkage.parameters.last() == Some(&LinkageType::Import.0))
}

pub(super) fn call(cx: &Context, inst: Inst) -> Check {
    let (id, callee) = (inst.id(0), cx.def(inst.id(0)));
    ensure!(callee.op == Op::Function, "only a function can be called, but {id} is none");
    cx.result_is(inst, callee.result_type)?;
    let signature = cx.def(callee.id(1));
    let (expected, found) = (signature.rest(1).len(), inst.rest(1).len());
    ensure!(expected == found, "{id} takes {expected} arguments, but {found} are given");
    for (index, parameter) in (1..).zip(signature.ids(1)) {
        let ty = cx.type_of(inst.id(index));
        if ty.id != parameter
            && !(cx.options.before_hlsl_legalization && pointees_match(cx, ty.id, parameter))
        {
            return Err(cx.wrong_operand(inst, index, &parameter));
        }
        if ty.is_pointer() && cx.is_logical(ty.storage) && !cx.options.relaxes_pointers() {
            let remedy = Remedy::flag("--relax-logical-pointer");
            pointer_argument(cx, inst.id(index))
                .map_err(|fault| fault.rule(Rule::LogicalPointer).remedy(remedy))?;
        }
    }
    Ok(())
}

fn pointees_match(cx: &Context, argument: Id, parameter: Id) -> bool {
    let (given, taken) = (cx.ty(argument), cx.ty(parameter));
    given.op == Op::TypePointer
        && taken.op == Op::TypePointer
        && has_decorations_of(cx, argument, parameter)
        && types_match(cx, given.element, taken.element, Likeness::Decorations)
}

fn pointer_argument(cx: &Context, id: Id) -> Check {
    let storage = cx.type_of(id).storage;
    let may_be_part = match storage {
        S::UniformConstant => true,
        S::Function | S::Private | S::AtomicCounter | S::TileAttachmentQCOM => false,
        S::Workgroup => cx.has(Capability::VariablePointers),
        S::StorageBuffer if cx.has(Capability::VariablePointersStorageBuffer) => true,
        S::StorageBuffer => {
            bail!("passing {id} needs the VariablePointersStorageBuffer capability")
        }
        _ => bail!("{id} points into {storage}, so it cannot be passed to a function"),
    };
    ensure!(
        may_be_part || cx.is_memory_object(id),
        "only a variable or parameter can be passed by pointer, but {id} is neither"
    );
    Ok(())
}
