//! Starts the invocations of a workgroup, and lets them meet.

use sinopia_ir_core::builtin::Uniformity;
use sinopia_ir_core::eval::Numeric;
use sinopia_ir_core::{Builtin, BuiltinValue, Io, Literal, LocalIndex, Op, Type};

use crate::data::Data;
use crate::dispatch::Settings;
use crate::instruction::numerics;
use crate::invocation::Invocation;
use crate::memory::Memory;
use crate::program::Program;
use crate::subgroup::{self, Lane};
use crate::{Error, Report, Result};

/// A dispatch under way.
pub(crate) struct Machine<'p, 'a> {
    pub program: &'p Program<'p>,
    pub settings: &'p Settings,
    pub memory: Memory<'a>,
    pub report: Report,
}

/// Every point below `size`, with `x` changing fastest.
pub(crate) fn grid([width, height, depth]: [u32; 3]) -> impl Iterator<Item = [u32; 3]> {
    let depth = if width == 0 || height == 0 { 0 } else { depth };
    (0..depth).flat_map(move |z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])))
}

/// Where an invocation is in the dispatch.
#[derive(Clone, Copy)]
struct Ids {
    workgroup: [u32; 3],
    local: [u32; 3],
    index: u32,
}

impl<'p> Machine<'p, '_> {
    pub fn run_workgroup(&mut self, workgroup: [u32; 3]) -> Result<()> {
        self.memory.bytes_used = self.memory.bytes_kept;
        self.memory.reserve(self.program.workgroup_bytes)?;
        self.memory.workgroup = vec![0; self.program.workgroup_bytes as usize];
        let mut waiting = Vec::new();
        for (index, local) in (0..).zip(grid(self.program.workgroup_size)) {
            let invocation = self.start(Ids { workgroup, local, index })?;
            waiting.extend(self.resume(invocation)?);
        }
        while !waiting.is_empty() {
            let mut ready = self.meet_in_subgroups(&mut waiting)?;
            if ready.is_empty() {
                ready = std::mem::take(&mut waiting);
                self.pass_barrier(&mut ready)?;
            }
            for invocation in ready {
                waiting.extend(self.resume(invocation)?);
            }
            waiting.sort_by_key(|invocation| invocation.index);
        }
        Ok(())
    }

    fn start(&mut self, ids: Ids) -> Result<Invocation<'p>> {
        let (program, module) = (self.program, &*self.program.module);
        self.memory.push(program.private_bytes)?;
        for &(global, value) in &program.initializers {
            let ty = module.constants.ty(value);
            self.memory.store(module, program.globals[&global], ty, &program.constant(value)?)?;
        }
        let params = &module.functions[program.entry].params;
        let arguments = params.iter().map(|param| self.input(ids, param.ty, param.io));
        let frame = self.call(program.entry, &arguments.collect::<Result<Vec<_>>>()?)?;
        let stack = std::mem::take(&mut self.memory.stack);
        Ok(Invocation { index: ids.index, frame, callers: Vec::new(), stack })
    }

    fn input(&self, ids: Ids, ty: Type, io: Io) -> Result<Data> {
        let Some(builtin) = io.builtin else {
            let members = self.program.module.types.members(ty).iter();
            return members
                .map(|member| self.input(ids, member.ty, member.io))
                .collect::<Result<_>>()
                .map(Data::Composite);
        };
        let (size, counts, lanes) =
            (self.program.workgroup_size, self.settings.workgroups, self.program.subgroup_size);
        let global = [0, 1, 2]
            .map(|axis| ids.workgroup[axis].wrapping_mul(size[axis]).wrapping_add(ids.local[axis]));
        let linear = |[x, y, z]: [u32; 3], [width, height, _]: [u32; 3]| {
            z.wrapping_mul(height).wrapping_add(y).wrapping_mul(width).wrapping_add(x)
        };
        let value = match builtin {
            BuiltinValue::LocalInvocationId => ids.local,
            BuiltinValue::GlobalInvocationId => global,
            BuiltinValue::WorkgroupId => ids.workgroup,
            BuiltinValue::NumWorkgroups => counts,
            BuiltinValue::LocalInvocationIndex => [ids.index; 3],
            BuiltinValue::WorkgroupIndex => [linear(ids.workgroup, counts); 3],
            BuiltinValue::GlobalInvocationIndex => {
                [linear(global, [0, 1, 2].map(|axis| counts[axis].wrapping_mul(size[axis]))); 3]
            }
            BuiltinValue::SubgroupInvocationId => [ids.index % lanes; 3],
            BuiltinValue::SubgroupId => [ids.index / lanes; 3],
            BuiltinValue::SubgroupSize => [lanes; 3],
            BuiltinValue::NumSubgroups => [size.iter().product::<u32>().div_ceil(lanes); 3],
            _ => return Err(Error::Invalid),
        };
        Ok(Numeric::try_from_fn(ty, |axis| Ok(Literal::from(value[axis % 3])))?.into())
    }

    /// In each subgroup, completes the operation that is furthest behind, and takes out those that
    /// waited at it. So invocations that have diverged come together again as soon as they can.
    fn meet_in_subgroups(
        &mut self,
        waiting: &mut Vec<Invocation<'p>>,
    ) -> Result<Vec<Invocation<'p>>> {
        let size = self.program.subgroup_size;
        let mut ready = Vec::new();
        let mut rest = std::mem::take(waiting).into_iter().peekable();
        while let Some(subgroup) = rest.peek().map(|first| first.index / size) {
            let mut members = Vec::new();
            while let Some(invocation) = rest.next_if(|next| next.index / size == subgroup) {
                match awaited(&invocation)?.uniformity() {
                    Some(Uniformity::Barrier) => waiting.push(invocation),
                    Some(Uniformity::Subgroup) => {
                        members.push((self.progress(&invocation), invocation))
                    }
                    _ => return Err(Error::Unsupported(format!("`{}`", awaited(&invocation)?))),
                }
            }
            let (earliest, start) =
                (members.iter().map(|member| &member.0).min().cloned(), ready.len());
            for (progress, invocation) in members {
                if Some(progress) == earliest {
                    ready.push(invocation)
                } else {
                    waiting.push(invocation)
                }
            }
            self.exchange(&mut ready[start..])?;
        }
        waiting.sort_by_key(|invocation| invocation.index);
        Ok(ready)
    }

    fn exchange(&mut self, active: &mut [Invocation<'p>]) -> Result<()> {
        let (mut lanes, mut operands) = (Vec::new(), Vec::new());
        for invocation in &*active {
            self.read_operands(&invocation.frame, &mut operands)?;
            lanes.push(Lane {
                id: invocation.index % self.program.subgroup_size,
                operands: numerics(&operands)?,
            });
        }
        for (own, invocation) in active.iter_mut().enumerate() {
            let ty = invocation.frame.body().ty(invocation.frame.inst);
            let result = subgroup::result(awaited(invocation)?, ty, &lanes, own)?;
            invocation.frame.complete(result.into())?;
        }
        Ok(())
    }

    fn pass_barrier(&mut self, all: &mut [Invocation<'p>]) -> Result<()> {
        let expected = self.program.workgroup_size.iter().product::<u32>() as usize;
        let place = self.progress(&all[0]);
        if all.len() != expected || all.iter().any(|other| self.progress(other) != place) {
            let frame = &all[0].frame;
            let (function, span) = (frame.function.name.clone(), frame.body().span(frame.inst));
            return Err(Error::DivergentBarrier { function, span });
        }
        let mut operands = Vec::new();
        for Invocation { frame, .. } in all {
            self.read_operands(frame, &mut operands)?;
            // Only `workgroupUniformLoad` has an operand.
            let loaded = operands.first().map(|pointer| self.load(frame, pointer.place()?));
            frame.complete(loaded.transpose()?.unwrap_or_default())?;
        }
        Ok(())
    }

    /// How far an invocation has come: each call and loop that it is in, from the outside in, with
    /// the loop's iteration. Those that are at the same dynamic instruction compare equal.
    fn progress(&self, invocation: &Invocation<'p>) -> Vec<(u32, u64)> {
        let mut path = Vec::new();
        for frame in std::iter::once(&invocation.frame).chain(invocation.callers.iter().rev()) {
            let (body, order) = (frame.body(), &self.program.order[&frame.id]);
            path.push((order[frame.inst.index()], 0));
            let around = |&inst: &_| Some(body.control_inst(body.owner(body.block_of(inst)?)?));
            let loops = std::iter::successors(around(&frame.inst), around)
                .filter(|&inst| matches!(body.op(inst), Op::Loop(_)));
            path.extend(loops.map(|inst| (order[inst.index()], frame.iteration(inst))));
        }
        path.reverse();
        path
    }
}

fn awaited(invocation: &Invocation<'_>) -> Result<Builtin> {
    match invocation.frame.body().op(invocation.frame.inst) {
        Op::Builtin(builtin) => Ok(builtin),
        _ => Err(Error::Invalid),
    }
}
