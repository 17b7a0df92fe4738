#pragma once

#include <span>

#include "callers/records/site_record.hpp"

namespace plait::records {

/// Phases the diploid samples' heterozygous calls as their chosen sets have them. A phase set goes on from one to the
/// next if a fragment shows both and the other phase has a posterior under 1%.
void phase_records(const genotype::WindowGenotypes& genotyped, std::span<SiteRecord> records);

}  // namespace plait::records
