#pragma once

#include <span>

#include "plait/detail/base/portable.hpp"

namespace plait::bam {

/// Writes our codes for the bases of BAM's SEQ, and says whether any is kSameAsReference.
bool unpack_bases(const u8* packed, std::span<u8> bases);

}  // namespace plait::bam
