//! Size, alignment, offset and stride of shader types under WGSL, std140, std430 and scalar rules.

#![forbid(unsafe_code)]
