#pragma once

#include <span>
#include <string>

#include "src/io/vcf/reader.hpp"

namespace plait::recall {

/// The old header, with the `needed` lines and a ##plaitRecall line that records the patch. A needed line whose ID the
/// old header has is not added, but widens the old definition if the two differ.
std::string patched_header(const vcf::VcfReader& old, std::string_view needed, std::span<const std::string> regions,
                           const std::string& command_line);

}  // namespace plait::recall
