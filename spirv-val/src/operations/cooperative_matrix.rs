//! Cooperative matrices: the KHR and NV instructions, and those that extend them.

use sinopia_spirv_grammar::{
    Capability, Class, CooperativeMatrixLayout as Layout, CooperativeMatrixReduce as Reduce,
    CooperativeMatrixUse as Use, Decoration, ExecutionMode, FPEncoding, Op, Scope, StorageClass,
};

use super::expect::{agree, made_of, may_be_equal, needs};
use super::signature::{BOOL, INT, UINT, Want};
use crate::Rule;
use crate::context::{Context, Id, Inst, Type};
use crate::fault::{Check, OneOf, bail, ensure, standalone};
use crate::rules::dereferenced;
use crate::shape::Shape;

pub(super) const KHR: Want = Want::Opaque(Op::TypeCooperativeMatrixKHR);
const NV: Want = Want::Opaque(Op::TypeCooperativeMatrixNV);
const ANY: Shape = Shape::NUMBER.or_cooperative_matrix();

/// Where cooperative matrices and vectors are loaded from and stored to.
pub(super) const SHARED_MEMORY: &[StorageClass] =
    &[StorageClass::Workgroup, StorageClass::StorageBuffer, StorageClass::PhysicalStorageBuffer];

/// The operands of a cooperative matrix type. One that awaits specialisation is `None`, or 0 for a
/// size.
#[derive(Clone, Copy)]
pub(super) struct Matrix {
    pub scope: Option<Scope>,
    pub rows: u32,
    pub columns: u32,
    pub usage: Option<Use>,
}

impl Matrix {
    pub fn of(cx: &Context, ty: &Type) -> Matrix {
        let declaration = cx.def(ty.id);
        let [scope, rows, columns, usage] =
            [1, 2, 3, 4].map(|index| cx.constant_u32(declaration.id(index)));
        Matrix {
            scope: scope.map(Scope),
            rows: rows.unwrap_or(0),
            columns: columns.unwrap_or(0),
            usage: usage.map(Use),
        }
    }

    fn may_be_for(self, usage: Use) -> bool {
        self.usage.is_none_or(|own| own == usage)
    }

    /// The scopes agree, and so do the sizes, crosswise if `transposed`.
    fn has_size_of(self, inst: Inst, other: Matrix, transposed: bool) -> Check {
        self.has_scope_of(inst, other)?;
        if transposed {
            agree(inst, "one matrix's rows and the other's columns", self.rows, other.columns)?;
            agree(inst, "one matrix's columns and the other's rows", self.columns, other.rows)
        } else {
            agree(inst, "the matrices' rows", self.rows, other.rows)?;
            agree(inst, "the matrices' columns", self.columns, other.columns)
        }
    }

    fn has_scope_of(self, inst: Inst, other: Matrix) -> Check {
        match self.scope.zip(other.scope) {
            Some((left, right)) if left != right => {
                bail!("{}'s matrices must have one scope, but have {left} and {right}", inst.op)
            }
            _ => Ok(()),
        }
    }
}

pub(super) fn check_type(cx: &Context, inst: Inst) -> Check {
    let component = cx.ty(inst.id(0));
    ensure!(
        component.is(Shape::NUMBER),
        "a cooperative matrix's components must be numbers, but {} is not one",
        inst.id(0)
    );
    match component.encoding {
        Some(FPEncoding::BFloat16KHR) => needs(cx, inst, Capability::BFloat16CooperativeMatrixKHR)?,
        Some(FPEncoding::Float8E4M3EXT | FPEncoding::Float8E5M2EXT) => {
            needs(cx, inst, Capability::Float8CooperativeMatrixEXT)?
        }
        _ => {}
    }
    cx.operands_fit(inst, 1, &[Want::Constant(Shape::INT); 4])?;
    match cx.constant_u32(inst.id(1)).map(Scope) {
        None | Some(Scope::Subgroup | Scope::Workgroup) => Ok(()),
        Some(scope) => {
            bail!(vuid "Scope-12243", "a cooperative matrix's scope is Workgroup or Subgroup, not {scope}")
        }
    }
}

