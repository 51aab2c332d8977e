//! `OpenCL.DebugInfo.100` and `NonSemantic.Shader.DebugInfo`: what each operand must refer to.
//!
//! The two sets number their instructions alike. Where the first has a literal, the second has the
//! id of a constant.

use std::fmt;

use sinopia_spirv_grammar::{
    ExtInstSet, Op, OpenClDebugBaseTypeAttributeEncoding as Encoding, OpenClDebugCompositeType,
    ShaderDebugInfoOp as D,
};

use super::{FIRST, known_end, sibling, version_of};
use crate::context::{Context, Id, Inst};
use crate::fault::{Check, OneOf, ensure};
use crate::operations::signature::Want;
use crate::shape::Shape;

/// What an operand must be the result of.
#[derive(Clone, Copy)]
enum Ref {
    Any,
    /// A literal, or in the shader set a 32-bit unsigned `OpConstant`.
    Number,
    /// A 32-bit unsigned constant, which may be specialised.
    Setting,
    Core(&'static [Op]),
    Debug(&'static [D]),
    DebugType,
    /// A type, or a template's parameter.
    TypeOrParameter,
    OrNone(&'static Ref),
    ReturnType,
    Storage,
    ArrayLength,
    Index,
}

use Ref::{Any, Core, Debug, DebugType, Number, OrNone, Setting, TypeOrParameter};

const TEXT: Ref = Core(&[Op::String]);
const CONSTANT: Ref = Core(&[Op::Constant]);
const SOURCE: Ref = Debug(&[D::DebugSource]);
const BASIC: Ref = Debug(&[D::DebugTypeBasic]);
const COMPOSITE: Ref = Debug(&[D::DebugTypeComposite]);
const LOCAL: Ref = Debug(&[D::DebugLocalVariable]);
const EXPRESSION: Ref = Debug(&[D::DebugExpression]);
const INLINED_AT: Ref = Debug(&[D::DebugInlinedAt]);
const FUNCTION_TYPE: Ref = Debug(&[D::DebugTypeFunction]);
const DECLARATION: Ref = Debug(&[D::DebugFunctionDeclaration]);
const SCOPE: Ref = Debug(&[
    D::DebugCompilationUnit,
    D::DebugFunction,
    D::DebugLexicalBlock,
    D::DebugTypeComposite,
]);

/// An instruction's operands, and those that then repeat.
fn operands(op: D, is_shader: bool) -> (&'static [Ref], &'static [Ref]) {
    let fixed: &[Ref] = match op {
        D::DebugCompilationUnit => &[Number, Number, SOURCE, Number],
        D::DebugSource => &[TEXT, TEXT],
        D::DebugSourceContinued | D::DebugStoragePath => &[TEXT],
        D::DebugBuildIdentifier => &[TEXT, Number],
        D::DebugTypeBasic => &[TEXT, CONSTANT, Number, Number, Number],
        D::DebugTypePointer => &[DebugType, Number, Number],
        D::DebugTypeQualifier => &[DebugType, Number],
        D::DebugTypeVector => &[BASIC, Number],
        D::DebugTypeMatrix => &[Debug(&[D::DebugTypeVector]), Number],
        D::DebugTypeVectorIdEXT => &[BASIC, Setting],
        D::DebugTypeCooperativeMatrixKHR => &[BASIC, Setting, Setting, Setting, Setting],
        D::DebugTypeArray => return (&[DebugType], &[Ref::ArrayLength]),
        D::DebugTypedef => &[TEXT, BASIC, SOURCE, Number, Number, SCOPE],
        D::DebugTypeFunction => return (&[Number, Ref::ReturnType], &[TypeOrParameter]),
        D::DebugTypeEnum => {
            return (
                &[TEXT, DebugType, SOURCE, Number, Number, SCOPE, CONSTANT, Number],
                &[CONSTANT, TEXT],
            );
        }
        D::DebugTypeComposite => {
            let members =
                &[Debug(&[D::DebugTypeMember, D::DebugFunction, D::DebugTypeInheritance])];
            return (
                &[TEXT, Any, SOURCE, Number, Number, SCOPE, TEXT, OrNone(&CONSTANT), Number],
                members,
            );
        }
        D::DebugTypeMember if is_shader => {
            &[TEXT, TypeOrParameter, SOURCE, Number, Number, CONSTANT, CONSTANT, Number, CONSTANT]
        }
        D::DebugTypeMember => &[
            TEXT,
            TypeOrParameter,
            SOURCE,
            Number,
            Number,
            COMPOSITE,
            CONSTANT,
            CONSTANT,
            Number,
            CONSTANT,
        ],
        D::DebugTypeInheritance if is_shader => &[COMPOSITE, CONSTANT, CONSTANT, Number],
        D::DebugTypeInheritance => &[COMPOSITE, COMPOSITE, CONSTANT, CONSTANT, Number],
        D::DebugTypeTemplate => {
            let parameters =
                &[Debug(&[D::DebugTypeTemplateParameter, D::DebugTypeTemplateTemplateParameter])];
            return (&[Debug(&[D::DebugTypeComposite, D::DebugFunction])], parameters);
        }
        D::DebugTypeTemplateParameter => {
            &[TEXT, DebugType, OrNone(&CONSTANT), SOURCE, Number, Number]
        }
        D::DebugGlobalVariable => &[
            TEXT,
            DebugType,
            SOURCE,
            Number,
            Number,
            SCOPE,
            TEXT,
            OrNone(&Ref::Storage),
            Any,
            Debug(&[D::DebugTypeMember]),
        ],
        D::DebugFunctionDeclaration => {
            &[TEXT, FUNCTION_TYPE, SOURCE, Number, Number, SCOPE, TEXT, Number]
        }
        D::DebugFunction if is_shader => {
            &[TEXT, FUNCTION_TYPE, SOURCE, Number, Number, SCOPE, TEXT, Number, Number, DECLARATION]
        }
        D::DebugFunction => &[
            TEXT,
            FUNCTION_TYPE,
            SOURCE,
            Number,
            Number,
            SCOPE,
            TEXT,
            Number,
            Number,
            OrNone(&Core(&[Op::Function])),
            DECLARATION,
        ],
        D::DebugFunctionDefinition => &[Debug(&[D::DebugFunction]), Core(&[Op::Function])],
        D::DebugEntryPoint => {
            &[Debug(&[D::DebugFunction]), Debug(&[D::DebugCompilationUnit]), TEXT, TEXT]
        }
        D::DebugLexicalBlock => &[SOURCE, Number, Number, SCOPE, TEXT],
        D::DebugScope => &[SCOPE, INLINED_AT],
        D::DebugInlinedAt => &[Number, SCOPE, INLINED_AT],
        D::DebugLocalVariable => {
            &[TEXT, TypeOrParameter, SOURCE, Number, Number, SCOPE, Number, Number]
        }
        D::DebugDeclare => {
            return (
                &[LOCAL, OrNone(&Core(&[Op::Variable, Op::FunctionParameter])), EXPRESSION],
                &[Ref::Index],
            );
        }
        D::DebugValue => return (&[LOCAL, Any, EXPRESSION], &[Ref::Index]),
        D::DebugOperation => return (&[], &[Number]),
        D::DebugExpression => return (&[], &[Debug(&[D::DebugOperation])]),
        D::DebugLine => &[SOURCE, Number, Number, Number, Number],
        _ => &[],
    };
    (fixed, &[])
}

pub(super) fn check(cx: &Context, inst: Inst, set: ExtInstSet) -> Check {
    let (op, is_shader) = (D(inst.word(1)), set == ExtInstSet::ShaderDebugInfo);
    cx.result_fits(inst, Want::Opaque(Op::TypeVoid))?;
    if matches!(op, D::DebugTypeVectorIdEXT | D::DebugTypeCooperativeMatrixKHR) {
        ensure!(
            version_of(cx, inst.id(0)) > Some(100),
            "{} needs version 101 of its instruction set",
            cx.inst_name(inst)
        );
    }
    let Some(info) = set.instruction(op.0) else { return Ok(()) };
    let (fixed, repeated) = operands(op, is_shader);
    for (index, &wanted) in
        (FIRST..known_end(inst, info)).zip(fixed.iter().chain(repeated.iter().cycle()))
    {
        let id = inst.id(index);
        let is_literal = matches!(wanted, Number) && !is_shader;
        ensure!(
            is_literal || wanted.admits(cx, inst, id),
            "{} must be {wanted}, but {id} is not",
            cx.label(inst, index)
        );
    }
    let number = |index| {
        if is_shader { cx.constant_u32(inst.id(index)).unwrap_or(0) } else { inst.word(index) }
    };
    match op {
        D::DebugTypeVector | D::DebugTypeMatrix => {
            ensure!(
                (1..=4).contains(&number(FIRST + 1)),
                "{} must be from 1 to 4",
                cx.label(inst, FIRST + 1)
            );
        }
        D::DebugTypeEnum => ensure!(
            cx.constant(inst.id(FIRST + 6)).is_some_and(|size| size > 0),
            "DebugTypeEnum's Size must be a positive integer"
        ),
        D::DebugTypeInheritance if !is_shader => {
            let is_union = |id| {
                OpenClDebugCompositeType(cx.def(id).word(FIRST + 1))
                    == OpenClDebugCompositeType::Union
            };
            ensure!(
                !inst.ids(FIRST).take(2).any(is_union),
                "a union cannot inherit or be inherited from"
            );
        }
        D::DebugFunctionDefinition => definition(cx, inst)?,
        _ => {}
    }
    Ok(())
}

fn definition(cx: &Context, inst: Inst) -> Check {
    let Some(function) = cx.function_at(inst.offset).map(|index| &cx.functions[index]) else {
        return Ok(());
    };
    let entry = cx.blocks[function.blocks.clone()].first();
    ensure!(
        entry.is_some_and(|block| (block.label..block.terminator).contains(&inst.offset)),
        "DebugFunctionDefinition must be in its function's first block"
    );
    ensure!(
        function.id == inst.id(FIRST + 1),
        "DebugFunctionDefinition must name the function that it is in, {}",
        function.id
    );
    Ok(())
}

impl Ref {
    fn admits(self, cx: &Context, user: Inst, id: Id) -> bool {
        let debug_op = || sibling(cx, user, id).map(|def| D(def.word(1)));
        let is_unsigned = || cx.type_of(id).is(Shape::UINT32);
        match self {
            Any => true,
            Number => cx.op(id) == Op::Constant && is_unsigned(),
            Setting => is_stated(cx, id) && is_unsigned(),
            Core(ops) => ops.contains(&cx.op(id)),
            Debug(ops) => debug_op().is_some_and(|op| ops.contains(&op)),
            DebugType => debug_op().is_some_and(|op| {
                op == D::DebugInfoNone
                    || (D::DebugTypeBasic.0..=D::DebugTypeTemplate.0).contains(&op.0)
                    || (D::DebugTypeMatrix.0..=D::DebugTypeCooperativeMatrixKHR.0).contains(&op.0)
            }),
            TypeOrParameter => {
                matches!(
                    debug_op(),
                    Some(D::DebugTypeTemplateParameter | D::DebugTypeTemplateTemplateParameter)
                ) || DebugType.admits(cx, user, id)
            }
            OrNone(wanted) => debug_op() == Some(D::DebugInfoNone) || wanted.admits(cx, user, id),
            Ref::ReturnType => cx.op(id) == Op::TypeVoid || TypeOrParameter.admits(cx, user, id),
            Ref::Storage => cx.op(id) == Op::Variable || cx.is_constant(id),
            Ref::Index => cx.type_of(id).is(Shape::INT) || variable_type(cx, user, id).is_some(),
            Ref::ArrayLength => is_array_length(cx, user, id),
        }
    }
}

/// A constant other than a null.
fn is_stated(cx: &Context, id: Id) -> bool {
    cx.is_constant(id) && cx.op(id) != Op::ConstantNull
}

/// The `DebugTypeBasic` of a debug variable.
fn variable_type<'a>(cx: &Context<'a>, user: Inst, id: Id) -> Option<Inst<'a>> {
    let variable = sibling(cx, user, id)
        .filter(|def| matches!(D(def.word(1)), D::DebugGlobalVariable | D::DebugLocalVariable))?;
    sibling(cx, user, variable.id(FIRST + 1)).filter(|ty| D(ty.word(1)) == D::DebugTypeBasic)
}

fn is_array_length(cx: &Context, user: Inst, id: Id) -> bool {
    let is_shader = cx.is_non_semantic(user);
    match variable_type(cx, user, id) {
        Some(ty) => {
            let encoding = if is_shader {
                cx.constant_u32(ty.id(FIRST + 2))
            } else {
                Some(ty.word(FIRST + 2))
            };
            encoding == Some(Encoding::Unsigned.0)
                && cx.constant(ty.id(FIRST + 1)).is_some_and(|size| size > 0)
        }
        _ if !cx.type_of(id).is(Shape::INT32.or_bits(64)) => false,
        // In a shader, a length of 0 is that of a runtime array.
        _ if is_shader => is_stated(cx, id),
        _ => cx.constant(id).is_some_and(|length| length > 0),
    }
}

impl fmt::Display for Ref {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name =
            |op: &D| ExtInstSet::ShaderDebugInfo.instruction(op.0).map_or("", |info| info.name);
        f.write_str(match self {
            Any => "anything",
            Number => "a 32-bit unsigned OpConstant",
            Setting => "a 32-bit unsigned constant",
            Core(ops) => return write!(f, "an {}", OneOf(*ops)),
            Debug(ops) => return write!(f, "a {}", OneOf(ops.iter().map(name))),
            OrNone(wanted) => return write!(f, "{wanted}, or DebugInfoNone"),
            DebugType => "a debug type",
            TypeOrParameter => "a debug type or a template parameter",
            Ref::ReturnType => "a debug type, a template parameter or OpTypeVoid",
            Ref::Storage => "an OpVariable or a constant",
            Ref::Index => "an integer, or a debug variable of a basic type",
            Ref::ArrayLength => {
                "a 32- or 64-bit integer constant, or a debug variable of unsigned type"
            }
        })
    }
}
