#pragma once

#include <span>
#include <string>

#include "callers/model/ploidy_map.hpp"
#include "plait/detail/types/contig.hpp"
#include "src/options/call_settings.hpp"
#include "src/options/pedigree_file.hpp"

namespace plait::options {

/// Applies --ploidy, then the sexes of the pedigree, then --sex, then --ploidy-regions. Each overrides those before it.
model::PloidyMap ploidies_of(const CallSettings& settings, std::span<const Contig> contigs,
                             std::span<const std::string> samples, const Pedigree& pedigree = {});

/// What --sex and the pedigree say of a sample. `auto` gives way to a sex in the pedigree.
struct SexClaim {
  cohort::Sex sex = cohort::Sex::kUnknown;
  bool is_auto = false;
};

std::vector<SexClaim> sex_claims(const CallSettings& settings, std::span<const std::string> samples,
                                 const Pedigree& pedigree);

/// Completes the result of `ploidies_of` for --sex auto, once the model is known.
void set_inferred_sexes(std::span<const Contig> contigs, std::span<const SexClaim> claims,
                        const model::LearntModel& model, model::PloidyMap& map);

/// All that the settings say of a cohort. The caller sets its `sources` and `model`.
cohort::Cohort cohort_of(const CallSettings& settings, std::span<const Contig> contigs, const Pedigree& pedigree);

}  // namespace plait::options
