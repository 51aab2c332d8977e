//! Who uses each id. Few rules ask, so the index is built on the first question.

use super::{Context, Id, Inst};

pub(super) struct Use {
    id: Id,
    offset: u32,
    index: Option<u16>,
}

impl<'a> Context<'a> {
    /// Each instruction that uses `id`, in order, with the index of the operand; a result type has
    /// none.
    pub fn users(&self, id: Id) -> impl Iterator<Item = (Inst<'a>, Option<usize>)> {
        let uses = self.users.get_or_init(|| {
            let mut uses = Vec::new();
            for inst in self.instructions() {
                let offset = inst.offset;
                self.for_each_id(inst, |id, index| {
                    uses.push(Use { id, offset, index: index.map(|index| index as u16) })
                });
            }
            uses.sort_by_key(|entry| entry.id);
            uses
        });
        let own = uses[uses.partition_point(|entry| entry.id < id)..]
            .iter()
            .take_while(move |entry| entry.id == id);
        own.map(|entry| (self.inst_at(entry.offset), entry.index.map(usize::from)))
    }
}
