//! How a rule says that it is broken, and how follow-on faults are kept out of the report.

use std::borrow::Cow;
use std::fmt;

use rustc_hash::FxHashSet;

use crate::context::{Context, Id, Inst};
use crate::{Remedy, Rule};

/// What a rule returns.
pub(crate) type Check<T = ()> = Result<T, Fault>;

/// A broken rule. It is boxed so that a passing [`Check`] fits a register.
pub(crate) struct Fault(Box<Finding>);

pub(crate) struct Finding {
    /// `None` stands for the rule of the family that reports it.
    pub rule: Option<Rule>,
    /// Ids in it are still marked numbers: see [`Id`].
    pub message: String,
    pub vuid: Option<Cow<'static, str>>,
    /// The instruction's position in words; 0 stands for the one being checked, or the module.
    pub offset: u32,
    /// The entry point that makes the instruction wrong, as an index.
    pub entry_point: Option<u32>,
    pub remedy: Option<Remedy>,
}

/// The full name of one of Vulkan's standalone SPIR-V rules.
macro_rules! standalone {
    ($name:literal) => {
        concat!("VUID-StandaloneSpirv-", $name)
    };
}

/// A [`Fault`] with a formatted message, after `vuid "None-04633",` for a standalone Vulkan rule.
macro_rules! fault {
    (vuid $vuid:literal, $($message:tt)+) => {
        $crate::fault::fault!($($message)+).vuid($crate::fault::standalone!($vuid))
    };
    ($($message:tt)+) => {
        $crate::fault::Fault::new(format_args!($($message)+))
    };
}

/// Returns a [`fault!`].
macro_rules! bail {
    ($($fault:tt)+) => {
        return Err($crate::fault::fault!($($fault)+))
    };
}

/// Returns a [`fault!`] unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($fault:tt)+) => {
        if !$condition {
            $crate::fault::bail!($($fault)+);
        }
    };
}

pub(crate) use {bail, ensure, fault, standalone};

/// There are no more of `what` than one of the universal limits, which `flag` raises.
#[inline]
pub(crate) fn ensure_within(count: usize, limit: u32, what: &str, flag: &'static str) -> Check {
    if count > limit as usize {
        let fault = fault!("{count} {what} are more than the limit of {limit}");
        return Err(fault.rule(Rule::Limit).remedy(Remedy::flag(flag)));
    }
    Ok(())
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn new(message: fmt::Arguments<'_>) -> Fault {
        let message = fmt::format(message);
        Fault(Box::new(Finding {
            rule: None,
            message,
            vuid: None,
            offset: 0,
            entry_point: None,
            remedy: None,
        }))
    }

    /// Sets the full VUID. It is dropped outside Vulkan, so shared rules can always give it.
    #[cold]
    pub fn vuid(mut self, vuid: impl Into<Cow<'static, str>>) -> Fault {
        self.0.vuid = Some(vuid.into());
        self
    }

    #[cold]
    pub fn maybe_vuid(self, vuid: Option<&'static str>) -> Fault {
        match vuid {
            Some(vuid) => self.vuid(vuid),
            None => self,
        }
    }

    #[cold]
    pub fn rule(mut self, rule: Rule) -> Fault {
        self.0.rule = Some(rule);
        self
    }

    /// Blames another instruction than the one being checked.
    #[cold]
    pub fn at(mut self, inst: Inst) -> Fault {
        self.0.offset = inst.offset;
        self
    }

    /// Blames `inst` unless another instruction is blamed already.
    #[cold]
    pub fn or_at(self, inst: Inst) -> Fault {
        if self.0.offset == 0 { self.at(inst) } else { self }
    }

    #[cold]
    pub fn remedy(mut self, remedy: Remedy) -> Fault {
        self.0.remedy = Some(remedy);
        self
    }

    #[cold]
    pub fn reached_from(mut self, entry_point: u32) -> Fault {
        self.0.entry_point = Some(entry_point);
        self
    }
}

/// Prints alternatives as `a, b or c`.
pub(crate) struct OneOf<I>(pub I);

impl<I: IntoIterator<Item: fmt::Display> + Clone> fmt::Display for OneOf<I> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let count = self.0.clone().into_iter().count();
        self.0.clone().into_iter().enumerate().try_for_each(|(index, item)| match index {
            0 => write!(f, "{item}"),
            _ if index + 1 == count => write!(f, " or {item}"),
            _ => write!(f, ", {item}"),
        })
    }
}

/// The faults found so far.
#[derive(Default)]
pub(crate) struct Findings {
    pub list: Vec<Finding>,
    pub truncated: bool,
    /// The results of faulty instructions. Whatever goes wrong with their users is no news.
    tainted: FxHashSet<Id>,
    /// A finding is listed once for each instruction, or for each function if an entry point is its
    /// cause.
    seen: FxHashSet<(u32, String)>,
    /// The instructions found to use a tainted id. One can have a fault in each of its operands.
    excused: FxHashSet<u32>,
}

impl Context<'_> {
    /// Records the outcome of a check on `inst`, under `rule` unless the fault names its own.
    #[inline]
    pub fn report(&self, inst: Inst, rule: Rule, check: Check) {
        if let Err(fault) = check {
            self.record(inst.offset, rule, fault);
        }
    }

    /// Like [`Context::report`], and keeps quiet about what then goes wrong with the result's
    /// users.
    #[inline]
    pub fn reject(&self, inst: Inst, rule: Rule, check: Check) {
        if let Err(fault) = check {
            let spoils_result = fault.0.entry_point.is_none();
            self.record(inst.offset, rule, fault);
            if spoils_result {
                self.taint(inst.result);
            }
        }
    }

    pub fn taint(&self, id: Id) {
        if id != Id::NONE {
            self.findings.borrow_mut().tainted.insert(id);
        }
    }

    #[cold]
    #[inline(never)]
    fn record(&self, offset: u32, rule: Rule, Fault(mut finding): Fault) {
        let mut findings = self.findings.borrow_mut();
        if findings.truncated || findings.excused.contains(&offset) {
            return;
        }
        finding.rule.get_or_insert(rule);
        if finding.offset == 0 {
            finding.offset = offset;
        }
        let function = finding.entry_point.and_then(|_| self.function_at(finding.offset));
        let place = function.map_or(finding.offset, |index| self.functions[index].offset);
        let key = (place, finding.message.clone());
        if findings.seen.contains(&key) {
            return;
        }
        if self.uses_any(offset, &findings.tainted) {
            findings.excused.insert(offset);
        } else if findings.list.len() >= self.options.max_errors.max(1) {
            findings.truncated = true;
        } else {
            findings.seen.insert(key);
            findings.list.push(*finding);
        }
    }

    fn uses_any(&self, offset: u32, tainted: &FxHashSet<Id>) -> bool {
        let mut found = false;
        if !tainted.is_empty() {
            self.for_each_id(self.inst_at(offset), |id, _| {
                found |= tainted.contains(&id) || tainted.contains(&self.type_of(id).id);
            });
        }
        found
    }
}
