//! Diagnostic filters: how severe each rule is at each place in the text.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;
use sinopia_ir_core::Span;

use crate::diagnostic::{Diagnostic, Result, Severity, Sink, one_of};
use crate::syntax::ast::{Ast, Attribute, AttributeArguments, DeclKind, DiagnosticControl, Ident};

/// A rule whose severity a filter can change.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Rule {
    DerivativeUniformity,
    SubgroupUniformity,
    SubgroupMatrixUniformity,
    UnreachableCode,
}

impl Rule {
    pub(crate) const ALL: [Self; 4] = [
        Self::DerivativeUniformity,
        Self::SubgroupUniformity,
        Self::SubgroupMatrixUniformity,
        Self::UnreachableCode,
    ];

    pub(crate) const fn name(self) -> &'static str {
        match self {
            Self::DerivativeUniformity => "derivative_uniformity",
            Self::SubgroupUniformity => "subgroup_uniformity",
            Self::SubgroupMatrixUniformity => "chromium.subgroup_matrix_uniformity",
            Self::UnreachableCode => "chromium.unreachable_code",
        }
    }

    const fn default_level(self) -> Level {
        Some(if matches!(self, Self::UnreachableCode) {
            Severity::Warning
        } else {
            Severity::Error
        })
    }
}

/// The severity of a rule, or `None` where it is off.
pub(crate) type Level = Option<Severity>;

/// The filters of a module.
#[derive(Debug, Default)]
pub(crate) struct Filters {
    ranges: [Vec<(Span, Level)>; Rule::ALL.len()],
}

const LEVELS: [(&str, Level); 4] = [
    ("error", Some(Severity::Error)),
    ("warning", Some(Severity::Warning)),
    ("info", Some(Severity::Info)),
    ("off", None),
];

/// How filters are written, which decides whether a rule may be named twice.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Directives,
    Attributes,
}

impl Filters {
    /// Checks every `diagnostic` directive and attribute, and that statements have no other.
    pub(crate) fn collect(ast: &Ast<'_>, sink: &mut Sink) -> Self {
        let mut filters = Self::default();
        let everything = Span::new(0, u32::MAX);
        filters.add(ast, sink, Form::Directives, everything, ast.global_filters.iter().copied());
        for decl in ast.decls.values() {
            if let DeclKind::Function(function) = &decl.kind {
                let controls = ast[function.attributes].iter().filter_map(control);
                filters.add(ast, sink, Form::Attributes, function.span, controls);
            }
        }
        for statement in &ast.statement_attributes {
            let attributes = &ast[statement.attributes];
            for other in attributes.iter().filter(|attribute| control(attribute).is_none()) {
                let message =
                    format!("`@{}` cannot be applied to a statement", other.name.spelling());
                let error = Diagnostic::error(other.span, message);
                sink.report(error.with_note("statements take only `@diagnostic`"));
            }
            let controls = attributes.iter().filter_map(control);
            filters.add(ast, sink, Form::Attributes, statement.range, controls);
        }
        filters
    }

    /// Adds the filters that share one range.
    fn add(
        &mut self,
        ast: &Ast<'_>,
        sink: &mut Sink,
        form: Form,
        range: Span,
        controls: impl Iterator<Item = DiagnosticControl>,
    ) {
        let mut seen = FxHashMap::default();
        for DiagnosticControl { severity, category, rule } in controls {
            if sink.is_full() {
                return;
            }
            let Ok(level) = level_named(ast, sink, severity) else { continue };
            let span = category.map_or(rule.span, |category| category.span.to(rule.span));
            let name = match category {
                Some(category) => format!("{}.{}", &ast[category.symbol], &ast[rule.symbol]),
                None => ast[rule.symbol].to_owned(),
            };
            let key = (category.map(|category| category.symbol), rule.symbol);
            if let Some((earlier, earlier_level)) = seen.insert(key, (span, level)) {
                if form == Form::Attributes || level != earlier_level {
                    let error = Diagnostic::error(
                        span,
                        format!("two filters set the severity of `{name}`"),
                    );
                    sink.report(error.with_related(earlier, "the other one"));
                }
            } else if let Some(&known) = Rule::ALL.iter().find(|known| known.name() == name) {
                self.ranges[known as usize].push((range, level));
            } else if (category.is_none() || name.starts_with("chromium."))
                && sink.has_room_for(Severity::Warning)
            {
                // Rules in other categories belong to other tools.
                let warning =
                    Diagnostic::warning(span, format!("unknown diagnostic rule `{name}`"));
                sink.report(warning.with_suggestion(&name, Rule::ALL.map(Rule::name)));
            }
        }
    }

    /// Flattens the filters of one rule, to look places up in.
    pub(crate) fn levels(&self, rule: Rule) -> Levels {
        let mut ranges = self.ranges[rule as usize].clone();
        ranges.sort_by_key(|(range, _)| (range.start, Reverse(range.end)));
        let mut levels = Levels { default: rule.default_level(), changes: Vec::new() };
        let mut open = Vec::new();
        for (range, level) in ranges {
            levels.close_up_to(range.start, &mut open);
            open.push((range.end, level));
            levels.changes.push((range.start, level));
        }
        levels.close_up_to(u32::MAX - 1, &mut open);
        levels
    }
}

fn control(attribute: &Attribute) -> Option<DiagnosticControl> {
    match attribute.arguments {
        AttributeArguments::Diagnostic(control) => Some(control),
        _ => None,
    }
}

fn level_named(ast: &Ast<'_>, sink: &mut Sink, word: Ident) -> Result<Level> {
    let text = &ast[word.symbol];
    LEVELS.iter().find(|(name, _)| *name == text).map(|&(_, level)| level).ok_or_else(|| {
        let error = Diagnostic::error(word.span, format!("unknown severity `{text}`"));
        sink.report(error.with_help(format!("write {}", one_of(LEVELS.map(|(name, _)| name)))))
    })
}

/// The level of one rule throughout the text.
pub(crate) struct Levels {
    default: Level,
    /// The offsets from which on a level holds, in order.
    changes: Vec<(u32, Level)>,
}

impl Levels {
    fn close_up_to(&mut self, offset: u32, open: &mut Vec<(u32, Level)>) {
        while let Some((end, _)) = open.pop_if(|(end, _)| *end <= offset) {
            self.changes.push((end, open.last().map_or(self.default, |&(_, level)| level)));
        }
    }

    /// The level that the nearest filter around `place` sets.
    pub(crate) fn at(&self, place: Span) -> Level {
        let passed = self.changes.partition_point(|&(start, _)| start <= place.start);
        self.changes[..passed].last().map_or(self.default, |&(_, level)| level)
    }

    pub(crate) fn is_off_everywhere(&self) -> bool {
        self.at(Span::NONE).is_none() && self.changes.iter().all(|(_, level)| level.is_none())
    }
}