/// A matrix that a workgroup shares is declared once the workgroup's size is known. If the first
/// one is, so are the rest.
pub(super) fn check_workgroup_types(cx: &Context) {
    let mut matrices = cx.types.iter().filter(|ty| ty.is_cooperative_matrix());
    if let Some(first) = matrices.find(|ty| Matrix::of(cx, ty).scope == Some(Scope::Workgroup)) {
        let inst = cx.def(first.id);
        cx.report(inst, Rule::Cooperative, follows_workgroup_size(cx, inst));
    }
}

fn follows_workgroup_size(cx: &Context, inst: Inst) -> Check {
    for entry_point in &cx.entry_points {
        let Some(mode) = cx.mode(entry_point.function, ExecutionMode::LocalSizeId) else {
            ensure!(
                cx.has_mode(entry_point, &[ExecutionMode::LocalSize]),
                "a matrix of Workgroup scope needs the {entry_point} to have a workgroup size"
            );
            continue;
        };
        let late = mode.ids(2).find(|&size| cx.def(size).offset > inst.offset);
        ensure!(
            late.is_none(),
            "a matrix of Workgroup scope must come after the workgroup size {}",
            late.unwrap_or_default()
        );
    }
    Ok(())
}

/// An operand is a cooperative matrix of the same kind, scope, size and use as `like`.
pub(super) fn same_shape(cx: &Context, inst: Inst, index: usize, like: &Type) -> Check {
    let ty = cx.operand_fits(inst, index, Want::Opaque(like.op))?;
    let (from, to) = (Matrix::of(cx, ty), Matrix::of(cx, like));
    if like.op == Op::TypeCooperativeMatrixNV && inst.class() == Class::Arithmetic {
        return Ok(());
    }
    let converts = inst.class() == Class::Conversion && inst.op != Op::Bitcast;
    let transposed =
        converts && cx.is_decorated(inst.result, Decoration::CooperativeMatrixTransposeEXT);
    from.has_size_of(inst, to, transposed)?;
    if transposed {
        return change_of_use(cx, inst, from, to);
    }
    match from.usage.zip(to.usage) {
        Some((left, right)) if left != right => {
            ensure!(
                converts,
                "{}'s matrices must have one use, but have {left} and {right}",
                inst.op
            );
            change_of_use(cx, inst, from, to)
        }
        _ => Ok(()),
    }
}

/// A conversion goes from an accumulator to A or B; `SPV_EXT_cooperative_matrix_maintenance1` adds
/// the way back.
fn change_of_use(cx: &Context, inst: Inst, from: Matrix, to: Matrix) -> Check {
    const ACCUMULATOR: Use = Use::MatrixAccumulatorKHR;
    let has_both_ways = cx.has(Capability::CooperativeMatrixConversionsEXT);
    ensure!(
        has_both_ways || cx.has(Capability::CooperativeMatrixConversionsNV),
        "{} needs the CooperativeMatrixConversionsEXT capability to change a matrix's use",
        inst.op
    );
    let goes =
        |from: Matrix, to: Matrix| from.may_be_for(ACCUMULATOR) && to.usage != Some(ACCUMULATOR);
    let may_go_back =
        has_both_ways && !cx.is_decorated(inst.result, Decoration::CooperativeMatrixTransposeEXT);
    ensure!(
        goes(from, to) || may_go_back && goes(to, from),
        "{} must turn an accumulator into an A or B matrix{}",
        inst.op,
        if may_go_back { ", or the reverse" } else { "" }
    );
    Ok(())
}

/// `OpCooperativeMatrixConvertUseEXT` and `OpCooperativeMatrixTransposeNV`.
pub(super) fn convert(cx: &Context, inst: Inst) -> Check {
    let (result, source) = (cx.result_fits(inst, KHR)?, cx.operand_fits(inst, 0, KHR)?);
    let changes_sign = [result, source].iter().all(|ty| ty.is(Shape::INT.or_cooperative_matrix()))
        && result.width == source.width;
    if !changes_sign && inst.op != Op::CooperativeMatrixTransposeNV {
        made_of(cx, inst, 0, ANY, result)?;
    }
    let (from, to) = (Matrix::of(cx, source), Matrix::of(cx, result));
    let usage = |ty: &Type| cx.def(ty.id).id(4);
    ensure!(usage(result) != usage(source), "{} must change the matrix's use", inst.op);
    let transposes = inst.op == Op::CooperativeMatrixTransposeNV;
    from.has_size_of(
        inst,
        to,
        transposes || cx.is_decorated(inst.result, Decoration::CooperativeMatrixTransposeEXT),
    )?;
    cx.result_meets(inst, !transposes || to.may_be_for(Use::MatrixBKHR), "a MatrixBKHR matrix")?;
    change_of_use(cx, inst, from, to)
}

