//! The instructions that compute with values, as opposed to those that give a module its structure.
//!
//! [`check`] is the index: most opcodes are one line over a few checks of shape.

mod arithmetic;
mod array_conversion;
mod atomic;
mod barrier;
mod bit;
mod built_ins;
mod composite;
mod conversion;
mod cooperative_matrix;
mod cooperative_vector;
mod expect;
mod extended;
mod graph;
mod group;
mod image;
mod mesh;
mod miscellaneous;
mod pipe;
mod ray;
mod relational;
mod scope;
mod semantics;
pub(crate) mod signature;
mod stage;
mod tensor;
mod tensor_addressing;

use sinopia_spirv_grammar::{Capability, Class, ExtInstSet, Op};

use self::arithmetic::{FLOATS, INTS, UINTS};
pub(crate) use self::composite::{extract, replicate};
pub(crate) use self::image::takes_sampled_image;
use self::relational::BOOLS;
pub(crate) use self::scope::{execution as execution_scope, memory as memory_scope};
pub(crate) use self::stage::INTERLOCK_MODES;
use crate::Rule;
use crate::context::{Context, Inst};
use crate::fault::Check;
use crate::rules::{self, Access};
use crate::shape::Shape;

/// Applies the rules of an instruction's opcode, and names their family.
#[inline(always)]
pub(crate) fn check(cx: &Context, inst: Inst) -> (Rule, Check) {
    use Rule::{Arithmetic, Bit, Composite, Conversion, Image, Relational};
    let (int, uint, float) = (Shape::INT, Shape::UINT, Shape::FLOAT);
    match inst.op {
        Op::FMul | Op::IMul if cx.op(inst.result_type) == Op::TypeCooperativeMatrixNV => {
            (Arithmetic, Err(cx.wrong_result(inst, &"other than an NV cooperative matrix")))
        }
        Op::FNegate | Op::FAdd | Op::FSub | Op::FMul | Op::FDiv => {
            (Arithmetic, arithmetic::uniform(cx, inst, FLOATS.or_cooperative_matrix()))
        }
        Op::FRem | Op::FMod => (Arithmetic, arithmetic::uniform(cx, inst, FLOATS)),
        Op::UDiv => (Arithmetic, arithmetic::uniform(cx, inst, UINTS.or_cooperative_matrix())),
        Op::UMod => (Arithmetic, arithmetic::uniform(cx, inst, UINTS)),
        Op::SNegate | Op::IAdd | Op::ISub | Op::IMul | Op::SDiv => {
            (Arithmetic, arithmetic::integer(cx, inst, 0, INTS.or_cooperative_matrix()))
        }
        Op::SRem | Op::SMod => (Arithmetic, arithmetic::integer(cx, inst, 0, INTS)),
        Op::IAddCarry | Op::ISubBorrow | Op::UMulExtended | Op::SMulExtended => {
            (Arithmetic, arithmetic::extended(cx, inst))
        }
        Op::Dot => (Arithmetic, arithmetic::dot(cx, inst)),
        Op::VectorTimesScalar | Op::MatrixTimesScalar => (Arithmetic, arithmetic::scale(cx, inst)),
        Op::VectorTimesMatrix => (Arithmetic, arithmetic::vector_times_matrix(cx, inst)),
        Op::MatrixTimesVector => (Arithmetic, arithmetic::matrix_times_vector(cx, inst)),
        Op::MatrixTimesMatrix => (Arithmetic, arithmetic::matrix_times_matrix(cx, inst)),
        Op::OuterProduct => (Arithmetic, arithmetic::outer_product(cx, inst)),

        Op::ShiftLeftLogical | Op::ShiftRightLogical | Op::ShiftRightArithmetic => {
            (Bit, bit::shift(cx, inst))
        }
        Op::BitwiseAnd | Op::BitwiseOr | Op::BitwiseXor | Op::Not => {
            (Bit, arithmetic::integer(cx, inst, 0, INTS))
        }
        Op::BitFieldInsert | Op::BitFieldSExtract | Op::BitFieldUExtract | Op::BitReverse => {
            (Bit, bit::field(cx, inst))
        }
        Op::BitCount => (Bit, bit::count(cx, inst)),

        Op::Any | Op::All => (Relational, relational::reduce(cx, inst)),
        Op::Select => (Relational, relational::select(cx, inst)),
        Op(op) if spans(Op::IsNan, Op::Unordered, op) => (Relational, relational::float(cx, inst)),
        Op(op) if spans(Op::LogicalEqual, Op::LogicalNot, op) => {
            (Relational, arithmetic::uniform(cx, inst, BOOLS))
        }
        Op(op) if spans(Op::IEqual, Op::SLessThanEqual, op) => {
            (Relational, relational::integer(cx, inst))
        }
        Op(op) if spans(Op::FOrdEqual, Op::FUnordGreaterThanEqual, op) => {
            (Relational, relational::float(cx, inst))
        }

        Op::ConvertFToU => (Conversion, conversion::numeric(cx, inst, float, uint)),
        Op::ConvertFToS => (Conversion, conversion::numeric(cx, inst, float, int)),
        Op::ConvertSToF | Op::ConvertUToF => {
            (Conversion, conversion::numeric(cx, inst, int, float))
        }
        Op::UConvert => (Conversion, conversion::numeric(cx, inst, int, uint)),
        Op::SConvert => (Conversion, conversion::numeric(cx, inst, int, int)),
        Op::FConvert => (Conversion, conversion::numeric(cx, inst, float, float)),
        Op::QuantizeToF16 => (Conversion, arithmetic::uniform(cx, inst, FLOATS.bits(32))),
        Op::Bitcast => (Conversion, conversion::bitcast(cx, inst)),

        Op::CompositeExtract => (Composite, composite::extract(cx, inst)),
        Op::CompositeConstruct => (Composite, composite::construct(cx, inst)),
        Op::CompositeInsert => (Composite, composite::insert(cx, inst)),
        Op::VectorShuffle => (Composite, composite::shuffle(cx, inst)),
        Op::VectorExtractDynamic => (Composite, composite::extract_dynamic(cx, inst)),
        Op::VectorInsertDynamic => (Composite, composite::insert_dynamic(cx, inst)),
        Op::CopyObject => (Composite, composite::copy(cx, inst)),
        Op::Transpose => (Composite, composite::transpose(cx, inst)),

        Op::SampledImage => (Image, image::sampled_image(cx, inst)),
        Op::ExtInst | Op::ExtInstWithForwardRefsKHR => extended::check(cx, inst),
        _ => check_by_class(cx, inst),
    }
}

