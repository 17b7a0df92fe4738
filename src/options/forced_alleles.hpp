#pragma once

#include <span>
#include <string>
#include <vector>

#include "callers/records/forced_sites.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::options {

/// Reads the sites to force-call from a VCF or BCF file in any order. They are left-aligned and sorted, and records
/// that then start at the same base are merged.
std::vector<records::ForcedSite> read_forced_sites(const std::string& path, std::span<const Contig> contigs,
                                                   const fasta::Reference& reference);

}  // namespace plait::options
