//! Entry points and their execution modes.

use rspirv::spirv::{BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, Op};
use sinopia_ir_core::{
    AddressSpace, BuiltinValue, Const, DepthMode, EntryGlobals, EntryPoint, Global, Interlock, Io,
    Scalar, Stage, Type,
};
use smallvec::SmallVec;

use crate::printer::{Printer, Word};
use crate::requirements::MAXIMAL_RECONVERGENCE;
use crate::section::Section;

fn interlock_mode(interlock: Interlock) -> (ExecutionMode, Capability) {
    use {Capability as C, ExecutionMode as M, Interlock::*};
    match interlock {
        PixelOrdered => (M::PixelInterlockOrderedEXT, C::FragmentShaderPixelInterlockEXT),
        PixelUnordered => (M::PixelInterlockUnorderedEXT, C::FragmentShaderPixelInterlockEXT),
        SampleOrdered => (M::SampleInterlockOrderedEXT, C::FragmentShaderSampleInterlockEXT),
        SampleUnordered => (M::SampleInterlockUnorderedEXT, C::FragmentShaderSampleInterlockEXT),
        ShadingRateOrdered => {
            (M::ShadingRateInterlockOrderedEXT, C::FragmentShaderShadingRateInterlockEXT)
        }
        ShadingRateUnordered => {
            (M::ShadingRateInterlockUnorderedEXT, C::FragmentShaderShadingRateInterlockEXT)
        }
    }
}

impl Printer<'_> {
    /// Every `OpEntryPoint`, and then every execution mode. All functions have been printed.
    pub fn entry_points(&mut self) -> Section {
        let module = self.module;
        let lists_all = self.options.version >= (1, 4);
        let is_listed = |global: &Global| {
            lists_all
                || matches!(
                    module.pointer_of(global).space,
                    AddressSpace::Input | AddressSpace::Output
                )
        };
        // A lone entry point reaches all that was printed.
        let several = module.entry_points().nth(1).map(|_| EntryGlobals::new(module, is_listed));
        let printed = std::mem::take(&mut self.globals);
        let mut out = Section::with_capacity(128);
        let mut depth_outputs = SmallVec::<[_; 4]>::new();
        for (handle, function, entry) in module.entry_points() {
            let reached = several.as_ref().map(|globals| globals.of(handle));
            let model = match entry.stage {
                Stage::Vertex => ExecutionModel::Vertex,
                Stage::Fragment => ExecutionModel::Fragment,
                Stage::Compute => ExecutionModel::GLCompute,
            };
            let open =
                out.open(Op::EntryPoint as u16, [model as u32, self.ids.functions[handle.index()]]);
            out.push_text(&function.name);
            let mut depth = None;
            for &id in reached.as_deref().unwrap_or(&printed) {
                let global = &module.globals[id];
                if global.io.builtin == Some(BuiltinValue::FragDepth) {
                    depth = Some(&global.io);
                }
                if is_listed(global) {
                    out.push(self.global_id(id));
                }
            }
            out.close(open);
            depth_outputs.push(depth);
        }
        self.globals = printed;
        for ((handle, _, entry), depth) in module.entry_points().zip(depth_outputs) {
            self.execution_modes(&mut out, self.ids.functions[handle.index()], entry, depth);
        }
        out
    }

    fn execution_modes(
        &mut self,
        out: &mut Section,
        id: Word,
        entry: &EntryPoint,
        depth: Option<&Io>,
    ) {
        let mut mode = |mode: ExecutionMode| out.emit(Op::ExecutionMode, [id, mode as u32]);
        if entry.stage == Stage::Fragment {
            mode(ExecutionMode::OriginUpperLeft);
            if let Some(depth) = depth {
                mode(ExecutionMode::DepthReplacing);
                match depth.depth_mode {
                    Some(DepthMode::Less) => mode(ExecutionMode::DepthLess),
                    Some(DepthMode::Greater) => mode(ExecutionMode::DepthGreater),
                    None => {}
                }
            }
        }
        if let Some((interlock, capability)) = entry.interlock.map(interlock_mode) {
            self.require(capability);
            mode(interlock);
        }
        if self.options.maximal_reconvergence {
            self.require_extension(MAXIMAL_RECONVERGENCE);
            mode(ExecutionMode::MaximallyReconvergesKHR);
        }
        if let Some(size) = entry.workgroup_size {
            self.workgroup_size(out, id, size);
        }
    }

    fn workgroup_size(&mut self, out: &mut Section, id: Word, size: [Const; 3]) {
        let known = size.map(|extent| self.module.constants.as_index(extent));
        let is_specialized = known.contains(&None);
        if is_specialized && self.options.version >= (1, 6) {
            let [x, y, z] = size.map(|extent| self.constant_id(extent));
            return out.emit(Op::ExecutionModeId, [id, ExecutionMode::LocalSizeId as u32, x, y, z]);
        }
        let [x, y, z] = known.map(|extent| extent.unwrap_or(1));
        out.emit(Op::ExecutionMode, [id, ExecutionMode::LocalSize as u32, x, y, z]);
        if !is_specialized {
            return;
        }
        // Before Vulkan 1.3 only a decorated constant can specialize the size, for the whole
        // module.
        if self.module.entry_points().filter(|(.., entry)| entry.stage == Stage::Compute).count()
            > 1
        {
            self.not_raised(
                "specialized workgroup size for one of several entry points before version 1.6",
            );
        }
        let extents = size.map(|extent| self.constant_id(extent));
        let vector = self.declare_constant(
            Op::SpecConstantComposite,
            Type::vector(Scalar::U32, 3),
            &extents,
        );
        self.decorate(vector, Decoration::BuiltIn, [BuiltIn::WorkgroupSize as u32]);
    }
}