/// Whether an opcode is in a run that the specification numbers without strangers in between.
#[inline(always)]
fn spans(first: Op, last: Op, opcode: u16) -> bool {
    (first.0..=last.0).contains(&opcode)
}

/// The opcodes that are too rare to earn a place in the main dispatch.
#[inline(never)]
fn check_by_class(cx: &Context, inst: Inst) -> (Rule, Check) {
    match inst.class() {
        Class::Image => (Rule::Image, check_image(cx, inst)),
        Class::Derivative => (Rule::Derivative, stage::derivative(cx, inst)),
        Class::Atomic => (Rule::Atomic, atomic::check(cx, inst)),
        Class::Primitive => (Rule::Primitive, stage::primitive(cx, inst)),
        Class::NonUniform => (Rule::Group, group::non_uniform(cx, inst)),
        Class::Pipe => (Rule::Pipe, pipe::check(cx, inst)),
        _ => check_rare(cx, inst),
    }
}

fn check_image(cx: &Context, inst: Inst) -> Check {
    match inst.op {
        Op(op) if spans(Op::ImageSampleImplicitLod, Op::ImageSampleProjDrefExplicitLod, op) => {
            image::sample(cx, inst)
        }
        Op(op)
            if spans(
                Op::ImageSparseSampleImplicitLod,
                Op::ImageSparseSampleProjDrefExplicitLod,
                op,
            ) =>
        {
            image::sample(cx, inst)
        }
        Op(op) if spans(Op::ImageQueryFormat, Op::ImageQuerySamples, op) => image::query(cx, inst),
        Op::ImageFetch | Op::ImageSparseFetch => image::fetch(cx, inst),
        Op::ImageGather
        | Op::ImageDrefGather
        | Op::ImageSparseGather
        | Op::ImageSparseDrefGather
        | Op::ImageGatherQCOM => image::gather(cx, inst),
        Op::ImageRead | Op::ImageSparseRead => image::read(cx, inst),
        Op::ImageWrite => image::write(cx, inst),
        Op::Image => image::extract_image(cx, inst),
        Op::ImageSparseTexelsResident => {
            cx.signature(inst, signature::BOOL, &[signature::Want::Is(Shape::INT)])
        }
        Op::ColorAttachmentReadEXT => image::color_attachment(cx, inst),
        Op::DepthAttachmentReadEXT | Op::StencilAttachmentReadEXT => stage::fragment(cx, inst),
        Op::ImageSampleWeightedQCOM | Op::ImageBlockMatchSSDQCOM | Op::ImageBlockMatchSADQCOM => {
            image::process(cx, inst)
        }
        Op(op) if spans(Op::ImageBlockMatchWindowSSDQCOM, Op::ImageBlockMatchGatherSADQCOM, op) => {
            image::process(cx, inst)
        }
        _ => Ok(()),
    }
}

