//! Draws a struct as a table of its members and its padding.

use core::fmt::{self, Display, Formatter, Write};

use super::{Kind, Member, Schema, Struct};

/// The bytes in one row of the picture, which is the unit that most rules align to.
const ROW: u32 = 16;

/// A run of a struct's bytes.
pub(super) enum Piece<'a> {
    Member(&'a Member),
    Padding { offset: u32, size: u32 },
}

impl Struct {
    /// The members and the gaps around them, in order. Nothing follows a runtime-sized array.
    pub(super) fn pieces(&self) -> impl Iterator<Item = Piece<'_>> {
        let gap = |offset: u32, end: u32| {
            (end > offset).then(|| Piece::Padding { offset, size: end - offset })
        };
        let start = self.members.first().map_or(self.layout.size, |first| first.layout.offset);
        let rest = self.members.iter().enumerate().flat_map(move |(index, member)| {
            let next =
                self.members.get(index + 1).map_or(self.layout.size, |next| next.layout.offset);
            let after = gap(member.layout.offset.saturating_add(member.ty.layout.size), next);
            [Some(Piece::Member(member)), after.filter(|_| !member.ty.is_runtime_sized())]
        });
        core::iter::once(gap(0, start)).chain(rest).flatten()
    }
}

impl Schema {
    /// One of the schema's structs as a table. The picture in it shows which of the bytes of a
    /// 16-byte row a member (`#`) or padding (`.`) falls on.
    pub fn draw<'a>(&'a self, structure: &'a Struct) -> impl Display + 'a {
        fmt::from_fn(move |f| {
            let Struct { name, layout, .. } = structure;
            let name = name.escape_debug();
            writeln!(f, "struct {name}: size {}, align {}", layout.size, layout.align)?;
            writeln!(f, "  offset     size  align  |0   4   8   12  |")?;
            structure.pieces().try_for_each(|piece| match piece {
                Piece::Member(member) => self.draw_member(f, member),
                Piece::Padding { offset, size } => {
                    writeln!(
                        f,
                        "{offset:>8} {size:>8}         |{}|  padding",
                        picture(offset, size, '.')
                    )
                }
            })
        })
    }

    fn draw_member(
        &self,
        f: &mut Formatter<'_>,
        Member { name, layout, ty }: &Member,
    ) -> fmt::Result {
        let (offset, size, align) = (layout.offset, ty.layout.size, layout.align);
        write!(f, "{offset:>8} {size:>8} {align:>6}  |{}|  ", picture(offset, size, '#'))?;
        write!(f, "{}: {}", name.escape_debug(), self.display(ty))?;
        let (stride, used) = match ty.kind {
            Kind::Array { ref element, stride, .. } => (stride, element.layout.size),
            Kind::Matrix { scalar, rows, stride, .. } => {
                (stride, u32::from(scalar.bytes()) * u32::from(rows))
            }
            _ => return writeln!(f),
        };
        match stride.saturating_sub(used) {
            0 => writeln!(f, ", stride {stride}"),
            padding => writeln!(f, ", stride {stride}, of which {padding} is padding"),
        }
    }
}

fn picture(offset: u32, size: u32, mark: char) -> impl Display {
    let covers = move |column: u32| column.wrapping_sub(offset) % ROW < size;
    fmt::from_fn(move |f| {
        (0..ROW).try_for_each(|c| f.write_char(if covers(c) { mark } else { ' ' }))
    })
}
