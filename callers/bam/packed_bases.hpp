#pragma once

#include <span>

#include "plait/detail/base/portable.hpp"

namespace plait::bam {

/// Converts BAM's SEQ to plait's base codes, and returns whether any is kSameAsReference.
bool unpack_bases(const u8* packed, std::span<u8> bases);

}  // namespace plait::bam