fn check_rare(cx: &Context, inst: Inst) -> (Rule, Check) {
    use Rule::{
        Arithmetic, Barrier, Composite, Conversion, Cooperative, Image, Miscellaneous, Tensor,
    };
    match inst.op {
        Op::TypeImage => (Image, image::image_type(cx, inst)),
        Op::TypeSampledImage => (Image, image::sampled_image_type(cx, inst)),
        Op::ImageTexelPointer | Op::UntypedImageTexelPointerEXT => {
            (Image, image::texel_pointer(cx, inst))
        }
        Op::ExtInstImport => (Rule::Extension, extended::import(cx, inst)),

        Op::FmaKHR => (Arithmetic, arithmetic::uniform(cx, inst, FLOATS)),
        Op(op) if spans(Op::SDot, Op::SUDotAccSat, op) => {
            (Arithmetic, arithmetic::integer_dot(cx, inst))
        }
        Op::FDot2MixAcc32VALVE | Op::FDot2MixAcc16VALVE | Op::FDot4MixAcc32VALVE => {
            (Arithmetic, arithmetic::mixed_dot(cx, inst))
        }
        Op::SatConvertSToU | Op::SatConvertUToS => (Conversion, conversion::saturate(cx, inst)),
        Op::ConvertPtrToU | Op::ConvertUToPtr => (Conversion, conversion::address(cx, inst)),
        Op::PtrCastToGeneric | Op::GenericCastToPtr | Op::GenericCastToPtrExplicit => {
            (Conversion, conversion::generic(cx, inst))
        }
        Op::BitcastExtractEXT => (Conversion, conversion::bitcast_extract(cx, inst)),
        Op::ConvertUToAccelerationStructureKHR => {
            (Conversion, conversion::to_acceleration_structure(cx, inst))
        }
        Op::CopyLogical => (Composite, composite::copy_logical(cx, inst)),
        Op::CompositeConstructReplicateEXT => (Composite, composite::replicate(cx, inst)),

        Op::ControlBarrier | Op::ControlBarrierArriveEXT | Op::ControlBarrierWaitEXT => {
            (Barrier, barrier::control(cx, inst))
        }
        Op::MemoryBarrier | Op::MemoryNamedBarrier => (Barrier, barrier::memory(cx, inst)),
        Op::NamedBarrierInitialize => (Barrier, barrier::initialize(cx, inst)),
        Op::GroupNonUniformRotateKHR => (Rule::Group, group::non_uniform(cx, inst)),
        Op(op) if spans(Op::GroupAsyncCopy, Op::GroupSMax, op) => {
            (Rule::Group, group::uniform(cx, inst))
        }

        Op::DemoteToHelperInvocation | Op::IsHelperInvocationEXT => {
            (Miscellaneous, stage::fragment(cx, inst))
        }
        Op::BeginInvocationInterlockEXT | Op::EndInvocationInterlockEXT => {
            (Miscellaneous, stage::interlock(cx, inst))
        }
        Op::EmitMeshTasksEXT => (Rule::Mesh, mesh::emit_mesh_tasks(cx, inst)),
        Op::SetMeshOutputsEXT => (Rule::Mesh, mesh::set_mesh_outputs(cx, inst)),

        Op::TypeCooperativeMatrixKHR | Op::TypeCooperativeMatrixNV => {
            (Cooperative, cooperative_matrix::check_type(cx, inst))
        }
        Op::CooperativeMatrixLoadKHR | Op::CooperativeMatrixStoreKHR => {
            (Cooperative, cooperative_matrix::transfer(cx, inst))
        }
        Op::CooperativeMatrixLoadNV | Op::CooperativeMatrixStoreNV => {
            (Cooperative, cooperative_matrix::transfer(cx, inst))
        }
        Op::CooperativeMatrixMulAddKHR | Op::CooperativeMatrixMulAddNV => {
            (Cooperative, cooperative_matrix::multiply_add(cx, inst))
        }
        Op::CooperativeMatrixLengthKHR | Op::CooperativeMatrixLengthNV => {
            (Cooperative, cooperative_matrix::length(cx, inst))
        }
        Op::CooperativeMatrixConvertUseEXT | Op::CooperativeMatrixTransposeNV => {
            (Cooperative, cooperative_matrix::convert(cx, inst))
        }
        Op::CooperativeMatrixGetCoordinateEXT => {
            (Cooperative, cooperative_matrix::coordinate(cx, inst))
        }
        Op::CooperativeMatrixReduceEXT => (Cooperative, cooperative_matrix::reduce(cx, inst)),
        Op::CooperativeMatrixPerElementOpEXT => {
            (Cooperative, cooperative_matrix::per_element(cx, inst))
        }
        Op::BitCastArrayQCOM | Op::ExtractSubArrayQCOM => {
            (Cooperative, array_conversion::check(cx, inst))
        }
        Op::CompositeConstructCoopMatQCOM | Op::CompositeExtractCoopMatQCOM => {
            (Cooperative, array_conversion::check(cx, inst))
        }
        Op::CooperativeVectorLoadNV | Op::CooperativeVectorStoreNV => {
            (Cooperative, cooperative_vector::check(cx, inst))
        }
        Op(op)
            if spans(Op::CooperativeVectorMatrixMulNV, Op::CooperativeVectorMatrixMulAddNV, op) =>
        {
            (Cooperative, cooperative_vector::check(cx, inst))
        }

        Op::TypeTensorLayoutNV | Op::TypeTensorViewNV => {
            (Tensor, tensor_addressing::check_type(cx, inst))
        }
        Op(op) if spans(Op::CreateTensorLayoutNV, Op::TensorViewSetStrideNV, op) => {
            (Tensor, tensor_addressing::build(cx, inst))
        }
        Op::TensorViewSetClipNV | Op::TensorLayoutSetBlockSizeNV => {
            (Tensor, tensor_addressing::build(cx, inst))
        }
        Op::CooperativeMatrixLoadTensorNV | Op::CooperativeMatrixStoreTensorNV => {
            (Tensor, tensor_addressing::transfer(cx, inst))
        }
        Op::TypeTensorARM => (Tensor, tensor::check_type(cx, inst)),
        Op::TensorReadARM | Op::TensorWriteARM => (Tensor, tensor::access(cx, inst)),
        Op::TensorQuerySizeARM => (Tensor, tensor::query_size(cx, inst)),
        Op::TypeGraphARM => (Rule::Graph, graph::check_type(cx, inst)),

        Op::ReadClockKHR => (Miscellaneous, miscellaneous::read_clock(cx, inst)),
        Op::AssumeTrueKHR => (Miscellaneous, cx.operands_fit(inst, 0, &[signature::BOOL])),
        Op::ExpectKHR => (Miscellaneous, miscellaneous::expect(cx, inst)),
        Op::AbortKHR => (Miscellaneous, miscellaneous::abort(cx, inst)),
        Op::PredicatedLoadINTEL | Op::PredicatedStoreINTEL => {
            (Rule::Memory, miscellaneous::predicated(cx, inst))
        }
        _ => (Rule::RayTracing, ray::check(cx, inst).unwrap_or(Ok(()))),
    }
}

