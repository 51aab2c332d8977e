//! Capabilities and extensions as bit sets.

use std::fmt;

use crate::generated::enumerants::CAPABILITY_LIMIT;
use crate::generated::names::EXTENSIONS;
use crate::{Capability, Extension, OperandKind};

/// A set of capabilities, with one bit for each value.
#[derive(Clone, PartialEq, Eq)]
pub struct CapabilitySet([u64; CAPABILITY_LIMIT.div_ceil(64)]);

impl CapabilitySet {
    /// The empty set.
    pub const fn new() -> Self {
        Self([0; _])
    }

    /// Adds a capability and all that it implies, as `OpCapability` does. Unknown values are
    /// ignored.
    pub fn declare(&mut self, capability: Capability) {
        if let Some(info) = capability.info().filter(|_| !self.contains(capability)) {
            self.0[capability.0 as usize / 64] |= 1 << (capability.0 % 64);
            info.requires.capabilities.iter().for_each(|&implied| self.declare(implied));
        }
    }

    /// Whether the capability is in the set.
    #[inline]
    pub fn contains(&self, capability: Capability) -> bool {
        self.0
            .get(capability.0 as usize / 64)
            .is_some_and(|bits| bits >> (capability.0 % 64) & 1 != 0)
    }

    /// Whether one of the capabilities is in the set.
    #[inline]
    pub fn contains_any(&self, capabilities: &[Capability]) -> bool {
        capabilities.iter().any(|&capability| self.contains(capability))
    }

    /// The members, by rising value.
    pub fn iter(&self) -> impl Iterator<Item = Capability> {
        let all = OperandKind::Capability.enumerants().iter().map(|info| Capability(info.value));
        all.filter(|&capability| self.contains(capability))
    }
}

impl Default for CapabilitySet {
    fn default() -> Self {
        Self::new()
    }
}

impl fmt::Debug for CapabilitySet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

/// A set of extensions, with one bit for each.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ExtensionSet([u64; EXTENSIONS.len().div_ceil(64)]);

impl ExtensionSet {
    /// The empty set.
    pub const fn new() -> Self {
        Self([0; _])
    }

    /// Adds an extension.
    pub fn insert(&mut self, extension: Extension) {
        self.0[extension as usize / 64] |= 1 << (extension as usize % 64);
    }

    /// Whether the extension is in the set.
    #[inline]
    pub fn contains(&self, extension: Extension) -> bool {
        self.0[extension as usize / 64] >> (extension as usize % 64) & 1 != 0
    }

    /// Whether one of the extensions is in the set.
    #[inline]
    pub fn contains_any(&self, extensions: &[Extension]) -> bool {
        extensions.iter().any(|&extension| self.contains(extension))
    }

    /// The members, by name.
    pub fn iter(&self) -> impl Iterator<Item = Extension> {
        EXTENSIONS
            .iter()
            .map(|&(_, extension)| extension)
            .filter(|&extension| self.contains(extension))
    }
}

impl fmt::Debug for ExtensionSet {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_set().entries(self.iter()).finish()
    }
}

impl Extension {
    /// The extension that `OpExtension` names with this string.
    pub fn from_name(name: &str) -> Option<Extension> {
        EXTENSIONS
            .binary_search_by_key(&name, |&(name, _)| name)
            .ok()
            .map(|index| EXTENSIONS[index].1)
    }

    /// The string that `OpExtension` takes.
    pub fn name(self) -> &'static str {
        EXTENSIONS[self as usize].0
    }
}

impl fmt::Display for Extension {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
