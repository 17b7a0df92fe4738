#pragma once

#include <span>
#include <string>
#include <vector>

#include "callers/records/forced_sites.hpp"
#include "src/io/fasta/reference.hpp"

namespace plait::options {

/// The sites of a VCF or BCF file in any order, normalised and sorted. Records that then start at one base are one
/// site.
std::vector<records::ForcedSite> read_forced_sites(const std::string& path, std::span<const Contig> contigs,
                                                   const fasta::Reference& reference);

}  // namespace plait::options
