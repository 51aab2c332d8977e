//! `sinopia layout`.

use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, TypedValueParser};
use serde::Serialize;
use sinopia::layout::{Layout, MemberLayout, Rules, Struct};
use sinopia::reflect;

use crate::output;
use crate::report::{Format, Report, Status};
use crate::source::SourceFlags;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// WGSL or IR text; - is standard input
    file: PathBuf,

    /// Lay the structs out by these rules [default: WGSL's, or those that IR text gives]
    #[arg(long, value_parser = rules())]
    rules: Option<Rules>,

    /// Write code for the host in place of the tables
    #[arg(long, value_enum, conflicts_with = "format")]
    emit: Option<Emit>,

    /// How to show the structs
    #[arg(long, value_enum, default_value_t)]
    format: Format,

    /// Write to this file, or to standard output for -
    #[arg(short, long, value_name = "FILE", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    source: SourceFlags,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Emit {
    /// `#[repr(C)]` structs for bytemuck, with their padding spelt out
    Rust,
}

fn rules() -> impl TypedValueParser<Value = Rules> {
    PossibleValuesParser::new(Rules::ALL.map(Rules::name))
        .try_map(|name| Rules::from_name(&name).ok_or("no such rules"))
}

pub fn run(args: Args) -> Status {
    match describe(&args) {
        Ok(warnings) => warnings.finish(),
        Err(report) => {
            let printed = report.print(&args.file, args.format);
            printed.unwrap_or_else(|error| output::stdout_failed(error).finish())
        }
    }
}

fn describe(args: &Args) -> Result<Report, Report> {
    crate::destination::check_one(&args.file, &args.output)?;
    let source = args.source.read(&args.file)?;
    let (shader, warnings) = source.parse(false).map_err(|errors| source.report(&errors))?;
    let laid_out = reflect::layouts(shader.module(), args.rules);
    let (schema, order) = laid_out.map_err(|error| Report::rejected(&args.file, error))?;
    let structs = order.iter().map(|&index| &schema.structs()[index]);
    let text = match (args.emit, args.format) {
        (Some(Emit::Rust), _) => schema.rust().to_string(),
        (None, Format::Text) => {
            structs.map(|it| schema.draw(it).to_string()).collect::<Vec<_>>().join("\n")
        }
        (None, Format::Json) => json(structs),
    };
    output::write(&args.output, text.as_bytes())?;
    Ok(source.report(&warnings))
}

fn json<'a>(structs: impl Iterator<Item = &'a Struct>) -> String {
    #[derive(Serialize)]
    struct File<'a> {
        structs: Vec<Whole<'a>>,
    }
    #[derive(Serialize)]
    struct Whole<'a> {
        name: &'a str,
        #[serde(flatten)]
        layout: Layout,
        members: Vec<Part<'a>>,
    }
    #[derive(Serialize)]
    struct Part<'a> {
        name: &'a str,
        #[serde(flatten)]
        layout: MemberLayout,
    }
    let whole = |Struct { name, layout, members }: &'a Struct| {
        let members = members.iter().map(|it| Part { name: &it.name, layout: it.layout }).collect();
        Whole { name, layout: *layout, members }
    };
    let file = File { structs: structs.map(whole).collect() };
    serde_json::to_string(&file).expect("names and numbers are JSON") + "\n"
}
