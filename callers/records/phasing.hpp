#pragma once
// Phases the heterozygous calls of a diploid window, where fragments link them.

#include "callers/records/site_record.hpp"

namespace plait::records {

PLAIT_HD inline void unphase(FlatRecord record) {
  sort_genotype(record.genotype());
  record->phase_set = {};
  record->side = 0;
}

/// The other phase may be missing from the haplotypes, so its low posterior means nothing without a shared fragment.
template <LaneGroup Lanes>
PLAIT_HD bool share_a_fragment(Lanes lanes, int fragments, RecordSupport a, RecordSupport b) {
  return first_where(lanes, {0, fragments}, [=](int i) { return a.by_fragment[i] >= 0 && b.by_fragment[i] >= 0; }) <
         fragments;
}

/// Whether the called phase of two heterozygous sites is far more probable than the other.
PLAIT_HD inline bool is_phase_clear(const genotype::Site& a, const genotype::Site& b,
                                    const genotype::WindowGenotypes& sample) {
  constexpr double kMinPhaseOdds = 100;
  const auto like = [&](const genotype::Site& site, int copy) {
    return site.carriers[site.allele_of[sample.members()[copy]]];
  };
  // The posterior of the genotypes with one haplotype from each mask.
  const auto posterior = [&](u64 firsts, u64 seconds) {
    Wide sum;
    for (; firsts != 0; firsts &= firsts - 1) {
      for (u64 left = seconds; left != 0; left &= left - 1)
        sum += sample.final[pair_index(lowest_bit(firsts), lowest_bit(left))];
    }
    return sum;
  };
  return posterior(like(a, 0) & like(b, 0), like(a, 1) & like(b, 1)) >=
         Wide(kMinPhaseOdds) * posterior(like(a, 0) & like(b, 1), like(a, 1) & like(b, 0));
}

/// `drafts` are in order, and unphased. The first genotype of a phase set keeps its alleles ascending.
template <LaneGroup Lanes>
PLAIT_HD void phase_records(Lanes lanes, const genotype::WindowGenotypes& genotyped,
                            std::span<const SiteRecord> drafts) {
  const auto descends = [&](const SiteRecord& draft) {
    const genotype::Site& site = genotyped.sites[draft.site];
    return site.allele_of[genotyped.members()[0]] > site.allele_of[genotyped.members()[1]];
  };
  const SiteRecord* first = nullptr;
  const SiteRecord* last = nullptr;
  for (const SiteRecord& draft : drafts) {
    const std::span<int> genotype = draft.record.genotype();
    if (!draft.record->varies || genotype.size() != 2 || genotype[0] == genotype[1]) continue;
    if (last != nullptr && share_a_fragment(lanes, genotyped.fragments.count(), last->support, draft.support) &&
        is_phase_clear(genotyped.sites[last->site], genotyped.sites[draft.site], genotyped)) {
      lanes.once([&] {
        draft.record->phase_set = first->record->phase_set = {first->record->ref, first->record.alleles()[1].events};
        if (descends(draft) == descends(*first)) return;
        const int lower = genotype[0];
        genotype[0] = genotype[1];
        genotype[1] = lower;
      });
    } else {
      first = &draft;
    }
    lanes.once([&] { draft.record->side = descends(*first) ? -1 : 1; });
    last = &draft;
  }
}

}  // namespace plait::records
