#pragma once
// A suspect is a haplotype that may be an artefact beside a given genotype. This finds what is known of it before any
// likelihood: the fragments that favour it, and their MAPQs, strands and base qualities. None of that changes as
// artefacts are taken, so each suspect is examined once in a window.

#include <array>

#include "callers/fragments/locus_stutter.hpp"
#include "callers/genotype/artefact_priors.hpp"
#include "callers/genotype/window_genotypes.hpp"

namespace plait::genotype {

using fragments::FragmentSet;

inline constexpr int kErrorGroups = static_cast<int>(FragmentGroup::kAll);

/// A group of fragments that may share an error.
struct ErrorGroup {
  Wide prior;           ///< of each of the error's fractions
  FragmentSet members;  ///< without words if the bases are clean, which rules the error out
};

struct Suspect {
  int genotype = 0;
  int haplotype = 0;
  u64 differences = 0;   ///< the events in which it differs from the nearest member
  u64 novel = 0;         ///< its events that no member has
  Wide novel_prior;      ///< of a true haplotype with those
  Wide recurring_prior;  ///< that its differences are an error which long reads often have here
  FragmentSet favouring;
  Suspect* earlier = nullptr;  ///< of the same haplotype

  /// Suspects fills these in when they are first asked for.
  const UnbiasedPriors* unbiased = nullptr;
  const ErrorGroup* errors = nullptr;  ///< by FragmentGroup
};

template <LaneGroup Lanes>
class Suspects {
 public:
  /// The arguments must outlive it.
  PLAIT_HD Suspects(Lanes lanes, Workspace& memory, const SampleWindow& sample, double duplication_posterior)
      : lanes_(lanes),
        memory_(&memory),
        sample_(&sample),
        stutter_(lanes, memory, *sample.window, *sample.rates),
        duplication_posterior_(duplication_posterior),
        words_(FragmentSet::word_count(sample.fragments.count())),
        by_haplotype_(memory.fill(lanes, haplotypes(), [](int) { return Known(); }).data()),
        pairs_(memory.take<u32>(static_cast<std::size_t>(haplotypes()) * haplotypes() * words_).data()) {}

  /// The number of fragments that favour `haplotype` over each of a mask of `rivals`.
  PLAIT_OUTLINED int count_favouring(int haplotype, u64 rivals) {
    if (has_bit(rivals, haplotype)) return 0;
    const Fragments& fragments = sample_->fragments;
    for (u64 left = rivals & ~by_haplotype_[haplotype].compared; left != 0; left &= left - 1) {
      const double* own = fragments.likelihoods()[haplotype];
      const double* rival = fragments.likelihoods()[lowest_bit(left)];
      favouring_over(haplotype, lowest_bit(left)).assign(lanes_, fragments.count(), [=](int fragment) {
        return own[fragment] > fragments::kDecisiveRatio * rival[fragment];
      });
    }
    lanes_.once([&] { by_haplotype_[haplotype].compared |= rivals; });
    return static_cast<int>(lanes_.total(words_, [&](int word) {
      return std::array{static_cast<u32>(count_bits(favouring_word(haplotype, rivals, word)))};
    })[0]);
  }

  /// Null if no fragment favours the haplotype over the genotype's members.
  PLAIT_OUTLINED Suspect* find(int genotype, int haplotype) {
    Known& known = by_haplotype_[haplotype];
    for (Suspect* earlier = known.last; earlier != nullptr; earlier = earlier->earlier) {
      if (earlier->genotype == genotype) return earlier;
    }
    const u64 rivals = sample_->genotypes.member_mask(genotype);
    if (count_favouring(haplotype, rivals) == 0) return nullptr;
    const FragmentSet favouring{
        memory_->fill(lanes_, words_, [&](int word) { return favouring_word(haplotype, rivals, word); }).data()};
    Suspect* suspect = memory_->take<Suspect>(1).data();
    lanes_.once([&] {
      const std::span<const u64> haplotypes = sample_->window->haplotypes;
      const u64 own = haplotypes[haplotype];
      u64 novel = own;
      u64 differences = own ^ haplotypes[lowest_bit(rivals)];
      for (const int member : sample_->genotypes.members(genotype)) {
        novel &= ~haplotypes[member];
        if (count_bits(own ^ haplotypes[member]) < count_bits(differences)) differences = own ^ haplotypes[member];
      }
      *suspect = {genotype,
                  haplotype,
                  differences,
                  novel,
                  sample_->priors.of_haplotype(novel),
                  long_read_error_prior(sample_->rates->platform, sample_->window->events, differences),
                  favouring,
                  known.last};
      known.last = suspect;
    });
    return suspect;
  }