pub(super) fn multiply_add(cx: &Context, inst: Inst) -> Check {
    let kind = if inst.op == Op::CooperativeMatrixMulAddKHR { KHR } else { NV };
    let result = Matrix::of(cx, cx.result_fits(inst, kind)?);
    let operand = |index, usage| {
        let matrix = Matrix::of(cx, cx.operand_fits(inst, index, kind)?);
        cx.operand_meets(inst, index, matrix.may_be_for(usage), format_args!("a {usage} matrix"))
            .map(|()| matrix)
    };
    let (a, b, c) = (
        operand(0, Use::MatrixAKHR)?,
        operand(1, Use::MatrixBKHR)?,
        operand(2, Use::MatrixAccumulatorKHR)?,
    );
    c.has_size_of(inst, result, false)?;
    a.has_scope_of(inst, b)?;
    for sum in [c, result] {
        a.has_scope_of(inst, sum)?;
        b.has_scope_of(inst, sum)?;
        agree(inst, "the rows of A and of the sum", a.rows, sum.rows)?;
        agree(inst, "the columns of B and of the sum", b.columns, sum.columns)?;
    }
    agree(inst, "the columns of A and the rows of B", a.columns, b.rows)
}

pub(super) fn length(cx: &Context, inst: Inst) -> Check {
    cx.result_fits(inst, UINT)?;
    let kind = if inst.op == Op::CooperativeMatrixLengthKHR { KHR } else { NV };
    ensure!(
        kind.fits(cx, cx.ty(inst.id(0))),
        "{} must be {kind}, but {} is not",
        cx.label(inst, 0),
        inst.id(0)
    );
    Ok(())
}

pub(super) fn coordinate(cx: &Context, inst: Inst) -> Check {
    cx.signature(inst, Want::Is(Shape::INT32.vector(2)), &[KHR, INT])
}

/// The KHR and NV loads and stores.
pub(super) fn transfer(cx: &Context, inst: Inst) -> Check {
    let is_khr = matches!(inst.op, Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR);
    let (kind, stores) = (if is_khr { KHR } else { NV }, inst.result == Id::NONE);
    let matrix = if stores { cx.operand_fits(inst, 1, kind)? } else { cx.result_fits(inst, kind)? };
    let (pointer, next) = (dereferenced(cx, inst, 0)?, 1 + usize::from(stores));
    if !is_khr || cx.is_vulkan() {
        cx.operand_meets(
            inst,
            0,
            SHARED_MEMORY.contains(&pointer.storage),
            format_args!("a pointer into {}", OneOf(SHARED_MEMORY)),
        )
        .map_err(|fault| fault.maybe_vuid(is_khr.then_some(standalone!("Pointer-08973"))))?;
    }
    const ELEMENT: Shape = Shape::NUMBER.or_vector();
    let holds = pointer.element == Id::NONE || cx.ty(pointer.element).is(ELEMENT);
    cx.operand_meets(inst, 0, holds, format_args!("a pointer to {ELEMENT}"))?;
    if is_khr {
        cx.operands_fit(inst, next, &[Want::Constant(Shape::INT), Want::Is(Shape::INT)])?;
        stride(cx, inst, next, matrix)?;
    } else {
        cx.operands_fit(inst, next, &[Want::Is(Shape::INT), BOOL])?;
        cx.constant_operand(inst, next + 1)?;
    }
    super::memory_operands(cx, inst, next + 2)
}