/// The rules that span instructions. Each costs one test unless the module uses its feature.
pub(crate) fn finish(cx: &Context) {
    built_ins::check(cx);
    if cx.has(Capability::MeshShadingEXT) {
        mesh::finish(cx);
    }
    if cx.has_any(&[
        Capability::TextureSampleWeightedQCOM,
        Capability::TextureBlockMatchQCOM,
        Capability::TextureBlockMatch2QCOM,
    ]) {
        image::check_processed_textures(cx);
    }
    if cx.has_any(&[Capability::CooperativeMatrixKHR, Capability::CooperativeMatrixNV]) {
        cooperative_matrix::check_workgroup_types(cx);
    }
    if cx.has(Capability::GraphARM) {
        graph::check_module(cx);
    }
    if cx.imports.iter().flatten().any(|set| set.is_debug_info()) {
        extended::check_debug_sources(cx);
    }
    if cx.imports.contains(&Some(ExtInstSet::ClspvReflection)) {
        extended::check_clspv_kernels(cx);
    }
    if cx.imports.contains(&Some(ExtInstSet::GraphDebugInfo)) {
        extended::check_graph_debug_info(cx);
    }
}

/// Checks the memory operands at `index` of a load or store whose first operand is its pointer.
fn memory_operands(cx: &Context, inst: Inst, index: usize) -> Check {
    let access = if inst.op.shape().has_result() { Access::Read } else { Access::Write };
    rules::memory_operands(cx, inst, index, access, cx.type_of(inst.id(0))).map(drop)
}
