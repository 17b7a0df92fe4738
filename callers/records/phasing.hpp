#pragma once

#include <span>

#include "callers/records/site_record.hpp"

namespace plait::records {

/// Phases the heterozygous calls of a diploid sample as its called haplotypes have them. A phase set extends to the
/// next call if a fragment covers both, and the other phase is at least 100 times less probable.
void phase_records(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord> records);

}  // namespace plait::records