fn stride(cx: &Context, inst: Inst, index: usize, ty: &Type) -> Check {
    let Some(layout) =
        cx.constant_u32(inst.id(index)).map(Layout).filter(|layout| layout.info().is_some())
    else {
        return Ok(());
    };
    ensure!(inst.has(index + 1), "{} needs a stride for the {layout} layout", inst.op);
    if matches!(layout, Layout::RowMajorKHR | Layout::ColumnMajorKHR) {
        return Ok(());
    }
    needs(cx, inst, Capability::CooperativeMatrixLayoutsARM)?;
    cx.constant_operand(inst, index + 1)?;
    let Some(stride) = cx.constant(inst.id(index + 1)) else { return Ok(()) };
    ensure!(
        matches!(stride, 1 | 2 | 4),
        "the {layout} layout takes a stride of 1, 2 or 4, not {stride}"
    );
    // A block is four lines of `16 * stride` bytes.
    let (lines, length) = (4, stride as u32 * 128 / ty.width.clamp(1, 128));
    let (rows, columns) =
        if layout == Layout::RowBlockedInterleavedARM { (lines, length) } else { (length, lines) };
    let matrix = Matrix::of(cx, ty);
    ensure!(
        matrix.rows.is_multiple_of(rows) && matrix.columns.is_multiple_of(columns),
        "with this stride, the {layout} layout needs a matrix made of whole {rows} by {columns} blocks, but {} is not",
        ty.id
    );
    Ok(())
}

pub(super) fn reduce(cx: &Context, inst: Inst) -> Check {
    let (result, source) = (cx.result_fits(inst, KHR)?, cx.operand_fits(inst, 0, KHR)?);
    made_of(cx, inst, 0, ANY, result)?;
    let (from, to) = (Matrix::of(cx, source), Matrix::of(cx, result));
    from.has_scope_of(inst, to)?;
    ensure!(
        [from, to].iter().all(|matrix| matrix.may_be_for(Use::MatrixAccumulatorKHR)),
        "{} takes and makes accumulators",
        inst.op
    );
    match Reduce(inst.word(1)) {
        Reduce::Row => agree(inst, "the matrices' rows", from.rows, to.rows)?,
        Reduce::Column => agree(inst, "the matrices' columns", from.columns, to.columns)?,
        Reduce::CooperativeMatrixReduce2x2 => ensure!(
            may_be_equal(from.rows, to.rows.saturating_mul(2))
                && may_be_equal(from.columns, to.columns.saturating_mul(2)),
            "a 2x2 reduction must halve the rows and the columns"
        ),
        mode => ensure!(
            mode == Reduce::Row | Reduce::Column,
            "a reduction is by Row, Column, both, or 2x2, but not by {mode}"
        ),
    }
    let (returned, parameters) = callee(cx, inst, 2)?;
    let component = result.element;
    ensure!(
        returned == component && parameters == [component.0; 2],
        "{} must take two {component} and return one",
        cx.label(inst, 2)
    );
    Ok(())
}

pub(super) fn per_element(cx: &Context, inst: Inst) -> Check {
    let matrix = cx.operand_fits(inst, 0, KHR)?;
    cx.result_is(inst, matrix.id)?;
    let (returned, parameters) = callee(cx, inst, 1)?;
    let (function, component) = (inst.id(1), matrix.element);
    ensure!(
        returned == component,
        "{function} must return the matrix's component type, {component}"
    );
    let is_index = |&ty: &u32| cx.ty(Id(ty)).is(Shape::INT32);
    let extras = match parameters {
        [row, column, element, extras @ ..]
            if is_index(row) && is_index(column) && Id(*element) == component =>
        {
            extras
        }
        _ => bail!(
            "the first parameters of {function} must be two 32-bit integers and a {component}"
        ),
    };
    ensure!(
        extras.len() == inst.rest(2).len(),
        "{function} takes {} further operands, but gets {}",
        extras.len(),
        inst.rest(2).len()
    );
    for (index, &parameter) in (2..).zip(extras) {
        // A further matrix is passed element by element.
        let is_matrix = cx.type_of(inst.id(index)).is_cooperative_matrix();
        cx.operand_is(inst, index, if is_matrix { matrix.id } else { Id(parameter) })?;
        ensure!(
            !is_matrix || Id(parameter) == component,
            "{function} must take a {component} for the matrix {}",
            inst.id(index)
        );
    }
    Ok(())
}

/// The return type and parameter types of the function that an operand names.
pub(super) fn callee<'a>(cx: &Context<'a>, inst: Inst, index: usize) -> Check<(Id, &'a [u32])> {
    let ty = cx.def(cx.function_operand(inst, index)?.id(1));
    Ok((ty.id(0), ty.rest(1)))
}
