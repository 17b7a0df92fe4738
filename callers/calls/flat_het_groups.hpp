#pragma once
// What phasing across windows needs of one window, as numbers in one piece of memory: its groups of heterozygous
// records, and which haplotype each fragment favours there.

#include "callers/phase/het_groups.hpp"
#include "callers/records/site_record.hpp"

namespace plait::calls {

/// Its links follow it. Positions are the window's.
struct FlatHetGroup {
  records::PhaseSet first;
  int last_pos;
  int side;     ///< of its records
  int quality;  ///< the highest GQ among them
  u64 link_count;
};

/// The Phred odds that a fragment is from one of the `firsts` haplotypes and not the `seconds`; 0 if it hardly tells.
PLAIT_HD inline int link_phred(const fragments::Fragments& fragments, int fragment, u64 events, u64 firsts,
                               u64 seconds) {
  if ((fragments[fragment].covered & events) == 0) return 0;
  const int phred = phred_of(fragments.best_on(fragment, seconds) / fragments.best_on(fragment, firsts));
  return max_of(phred, -phred) < phase::kLeastLink ? 0 : clamp_to(phred, -phase::kMostLink, phase::kMostLink);
}

/// `drafts` are in order, and phased within the window.
template <LaneGroup Lanes>
PLAIT_OUTLINED std::span<const std::byte> make_het_groups(Lanes lanes, Workspace& memory,
                                                          const genotype::WindowGenotypes& genotyped,
                                                          std::span<const records::SiteRecord> drafts) {
  const auto starts_group = [](const records::SiteRecord& draft) {
    const Range set = draft.record->phase_set.ref;
    return draft.record->side != 0 && (set.empty() || set.begin == draft.record->ref.begin);
  };
  const fragments::Fragments& fragments = genotyped.fragments;
  const std::size_t groups =
      count_where(lanes, size_of(drafts), [&](int index) { return starts_group(drafts[index]); });
  if (groups == 0) return {};
  std::byte* bytes =
      memory.take<std::byte>(groups * (sizeof(FlatHetGroup) + (fragments.count() * sizeof(phase::Link)))).data();
  int* phreds = memory.take<int>(fragments.count()).data();
  std::size_t used = 0;
  for (int first = 0; first < size_of(drafts); ++first) {
    if (!starts_group(drafts[first])) continue;
    const records::FlatRecord lead = drafts[first].record;
    u64 events = 0;
    std::array<u64, 2> alike = {~u64{0}, ~u64{0}};
    int last_pos = 0;
    int quality = 0;
    for (int index = first; index < size_of(drafts) && (index == first || !starts_group(drafts[index])); ++index) {
      if (drafts[index].record->side == 0) continue;
      const genotype::Site& site = genotyped.sites[drafts[index].site];
      for (int copy = 0; copy < 2; ++copy) alike[copy] &= site.carriers[site.allele_of[genotyped.members()[copy]]];
      events |= drafts[index].support.events;
      last_pos = drafts[index].record->ref.begin;
      quality = max_of(quality, drafts[index].record->genotype_quality);
    }
    lanes.each(fragments.count(),
               [&](int fragment) { phreds[fragment] = link_phred(fragments, fragment, events, alike[0], alike[1]); });
    auto* group = reinterpret_cast<FlatHetGroup*>(bytes + used);
    auto* links = reinterpret_cast<phase::Link*>(group + 1);
    const u64 count = each_where(
        lanes, fragments.count(), [=](int fragment) { return phreds[fragment] != 0; },
        [&](int rank, int fragment) { links[rank] = {fragments.name(fragment), phreds[fragment]}; });
    lanes.once([&] { *group = {{lead->ref, lead.alleles()[1].events}, last_pos, lead->side, quality, count}; });
    used += sizeof(FlatHetGroup) + (count * sizeof(phase::Link));
  }
  return {bytes, used};
}

/// Of the window it needs only its place, its reference and its events. `place` is as in phase::HetGroup.
inline void append_het_groups(const ScoredWindow& window, int place, std::span<const std::byte> bytes,
                              phase::HetGroups& to) {
  for (std::size_t at = 0; at < bytes.size();) {
    const auto* group = reinterpret_cast<const FlatHetGroup*>(&bytes[at]);
    const std::span links(reinterpret_cast<const phase::Link*>(group + 1), group->link_count);
    to.groups.push_back({place,
                         Range{group->first.ref.begin, group->last_pos + 1}.shifted(window.origin),
                         records::phase_id(window, group->first),
                         group->side,
                         {static_cast<u32>(to.links.size()), static_cast<u32>(links.size())},
                         group->quality});
    to.links.insert(to.links.end(), links.begin(), links.end());
    at += sizeof(FlatHetGroup) + links.size_bytes();
  }
}

}  // namespace plait::calls