  PLAIT_HD const UnbiasedPriors& unbiased_priors(Suspect& suspect) {
    if (suspect.unbiased == nullptr) find_unbiased_priors(suspect);
    return *suspect.unbiased;
  }

  PLAIT_HD const ErrorGroup& error_group(Suspect& suspect, FragmentGroup group) {
    if (suspect.errors == nullptr) find_error_groups(suspect);
    return suspect.errors[static_cast<int>(group)];
  }

  /// The fraction of the reads of haplotype `from` that stutter turns into `to`.
  PLAIT_HD double stutter(int from, int to) { return stutter_.expected_fraction(from, to); }

 private:
  struct Known {
    u64 compared = 0;  ///< the rivals for which `pairs_` is filled in
    Suspect* last = nullptr;
  };

  [[nodiscard]] PLAIT_HD int haplotypes() const { return sample_->fragments.haplotypes(); }

  [[nodiscard]] PLAIT_HD FragmentSet favouring_over(int haplotype, int rival) const {
    return {pairs_ + static_cast<std::ptrdiff_t>(((haplotype * haplotypes()) + rival) * words_)};
  }

  [[nodiscard]] PLAIT_HD u32 favouring_word(int haplotype, u64 rivals, int word) const {
    u32 kept = ~0U;
    for (; rivals != 0; rivals &= rivals - 1) kept &= favouring_over(haplotype, lowest_bit(rivals)).words[word];
    return kept;
  }

  PLAIT_OUTLINED void find_unbiased_priors(Suspect& suspect) {
    const Fragments& fragments = sample_->fragments;
    const int best_mapq = sample_->rates->best_mapq;
    const int ploidy = sample_->genotypes.ploidy();
    const auto [depth, count, own_mapqs, all_mapqs] =
        lanes_.total(fragments.count(), [&, differences = suspect.differences, set = suspect.favouring](int fragment) {
          const u32 mapq = min_of<int>(fragments[fragment].mapq, best_mapq);
          const u32 favours = set.has(fragment) ? 1 : 0;
          return std::array{u32{(fragments[fragment].covered & differences) != 0}, favours, favours * mapq, mapq};
        });
    double mapq = static_cast<double>(own_mapqs) / count;
    // An aligner with its own scale, such as bowtie2, also lowers MAPQ for mismatches, so there the other reads' MAPQ
    // must be low as well.
    if (const u32 others = fragments.count() - count; best_mapq < kUniqueMappingQuality && others > 0)
      mapq = max_of(mapq, static_cast<double>(all_mapqs - own_mapqs) / others);
    double stuttered = 0;
    for (const int member : sample_->genotypes.members(suspect.genotype))
      stuttered += stutter(member, suspect.haplotype);
    Circumstances circumstances;
    circumstances.depth = static_cast<int>(depth);
    circumstances.mapq = mapq * kUniqueMappingQuality / best_mapq;
    circumstances.stutter = stuttered / ploidy;
    circumstances.only_adds_alleles = suspect.differences == suspect.novel;
    circumstances.duplication_posterior = duplication_posterior_;
    const ArtefactPriors causes(*sample_->rates, ploidy, circumstances);
    UnbiasedPriors& priors = memory_->take<UnbiasedPriors>(1)[0];
    lanes_.each(kFractions, [&](int index) { priors.by_fraction[index] = causes.at(index); });
    lanes_.once([&] {
      priors.third_chromosome = causes.third_chromosome();
      priors.may_stutter = stuttered > 0;
      suspect.unbiased = &priors;
    });
  }

  /// By FragmentGroup, 1 if the fragment's read over the `events` is in it.
  [[nodiscard]] PLAIT_HD std::array<u32, kErrorGroups> groups_of(int fragment, u64 events) const {
    constexpr int kReadEndBases = 10;
    const fragments::ReadOverEvents over = sample_->fragments.read_over(fragment, events);
    return {u32{!over.read.reverse}, u32{over.read.reverse},
            u32{over.at_event.covered && over.at_event.end_distance < kReadEndBases}};
  }

  /// By group, the number of the bases that show the suspect's differences, and then the sums of their qualities.
  [[nodiscard]] PLAIT_HD std::array<u32, std::size_t{2} * kErrorGroups> count_bases(const Suspect& suspect) const {
    const Fragments& fragments = sample_->fragments;
    return lanes_.total(fragments.count(), [&, events = suspect.differences, set = suspect.favouring](int fragment) {
      std::array<u32, std::size_t{2} * kErrorGroups> counts{};
      if (!set.has(fragment)) return counts;
      const u64 covered = fragments[fragment].covered & events;
      u32 qualities = 0;
      for (u64 left = covered; left != 0; left &= left - 1)
        qualities += fragments.read_over(fragment, bit(lowest_bit(left))).at_event.quality;
      // A fragment may favour a single event without covering it. That counts as a base of quality 0.
      const u32 bases = count_bits(events) == 1 ? 1 : count_bits(covered);
      const std::array<u32, kErrorGroups> is_in = groups_of(fragment, events);
      for (int group = 0; group < kErrorGroups; ++group) {
        counts[group] = is_in[group] * bases;
        counts[kErrorGroups + group] = is_in[group] * qualities;
      }
      return counts;
    });
  }

  [[nodiscard]] PLAIT_HD int count_rarer_strand(const Suspect& suspect) const {
    const int all = sample_->fragments.count();
    const int forward =
        count_where(lanes_, all, [&](int fragment) { return groups_of(fragment, suspect.differences)[0] != 0; });
    return min_of(forward, all - forward);
  }

  /// Another suspect of the haplotype may have the group already.
  PLAIT_HD FragmentSet members_of_group(const Suspect& suspect, int group) {
    for (const Suspect* other = by_haplotype_[suspect.haplotype].last; other != nullptr; other = other->earlier) {
      if (other->differences == suspect.differences && other->errors != nullptr &&
          other->errors[group].members.words != nullptr)
        return other->errors[group].members;
    }
    const FragmentSet members{memory_->take<u32>(words_).data()};
    members.assign(lanes_, sample_->fragments.count(),
                   [&, events = suspect.differences](int fragment) { return groups_of(fragment, events)[group] != 0; });
    return members;
  }

  // Errors come in runs. The first is priced by the mean base quality, and the others cost as much as linked variants.
  PLAIT_OUTLINED void find_error_groups(Suspect& suspect) {
    constexpr int kFragmentsPerRareStrand = 7;
    const auto counts = count_bases(suspect);
    // Only the other strand can tell an error of one from an allele.
    const bool has_both_strands = suspect.recurring_prior > Wide() &&
                                  count_rarer_strand(suspect) * kFragmentsPerRareStrand >= sample_->fragments.count();
    const std::span<ErrorGroup> groups = memory_->take<ErrorGroup>(kErrorGroups);
    for (int index = 0; index < kErrorGroups; ++index) {
      ErrorGroup group;
      if (counts[index] > 0 && has_both_strands) group.prior = suspect.recurring_prior;
      if (const double first = shared_error_prior(counts[index], counts[kErrorGroups + index]); first > 0) {
        group.prior = max_of(group.prior, Wide(first) * sample_->priors.of_haplotype(suspect.differences) /
                                              sample_->priors.of_haplotype(bit(lowest_bit(suspect.differences))));
      }
      if (group.prior > Wide()) group.members = members_of_group(suspect, index);
      lanes_.once([&] { groups[index] = group; });
    }
    lanes_.once([&] { suspect.errors = groups.data(); });
  }

  Lanes lanes_;
  Workspace* memory_;
  const SampleWindow* sample_;
  fragments::LocusStutter<Lanes> stutter_;
  double duplication_posterior_;
  int words_;  ///< of a set of fragments
  Known* by_haplotype_;
  u32* pairs_;  ///< [haplotype][rival]: the set of the fragments that favour the one over the other
};

}  // namespace plait::genotype
